"""Two games in a row, for the tests of a built page. The first's background has 50 more red for each Space, ever."""

from pathlib import Path

import p3d
from p3d_kits import Panel, TextField

CAMERA, HUM = p3d.camera((0, 0, 5), (0, 0, 0)), p3d.tone(500, 1)


def view(computer, model):
    shapes = [p3d.background((50 * model["count"], 0, 200))]
    if model["key"] == "t":
        shapes.append(p3d.hud(model["panel"].shape(computer.screen)))
    if model["key"] == "s":
        shapes.append(p3d.speaker(HUM, loop=True))
    if model["key"] == "m":
        shapes.append(p3d.textured_cube("wall.png", 1))
    return CAMERA, shapes


def update(computer, model):
    keys, panel = computer.keyboard.pressed, model["panel"]
    for event in computer.events:
        print(event)
    if model["key"] == "t":
        panel = panel.after(computer)
        if panel.clicked:
            print("name", panel["Name"])
        return {**model, "panel": panel, "key": "" if panel.clicked else "t"}
    if "x" in keys:
        Path("level.json").read_text()
    if "w" in keys:
        Path("notes.txt").write_text("noted")
    if "n" in keys:
        print("steps", computer.step, "screen", computer.screen.width, computer.screen.height)
    return {**model, "count": model["count"] + ("space" in keys), "key": min(keys, default=model["key"])}


def main():
    first = {"count": 0, "key": "", "panel": Panel([TextField("Name")])}
    rules = {"stop": lambda model: model["key"] == "q", "capture_mouse": lambda model: model["key"] == "c"}
    print("notes", Path("notes.txt").exists())
    last = p3d.run_app3d(
        p3d.game3d(view, update, first, title="First", keep=["count"], **rules), backend="gl"
    )
    print("first ended at", last["count"])
    p3d.big_bang3d(
        "",
        on_key=lambda state, n, t, key: key,
        on_draw=lambda *_: (CAMERA, p3d.background((0, 200, 0))),
        stop_state=lambda key, n, t: key == "q",
        name="Second",
        display_mode="fullscreen",
        cursor="blank",
    )
    print("second ended")


if __name__ == "__main__":
    main()
