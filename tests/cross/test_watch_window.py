"""`p3d run --watch` in a real window."""

import subprocess
import sys

import pytest
from PIL import Image

from support.display import wait_for

SCRIPT = """import p3d
wall = p3d.cached3d([p3d.textured_cube("wall.png", 9)])
def view(computer, steps):
    {view}
    return p3d.camera((0, 0, 6), (0, 0, 0)), wall
def update(computer, steps):
    {update}
    assert steps == computer.step
    print(steps, flush=True)
    return steps + 1
unlit = p3d.Rendering(shading=p3d.Shading.NO_LIGHTING)
app = p3d.game3d(view, update, 0, title="watched", size=(700, 300), rendering=unlit)
"""


@pytest.mark.parametrize("backend", ["software", "gl"])
@pytest.mark.slow
def test_saves_show_in_the_window_and_errors_lose_no_step(display, tmp_path, request, backend):
    if backend == "gl":
        request.getfixturevalue("gl")
    out, err = tmp_path / "out", tmp_path / "err"

    def save(view="pass", update="pass"):
        (tmp_path / "toy.py").write_text(SCRIPT.format(view=view, update=update))

    def paint(color):
        Image.new("RGB", (4, 4), color).save(tmp_path / "wall.png")

    def shows(color, panel):
        pixels = window.screenshot()
        return tuple(pixels[-5, 5]) == color and (pixels[30, 650].max() < 80) == panel

    save()
    paint((255, 0, 0))
    command = [sys.executable, "-m", "p3d", "run", "toy.py", "--watch", "--rewind", "--backend", backend]
    with (
        out.open("w") as stdout,
        err.open("w") as stderr,
        subprocess.Popen(
            command, cwd=tmp_path, env=display.environment, stdout=stdout, stderr=stderr
        ) as game,
    ):
        try:
            window = wait_for(lambda: game.poll() or display.find_window("watched"), "the window")
            assert game.poll() is None, err.read_text()
            wait_for(lambda: shows((255, 0, 0), False), "the first texture")
            paint((0, 0, 255))
            wait_for(lambda: shows((0, 0, 255), False), "the new texture")
            for mistake, said in [
                ({"view": "def ("}, "SyntaxError"),
                ({"view": "nowhere"}, "NameError"),
                ({"update": "1 / 0"}, "ZeroDivisionError"),
            ]:
                save(**mistake)
                wait_for(lambda: said in err.read_text() and shows((0, 0, 255), True), said)  # noqa: B023
                before = out.read_text()
                save()
                wait_for(lambda: out.read_text() != before and shows((0, 0, 255), False), "play")  # noqa: B023
        finally:
            game.terminate()
    steps = out.read_text().split()
    assert steps == [str(step) for step in range(len(steps))]
    assert err.read_text().count("Error") == 3


BIG_BANG = """import p3d
def on_draw(keys, n, t):
    print(n, keys, flush=True)
    return p3d.background("{color}" if keys else "#000000")
p3d.big_bang3d(0, on_key=lambda keys, *_: keys + 1, on_draw=on_draw, name="banged", width=700, height=300)
"""


def test_a_big_bang_is_reloaded_and_rewound(display, tmp_path):
    script, out = tmp_path / "toy.py", tmp_path / "out"

    def shows(color):
        wait_for(lambda: tuple(window.screenshot()[5, 5]) == color, f"the colour {color}")

    def last_drawn():
        return out.read_text().splitlines()[-1]

    script.write_text(BIG_BANG.format(color="#ff0000"))
    command = [sys.executable, "-m", "p3d", "run", "toy.py", "--watch", "--rewind", "--backend", "software"]
    with (
        out.open("w") as stdout,
        subprocess.Popen(command, cwd=tmp_path, env=display.environment, stdout=stdout) as game,
    ):
        try:
            window = wait_for(lambda: display.find_window("banged"), "the window")
            window.focus()
            display.xdotool("key", "a")
            shows((255, 0, 0))
            script.write_text(BIG_BANG.format(color="#0000ff"))
            shows((0, 0, 255))
            display.xdotool("key", "b")
            wait_for(lambda: last_drawn().endswith(" 2"), "the second key")
            display.xdotool("key", "F8", "Home")
            wait_for(lambda: last_drawn().endswith(" 1"), "the state at the save")
            rewound = int(last_drawn().split()[0])
            display.xdotool("key", "F8")
            wait_for(lambda: int(last_drawn().split()[0]) > rewound + 5, "more frames")
            assert last_drawn().endswith(" 1")
        finally:
            game.terminate()
