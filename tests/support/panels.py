"""A panel to play with `simulate`; or in a window, as `python panels.py BACKEND`, where it prints its values."""

import json
import sys

import p3d
from p3d_kits import Button, Label, Panel, Slider, TextField

TITLE, SIZE = "panel game", (400, 300)
CAMERA = p3d.camera((0, 0, 5), (0, 0, 0))
FORM = Panel([Label("Form"), Button("Quit"), TextField("Name"), Slider("Volume")])


def view(computer, panel):
    return CAMERA, p3d.hud(panel.shape(computer.screen))


def played(panel, *steps, size=(1000, 700), **how):
    """Each of `steps` is the events of one."""
    app = p3d.game3d(view, lambda computer, panel: panel.after(computer, **how), panel, size=size)
    return p3d.simulate(app, len(steps), dict(enumerate(steps)))


def pixel_of(key):
    """The middle of one of `FORM`'s controls, from the window's top left."""
    (left, bottom), (right, top) = FORM.bounds(p3d.Screen(*SIZE), key)
    return round((SIZE[0] + left + right) / 2), round((SIZE[1] - bottom - top) / 2)


def update(computer, panel):
    panel = panel.after(computer)
    if computer.events or panel.changed or not computer.step:
        values = {key: panel[key] for key in ("Name", "Volume")}
        values |= {
            "focus": panel.focus,
            "composing": computer.keyboard.composing,
            "wheel": computer.mouse.wheel,
        }
        print(json.dumps(values), flush=True)
    return panel


if __name__ == "__main__":
    app = p3d.game3d(view, update, FORM, title=TITLE, size=SIZE, stop=lambda panel: panel["Quit"])
    p3d.run_app3d(app, backend=sys.argv[1])
