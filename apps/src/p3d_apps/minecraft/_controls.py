"""The controls: their names, and the hints that a new player sees until each has been tried."""

import math
from typing import NamedTuple

import p3d

CONTROLS = {
    "Look": ("Mouse", "Right stick"),
    "Walk": ("W A S D", "Left stick"),
    "Sprint": ("Shift", "Left trigger"),
    "Jump": ("Space", "A"),
    "Fly": ("F", "Y"),
    "Swim or fly down": ("C", "B"),
    "Break": ("Left button", "Right trigger"),
    "Place": ("Right button", "X"),
    "Choose a block": ("0 to 9, or wheel", "Left, right"),
    "Menu": ("Escape", "Start"),
}
"""For each action, its key and its part of a gamepad."""
_HINTED = tuple(action for action in CONTROLS if action != "Swim or fly down")
# Seconds for which the hints that are left stay, once the player has tried something new.
_PATIENCE = 20


class Hints(NamedTuple):
    actions: tuple[str, ...] = _HINTED
    seconds: float = math.inf
    """Until the rest go. They wait for a player who has not yet walked."""

    def after(self, computer: p3d.Computer) -> "Hints":
        if not self.actions:
            return self
        used = _used(computer)
        left = tuple(action for action in self.actions if not used[action])
        if left != self.actions and "Walk" not in left:
            return Hints(left, _PATIENCE)
        return Hints(left if self.seconds > 0 else (), self.seconds - computer.dt)


def _used(computer: p3d.Computer) -> dict[str, object]:
    keys, mouse, pad = computer.keyboard, computer.mouse, computer.gamepads[0]
    return {
        "Look": mouse.dx or mouse.dy or any(pad.right_stick),
        "Walk": keys.x or keys.y or any(pad.left_stick),
        "Sprint": keys.shift or pad.left_trigger > 0.5,
        "Jump": "space" in keys.pressed or "a" in pad.pressed,
        "Fly": "f" in keys.pressed or "y" in pad.pressed,
        "Break": mouse.click or pad.right_trigger > 0.5,
        "Place": mouse.right_click or "x" in pad.pressed,
        "Choose a block": mouse.wheel
        or any(map(str.isdigit, keys.pressed))
        or pad.pressed & {"left", "right"},
        "Menu": "escape" in keys.pressed or "start" in pad.pressed,
    }
