"""What the player asks for, with the keyboard, the mouse or a gamepad. A phone's page shows a gamepad."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import p3d
from p3d import Vec3
from p3d_kits import steering

KEY_NAMES = {"move": "WASD or the arrows", "jump": "Space", "look": "Q and E, or a drag of the mouse"}
PAD_NAMES = {"move": "the left stick", "jump": "the A button", "look": "the right stick"}

# Degrees a second for keys and sticks, and degrees a pixel for a drag.
_TURN, _TILT, _DRAG = 140, 70, 0.25


class Controls(NamedTuple):
    way: Vec3 = Vec3(0, 0, 0)
    jumps: bool = False
    holds_jump: bool = False
    turn: float = 0
    tilt: float = 0
    zoom: float = 0


def controls_of(computer: p3d.Computer, camera: p3d.Camera, settings: Mapping[str, Any]) -> Controls:
    keys, mouse, pad = computer.keyboard, computer.mouse, computer.gamepads[0]
    # A finger that comes down has "moved" there from where the last one was lifted.
    drag = _DRAG * ((mouse.down or mouse.right_down) and not mouse.click)
    turn = (("q" in keys) - ("e" in keys) - pad.right_stick.x) * _TURN * computer.dt - mouse.dx * drag
    tilt = -pad.right_stick.y * _TILT * computer.dt - mouse.dy * drag
    return Controls(
        steering(camera, computer),
        "space" in keys.pressed or "a" in pad.pressed,
        "space" in keys or "a" in pad.buttons,
        turn * settings["Camera speed"],
        tilt * settings["Camera speed"] * (-1 if settings["Invert up and down"] else 1),
        mouse.wheel,
    )


def pauses(computer: p3d.Computer) -> bool:
    return "escape" in computer.keyboard.pressed or "start" in computer.gamepads[0].pressed


def goes_back(computer: p3d.Computer) -> bool:
    return pauses(computer) or p3d.PadDown(0, "b") in computer.events


def uses_pad(computer: p3d.Computer, before: bool) -> bool:
    """Whether the hints should name a gamepad's controls: those of whatever was touched last."""
    for event in computer.events:
        if isinstance(event, p3d.KeyDown | p3d.PadDown | p3d.PadAxis | p3d.PadPlugged):
            before = not isinstance(event, p3d.KeyDown)
    return before and computer.gamepads[0].connected
