"""A window's events as the arguments of `on_key`, `on_release` and `on_mouse`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, TypeAlias

from p3d_core._app.events import (
    FocusLost,
    Input,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseMove,
    MouseUp,
    Wheel,
)
from p3d_core._geometry.area import Screen

# Allows for rounding errors on the way to the window's centre and back, and in a sum of wheel turns.
_EPSILON = 1e-6

# The name of a callback, and then its arguments after `state`, `n` and `t`.
Call: TypeAlias = tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class MouseCrossing(MouseMove):
    """The pointer, last seen at (x, y), comes into the window or leaves it.

    A window reports these only if its `WindowSpec` asks. On entry, a `MouseMove` should follow with the place.
    """

    inside: bool = True


class CallbackTranslator:
    """Remembers what is held and where the pointer is, so that every press has exactly one release.

    Its fields are immutable, so that a shallow copy is a snapshot.
    """

    def __init__(self) -> None:
        self._keys: tuple[str, ...] = ()
        self._buttons: tuple[str, ...] = ()
        self._pixel = (0, 0)
        self._moved_to: tuple[int, int] | None = None
        self._notches = 0.0

    def calls(self, events: Sequence[Input], screen: Screen) -> Iterator[Call]:
        for event, following in zip_longest(events, events[1:]):
            match event:
                case KeyDown(key) if key not in self._keys:
                    self._keys += (key,)
                    yield "on_key", key
                case KeyUp(key) if key in self._keys:
                    self._keys = tuple(held for held in self._keys if held != key)
                    yield "on_release", key
                case Wheel(amount):
                    yield from self._turn(amount)
                case MouseCrossing(inside=inside):
                    place = following if inside and isinstance(following, MouseMove) else event
                    self._pixel, self._moved_to = _pixel(place, screen), None
                    yield self._mouse("enter" if inside else "leave")
                case MouseMove() if _pixel(event, screen) != self._moved_to:
                    self._pixel = self._moved_to = _pixel(event, screen)
                    yield self._mouse("drag" if self._buttons else "move")
                case MouseDown(button) if button not in self._buttons:
                    self._buttons += (button,)
                    yield self._mouse(f"{button}-down")
                case MouseUp(button) if button in self._buttons:
                    self._buttons = tuple(held for held in self._buttons if held != button)
                    yield self._mouse(f"{button}-up")
                case FocusLost():
                    yield from self.calls([*map(KeyUp, self._keys), *map(MouseUp, self._buttons)], screen)

    def _mouse(self, what: str) -> Call:
        return "on_mouse", *self._pixel, what

    def _turn(self, amount: float) -> list[Call]:
        """A touchpad turns by parts of a notch, which add up while they go the same way."""
        self._notches = amount + (self._notches if self._notches * amount >= 0 else 0)
        count = math.floor(abs(self._notches) + _EPSILON)
        self._notches -= math.copysign(count, amount)
        return [("on_key", "wheel-up" if amount > 0 else "wheel-down")] * count


def _pixel(move: MouseMove, screen: Screen) -> tuple[int, int]:
    return math.floor(move.x + screen.width / 2 + _EPSILON), math.floor(screen.height / 2 - move.y + _EPSILON)
