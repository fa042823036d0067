"""Keeping 60 steps a second, however long frames take."""

import math
import time
from typing import Protocol

from p3d_core._app.computer import STEPS_PER_SECOND

MAX_STEPS_PER_FRAME = 5
_STEP = 1 / STEPS_PER_SECOND


class Clock(Protocol):
    """The part of the module `time` that the loop uses."""

    def perf_counter(self) -> float: ...

    def sleep(self, seconds: float, /) -> None: ...


class FixedTimestep:
    """Says how many steps are due, starting one step from now."""

    def __init__(self, clock: Clock = time) -> None:
        self._clock = clock
        self._due = clock.perf_counter() + _STEP

    def wait(self, vsync: bool) -> int:
        """Sleep until a step is due, unless one is already. Returns the number to take, at least one."""
        # A 60 Hz screen returns now just before a step is due, now just after. Taking that step a little
        # early gives one step to each frame, where there would be none and then two.
        early = self._due - self._clock.perf_counter() - (_STEP / 2 if vsync else 0)
        if early > 0:
            self._clock.sleep(early)
        now = self._clock.perf_counter()
        steps = max(1, 1 + math.floor((now - self._due) / _STEP))
        if steps > MAX_STEPS_PER_FRAME:
            # The game slows down instead of racing to catch up later.
            self._due = now
            return MAX_STEPS_PER_FRAME
        self._due += steps * _STEP
        return steps
