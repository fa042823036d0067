"""Each player's key bindings, and what keys and gamepads mean to a kart and to a menu."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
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
_ARROWS = ("up", "down", "left", "right")


def clash(keys: Sequence[Sequence[str]], player: int, action: int) -> str | None:
    """Why a player may not have the key that is set for that action."""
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


def keys_in_use(kept: Sequence[Sequence[str]], given: Mapping[int, KeySet]) -> tuple[KeySet, ...]:
    """The sets that flags give, by player, and else the kept ones. Where those won't do, the first ones serve."""
    try:
        keys = [given.get(k) or KeySet(*(p3d.KeyDown(key).key for key in kept[k])) for k in range(len(KEYS))]
    except (TypeError, ValueError, IndexError):  # A store may be edited.
        keys = []
    if keys and not any(clash(keys, k, action) for k in range(len(keys)) for action in range(len(keys[k]))):
        return tuple(keys)
    return tuple(given.get(k, each) for k, each in enumerate(KEYS))


def with_key(keys: tuple[KeySet, ...], player: int, action: int, key: str) -> tuple[tuple[KeySet, ...], str]:
    """The sets with that key, if it may be had, and what to tell the player. A key that is taken is swapped."""
    old = keys[player][action]
    swap = {key: old, old: key}
    changed = tuple(KeySet(*(swap.get(name, name) for name in each)) for each in keys)
    if reason := clash(changed, player, action):
        return keys, f"The key {reason}, so choose another."
    for other, each in enumerate(keys):
        if key in each:
            name = KeySet._fields[each.index(key)]
            return changed, f"In exchange, player {other + 1}'s key for {name} is now {old.title()}."
    return changed, ""


def controls_of(computer: p3d.Computer, player: int, keys: KeySet, alone: bool = False) -> Controls:
    """From that player's keys and gamepad. One who is `alone` also has the arrows that mean nothing else."""
    held, pad = computer.keyboard.keys | computer.keyboard.pressed, computer.gamepads[player]
    if alone:
        held |= {
            key for key, arrow in zip(keys, _ARROWS, strict=False) if arrow in held and arrow not in keys
        }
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


def pointer_controls(computer: p3d.Computer) -> Controls:
    """Of a finger or the mouse, while it is down: it steers by its place, drifts far out, and a tap uses the item."""
    steer = computer.mouse.x / min(0.3 * computer.screen.width, 250)
    return Controls(1, min(max(steer, -1), 1), abs(steer) > 1.2, computer.mouse.click)


def for_menus(computer: p3d.Computer, keys: Sequence[KeySet]) -> p3d.Computer:
    """With everybody's driving keys as arrows, and Start as Enter. Space is left out, since it drifts."""
    ways = {key: way for each in keys for key, way in zip(each, _ARROWS, strict=False)}
    pressed = computer.keyboard.pressed
    meant = {ways[key] for key in pressed if key in ways}
    if any("start" in pad.pressed for pad in computer.gamepads):
        meant.add("enter")
    presses = [
        p3d.KeyDown(key) for key in (*_ARROWS, "tab", "enter", "numpad-enter") if key in meant | pressed
    ]
    others = [event for event in computer.events if not isinstance(event, p3d.KeyDown)]
    return replace(computer, events=(*others, *presses), keyboard=p3d.Keyboard(computer.keyboard.keys))


def louder(computer: p3d.Computer) -> int:
    """1 for plus or a right bumper, and −1 for minus or a left one."""
    pressed = computer.keyboard.pressed.union(*(pad.pressed for pad in computer.gamepads))
    up = not pressed.isdisjoint(("=", "numpad-plus", "right-bumper"))
    return up - (not pressed.isdisjoint(("-", "numpad-minus", "left-bumper")))


def goes_back(computer: p3d.Computer) -> bool:
    return "escape" in computer.keyboard.pressed or any("b" in pad.pressed for pad in computer.gamepads)


def pauses(computer: p3d.Computer) -> bool:
    return "escape" in computer.keyboard.pressed or any("start" in pad.pressed for pad in computer.gamepads)
