"""Each player's key bindings, and what keys and gamepads mean to a kart and to a menu."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import p3d
from p3d_apps.kart._karts import Controls


class KeySet(NamedTuple):
    accelerate: str
    brake: str
    left: str
    right: str
    drift: str
    item: str


KEYS = (
    KeySet("w", "s", "a", "d", "space", "e"),
    KeySet("up", "down", "left", "right", "/", "."),
    KeySet("i", "k", "j", "l", "n", "o"),
    KeySet("t", "g", "f", "h", "v", "r"),
)
_DEAD_ZONE = 0.15


def clash(keys: Sequence[Sequence[str]], player: int, action: int) -> str | None:
    """Why a player may not have the key that is set for that action. A set may be unfinished."""
    key = keys[player][action]
    if key in ("enter", "escape"):
        return f"{key!r} works the menus"
    if re.fullmatch(r"f\d+", key):
        return f"{key!r} belongs to the window"
    for other, each in enumerate(keys):
        for k, taken in enumerate(each):
            if taken == key and (other, k) != (player, action):
                return f"{key!r} is player {other + 1}'s key for {KeySet._fields[k]}"
    return None


def controls_of(computer: p3d.Computer, player: int, keys: KeySet) -> Controls:
    """From that player's keys and gamepad, and no others."""
    held, pad = computer.keyboard.keys | computer.keyboard.pressed, computer.gamepads[player]
    buttons, stick = pad.buttons, pad.left_stick.x
    go = max(keys.accelerate in held, "a" in buttons, pad.right_trigger)
    stop = max(keys.brake in held, "b" in buttons, pad.left_trigger)
    steer = (keys.right in held or "right" in buttons) - (keys.left in held or "left" in buttons)
    lean = (stick - min(max(stick, -_DEAD_ZONE), _DEAD_ZONE)) / (1 - _DEAD_ZONE)
    return Controls(
        -stop if stop > _DEAD_ZONE else go,
        steer or lean,
        keys.drift in held or "right-bumper" in buttons,
        keys.item in computer.keyboard.pressed or not pad.pressed.isdisjoint(("x", "left-bumper")),
    )


class Press(NamedTuple):
    """What anybody asked of a menu in this step."""

    right: int
    down: int
    choose: bool
    back: bool


def tilts(computer: p3d.Computer) -> frozenset[str]:
    """The directions in which any left stick is pushed far."""
    return frozenset(
        way
        for x, y in (pad.left_stick for pad in computer.gamepads)
        for way, far in (("right", x), ("left", -x), ("up", y), ("down", -y))
        if far > 0.6
    )


def press_of(computer: p3d.Computer, keys: Sequence[KeySet], tilted: frozenset[str]) -> Press:
    """`tilted` is the last step's `tilts`, so that one push of a stick is one press."""
    pressed = computer.keyboard.pressed
    buttons = {button for pad in computer.gamepads for button in pad.pressed} | (tilts(computer) - tilted)
    up, down, left, right = (
        way in buttons or way in pressed or any(each[k] in pressed for each in keys)
        for k, way in enumerate(("up", "down", "left", "right"))
    )
    choose = "enter" in pressed or not buttons.isdisjoint(("a", "start"))
    return Press(right - left, down - up, choose, "escape" in pressed or "b" in buttons)


def pauses(computer: p3d.Computer) -> bool:
    return "escape" in computer.keyboard.pressed or any("start" in pad.pressed for pad in computer.gamepads)
