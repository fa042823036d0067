"""Counting laps."""

import math
from dataclasses import dataclass
from typing import Self

from p3d_core.checks import finite, positive, whole
from p3d_kits._values import positive_limit


@dataclass(frozen=True)
class Laps:
    """How far a car has really come. Reversing takes it back, and a leap along the track counts for nothing.

    `progress` starts a little below 0 for a grid behind the line. A car that has cut across must come back to
    within `longest_leap` of where it left, or a quarter of a lap if that is less.

    >>> laps = Laps(length=100, progress=-5)
    >>> for distance in range(0, 130, 5):
    ...     laps = laps.after(distance % 100)
    >>> laps.done, laps.progress
    (1, 125.0)
    """

    length: float
    progress: float = 0
    longest_leap: float = 20
    done: int = 0
    """Whole laps. A lap that is done stays done."""

    def __post_init__(self) -> None:
        positive("Laps", "length", self.length)
        finite("Laps", "progress", self.progress)
        positive_limit("Laps", "longest_leap", self.longest_leap)
        whole("Laps", "done", self.done)

    def after(self, distance: float) -> Self:
        """With the car now at this distance along the track."""
        moved = math.remainder(finite("Laps.after", "distance", distance) - self.progress, self.length)
        # Half a lap is the farthest that anything can seem to move, so a short loop needs a shorter limit.
        if abs(moved) > min(self.longest_leap, self.length / 4):
            return self
        progress = self.progress + moved
        done = max(self.done, math.floor(progress / self.length))
        return type(self)(self.length, progress, self.longest_leap, done)
