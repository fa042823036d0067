"""What a page sends, checked before the game sees any of it. js/input.js and js/player.js write it."""

import json
import re
from typing import Any, NamedTuple

import p3d
from p3d.backend import Event, MouseCrossing

MOST_BYTES = 1 << 16
_LONGEST_SIDE, _FARTHEST, _LONGEST_TEXT, _MOST_PADS = 16_384, 1e6, 500, 16
# Controls, and halves of surrogate pairs. Joiners, and characters that this Python does not know yet, are text.
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# In the order of a browser's standard gamepad, whose triggers come as axes here.
_PAD_BUTTONS = (
    *("a", "b", "x", "y", "left-bumper", "right-bumper", None, None, "back", "start"),
    *("left-stick", "right-stick", "up", "down", "left", "right", "guide"),
)


class Sizes(NamedTuple):
    logical: tuple[int, int]
    pixels: tuple[int, int]


class Pads(NamedTuple):
    readings: dict[Any, tuple[list[str], list[float]]]
    focused: bool


class Drawn(NamedTuple):
    """The page is done with so many more frames."""

    frames: int


class Failed(NamedTuple):
    reason: str


Report = Event | MouseCrossing | Sizes | Pads | Drawn | Failed


def parse(text: str) -> list[Report]:
    """Raises `ValueError` for anything but a list of well-formed reports."""
    try:
        items = json.loads(text)
        if not isinstance(items, list):
            raise ValueError("it is no list")
        return [_report(item) for item in items]
    except (TypeError, RecursionError) as error:
        raise ValueError(str(error)) from None


def _report(item: object) -> Report:
    match item:
        case ["key", str(key), bool(down)]:
            return p3d.KeyDown(key) if down else p3d.KeyUp(key)
        case ["text" | "compose" as kind, str(text)] if len(text) <= _LONGEST_TEXT and not _NOT_TEXT.search(
            text
        ):
            return p3d.Text(text) if kind == "text" else p3d.Compose(text)
        case ["move", x, y, dx, dy]:
            return p3d.MouseMove(*map(_number, (x, y, dx, dy)))
        case ["button", str(button), bool(down)]:
            return p3d.MouseDown(button) if down else p3d.MouseUp(button)
        case ["wheel", amount]:
            return p3d.Wheel(_number(amount))
        case ["cross", x, y, bool(inside)]:
            return MouseCrossing(_number(x), _number(y), inside=inside)
        case ["blur"]:
            return p3d.FocusLost()
        case ["size", *sides] if len(sides) == 4:
            width, height, wide, high = (_whole(side, 1, _LONGEST_SIDE) for side in sides)
            if not height / 16 <= high <= height * 16:
                raise ValueError("no screen has such pixels")
            return Sizes((width, height), (wide, high))
        case ["pads", list(pads), bool(focused)] if len(pads) <= _MOST_PADS:
            return Pads(dict(map(_pad, pads)), focused)
        case ["drawn", count]:
            return Drawn(_whole(count, 1, 100))
        case ["failed", str(reason)]:
            return Failed("".join(each if each.isprintable() else " " for each in reason[:_LONGEST_TEXT]))
    raise ValueError("it has an unknown report")


def _pad(item: object) -> tuple[int, tuple[list[str], list[float]]]:
    match item:
        case [index, buttons, list(axes)] if len(axes) == 6:
            bits = _whole(buttons, 0, (1 << len(_PAD_BUTTONS)) - 1)
            held = [name for place, name in enumerate(_PAD_BUTTONS) if name and bits >> place & 1]
            return _whole(index, 0, 255), (held, [_number(axis, 1) for axis in axes])
    raise ValueError("it has a malformed gamepad")


def _number(value: object, largest: float = _FARTHEST) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= largest:
        raise ValueError("a number is out of range")
    return value


def _whole(value: object, least: int, most: int) -> int:
    if type(value) is not int or not least <= value <= most:
        raise ValueError("a count is out of range")
    return value
