"""A small game for the window tests to play: `python window_game.py BACKEND`.

One world unit is 100 pixels. Space moves the red square 100 pixels right, a click puts the green one under
the pointer, and the wheel raises the red one. C captures the mouse, T makes the background transparent, and
Escape ends the game. Each step with any input prints a line of JSON.
"""

import json
import sys
from dataclasses import asdict, dataclass, replace

import p3d

TITLE = "window game"


@dataclass(frozen=True)
class Model:
    x: float = 0
    y: float = 0
    mark: tuple = (-150, -100)
    captured: bool = False
    transparent: bool = False
    over: bool = False


def view(computer, model):
    screen = computer.screen
    return p3d.camera((0, 0, 5), (0, 0, 0), ortho=screen.height / 100), [
        p3d.background(None if model.transparent else (10, 20, 200)),
        p3d.cube((250, 0, 0), 0.4).glowing().move(model.x, model.y, 0),
        p3d.cube((0, 0, 200), 0.4).glowing().fade(0.5).move(-1, 1, 0),
        p3d.hud(p3d.square((0, 250, 0), 10).move(*model.mark)),
        p3d.hud(p3d.square((250, 250, 0), 10).move(screen.right - 5, screen.bottom + 5)),
    ]


def update(computer, model):
    keyboard, mouse = computer.keyboard, computer.mouse
    moved = mouse.dx or mouse.dy or mouse.wheel or mouse.click or mouse.right_click
    if keyboard.pressed or keyboard.released or keyboard.typed or moved:
        print(json.dumps(asdict(keyboard) | asdict(mouse), default=sorted), flush=True)
    return replace(
        model,
        x=model.x + ("space" in keyboard.pressed),
        y=model.y + mouse.wheel,
        mark=(mouse.x, mouse.y) if mouse.click else model.mark,
        captured=model.captured ^ ("c" in keyboard.pressed),
        transparent=model.transparent ^ ("t" in keyboard.pressed),
        over="escape" in keyboard.pressed,
    )


if __name__ == "__main__":
    keywords = {"capture_mouse": lambda model: model.captured, "stop": lambda model: model.over}
    app = p3d.game3d(view, update, Model(), title=TITLE, size=(400, 300), **keywords)
    print(json.dumps(asdict(p3d.run_app3d(app, backend=sys.argv[1]))))
