"""When the next step is due: on a fixed timestep for an app, and after a delay for a big bang."""

import math

from p3d_core._app.big_bang import MIN_FRAME_MS
from p3d_core._app.computer import STEPS_PER_SECOND

MAX_STEPS_PER_FRAME = 5
_STEP = 1 / STEPS_PER_SECOND
# A driver may wake this many seconds early, and still get its frame.
_TOLERANCE = 0.002


class FixedTimestep:
    """60 steps a second, however long frames take. It starts at its first use, after the slow first frame."""

    def __init__(self) -> None:
        self._due: float | None = None

    def wait_time(self, now: float, vsync: bool) -> float:
        if self._due is None:
            self._due = now + _STEP
        # With vsync at 60 Hz, a frame ends sometimes just before a step is due, and sometimes just after. Taking
        # that step early gives one step to each frame, where there would be none and then two.
        return self._due - now - (_STEP / 2 if vsync else 0)

    def take_steps(self, now: float) -> int:
        due = now if self._due is None else self._due
        if now < due - _STEP / 2 - _TOLERANCE:
            return 0
        steps = max(1, 1 + math.floor((now - due) / _STEP))
        # Past the limit, the game slows down instead of racing to catch up later.
        self._due = now if steps > MAX_STEPS_PER_FRAME else due + steps * _STEP
        return min(steps, MAX_STEPS_PER_FRAME)


class FrameDelay:
    """One step for each frame, and at least `seconds` from the start of one to the next."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._due: float | None = None

    def wait_time(self, now: float, vsync: bool) -> float:
        return 0 if self._due is None else max(self._due - now, MIN_FRAME_MS / 1000)

    def take_steps(self, now: float) -> int:
        if self._due is not None and now < self._due - _TOLERANCE:
            return 0
        self._due = now + self._seconds
        return 1
