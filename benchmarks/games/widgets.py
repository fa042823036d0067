"""A frame with a panel, still and while a slider moves, beside the same frame without it."""

import p3d
from benchmarks.timing import SIZE, interleaved, print_table
from p3d_kits import Button, Choice, Label, Panel, Slider, TextField, Toggle

CONTROLS = (
    Label("My game"),
    Button("Play"),
    Slider("Volume"),
    Toggle("Music"),
    Choice("Track", [1, 2]),
    TextField("Name"),
)


def main() -> None:
    menu, computer = Panel(CONTROLS), p3d.Computer(p3d.Screen(*SIZE))
    camera, cube = p3d.camera((2, 2, 3), (0, 0, 0)), p3d.cube(p3d.red, 1)
    with p3d.Canvas(SIZE, "software", antialias=False) as canvas:

        def frame(panel: Panel) -> None:
            canvas.draw([cube, p3d.hud(panel.after(computer).shape(computer.screen))], camera)

        python, bare, still, moving = interleaved(
            lambda k: menu.after(computer).shape(computer.screen),
            lambda k: canvas.draw(cube, camera),
            lambda k: frame(menu),
            lambda k: frame(menu.with_value("Volume", k % 997 / 997)),
            seconds=1,
        )
    print_table(
        ["`after` and `shape`, µs", "Frame with no panel, ms", "Still panel, ms", "Moving slider, ms"],
        [(1000 * python, bare, still, moving)],
    )
