"""What a game knows of a gamepad, and how events change that."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from p3d_core._app.events import (
    PAD_AXES,
    PAD_BUTTONS,
    Event,
    FocusLost,
    Input,
    PadAxis,
    PadDown,
    PadPlugged,
    PadUp,
    unknown_pad_button,
)
from p3d_core._app.name_set import NameSet


class Stick(NamedTuple):
    """How far a stick is pushed, from −1 to 1, with Y up."""

    x: float = 0.0
    y: float = 0.0


_CENTRED = Stick()


class Buttons(NameSet):
    __slots__ = ()
    _known, _unknown = PAD_BUTTONS, staticmethod(unknown_pad_button)


@dataclass(frozen=True, slots=True)
class Gamepad:
    """One of `computer.gamepads`. One that is not connected is at rest, so a game need not ask.

    Sticks are pairs `(x, y)` from −1 to 1 with Y up, and triggers go from 0 to 1. `PadDown` lists the buttons.

    >>> Gamepad().left_stick.x
    0.0
    """

    connected: bool = False
    left_stick: Stick = _CENTRED
    right_stick: Stick = _CENTRED
    left_trigger: float = 0.0
    right_trigger: float = 0.0
    buttons: frozenset[str] = Buttons()
    """The buttons that are held."""
    pressed: frozenset[str] = Buttons()
    """Those that went down since the last step."""
    released: frozenset[str] = Buttons()
    """Those that came up since the last step."""


def _axes(pad: Gamepad) -> dict[str, float]:
    return dict(
        zip(PAD_AXES, (*pad.left_stick, *pad.right_stick, pad.left_trigger, pad.right_trigger), strict=True)
    )


def pad_after(pad: Gamepad, number: int, events: Iterable[Input]) -> Gamepad:
    """The pad of that number at the next step. Using a pad connects it, so a test need not plug it in."""
    if pad.pressed or pad.released:
        pad = replace(pad, pressed=Buttons(), released=Buttons())
    for event in events:
        match event:
            case PadDown(which, button) if which == number and button not in pad.buttons:
                held, pressed = Buttons({*pad.buttons, button}), Buttons({*pad.pressed, button})
                pad = replace(pad, connected=True, buttons=held, pressed=pressed)
            case PadUp(which, button) if which == number and button in pad.buttons:
                pad = replace(
                    pad, buttons=Buttons(pad.buttons - {button}), released=Buttons({*pad.released, button})
                )
            case PadAxis(which, axis, value) if which == number:
                x, y, right_x, right_y, left, right = (_axes(pad) | {axis: value}).values()
                pad = Gamepad(
                    True,
                    Stick(x, y),
                    Stick(right_x, right_y),
                    left,
                    right,
                    pad.buttons,
                    pad.pressed,
                    pad.released,
                )
            case PadPlugged(which, connected) if which == number:
                pad = replace(pad if connected else _release_all(pad), connected=connected)
            case FocusLost():
                pad = _release_all(pad)
    return pad


def _release_all(pad: Gamepad) -> Gamepad:
    return Gamepad(pad.connected, pressed=pad.pressed, released=Buttons(pad.released | pad.buttons))


def pad_changes(number: int, before: Gamepad, after: Gamepad) -> Iterator[Event]:
    """The fewest events that leave a pad held as `after` is."""
    if before.connected != after.connected:
        yield PadPlugged(number, after.connected)
    if after.connected:
        yield from (PadUp(number, button) for button in sorted(before.buttons - after.buttons))
        yield from (PadDown(number, button) for button in sorted(after.buttons - before.buttons))
        was = _axes(before)
        yield from (
            PadAxis(number, axis, value) for axis, value in _axes(after).items() if value != was[axis]
        )
