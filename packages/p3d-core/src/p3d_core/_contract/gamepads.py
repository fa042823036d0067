"""Turns raw gamepad readings into events: it numbers the pads, applies dead zones and follows the focus."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence

from p3d_core._app.events import PADS, Event
from p3d_core._app.gamepad import Buttons, Gamepad, Stick, pad_changes

# As fractions of the full travel. A worn stick comes to rest up to a fifth of the way out.
_STICK_DEAD_ZONE = 0.2
_TRIGGER_DEAD_ZONE = 0.1


class PadTracker:
    """Makes the gamepad events of one window, so that pads behave alike on every backend.

    >>> PadTracker().follow({"serial 17": (["a"], [0.1, 0, 0, 0, 0, 0])}, focused=True)
    [PadPlugged(pad=0, connected=True), PadDown(pad=0, button='a')]
    """

    def __init__(self) -> None:
        self._devices: dict[int, Hashable] = {}
        self._reported = [Gamepad()] * PADS

    def follow(
        self, readings: Mapping[Hashable, tuple[Iterable[str], Sequence[float]]], *, focused: bool
    ) -> list[Event]:
        """What has changed since the last call. Without the focus, every pad is at rest.

        `readings` has, under any lasting key for each pad that is plugged in, its held buttons and its six
        axes as `p3d.PadAxis` lists them, but raw, and with Y down as drivers have it. A new pad gets the
        lowest free number, and a fifth waits for one.
        """
        events: list[Event] = []
        for number, device in list(self._devices.items()):
            if device not in readings:
                del self._devices[number]
                events += self._change(number, Gamepad())
        free = [number for number in range(PADS) if number not in self._devices]
        new = [device for device in readings if device not in self._devices.values()]
        self._devices.update(zip(free, new, strict=False))
        for number, device in sorted(self._devices.items()):
            events += self._change(
                number, _gamepad(*readings[device]) if focused else Gamepad(connected=True)
            )
        return events

    def _change(self, number: int, pad: Gamepad) -> Iterable[Event]:
        before, self._reported[number] = self._reported[number], pad
        return pad_changes(number, before, pad)


def _gamepad(buttons: Iterable[str], axes: Sequence[float]) -> Gamepad:
    x, y, right_x, right_y, left, right = axes
    triggers = _beyond(left, _TRIGGER_DEAD_ZONE), _beyond(right, _TRIGGER_DEAD_ZONE)
    return Gamepad(True, _stick(x, y), _stick(right_x, right_y), *triggers, Buttons(buttons))


def _stick(x: float, y: float) -> Stick:
    """The dead zone is radial, so that it does not change the direction."""
    length = math.hypot(x, y)
    push = _beyond(length, _STICK_DEAD_ZONE)
    # Subtracting from zero, unlike negating, makes no −0.0 for a game to print.
    return Stick(x / length * push, 0.0 - y / length * push) if push else Stick()


def _beyond(travel: float, dead_zone: float) -> float:
    """Rises from 0 at the edge of the dead zone, with no jump, to 1."""
    return min((travel - dead_zone) / (1 - dead_zone), 1.0) if travel > dead_zone else 0.0
