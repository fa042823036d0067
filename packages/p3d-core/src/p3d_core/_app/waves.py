"""Periodic functions of time."""

import math

from p3d_core import checks


def _phase(function: str, period: float, time: float) -> float:
    """The fraction of `period` that `time` is into."""
    period = checks.finite(function, "period", period)
    if period == 0:
        raise ValueError(
            f"{function}: period must not be 0: it is the seconds of one round, and comes before time"
        )
    return checks.finite(function, "time", time) / period % 1


def spin(period: float, time: float) -> float:
    """An angle that goes from 0 to 360 degrees every `period` seconds.

    >>> spin(4, time=1)
    90.0
    """
    return 360 * _phase("spin", period, time)


def wave(lo: float, hi: float, period: float, time: float) -> float:
    """A number that swings smoothly from `hi` to `lo` and back every `period` seconds.

    >>> wave(1, 3, 4, time=0), wave(1, 3, 4, time=2)
    (3.0, 1.0)
    """
    lo, hi = checks.number("wave", "lo", lo), checks.number("wave", "hi", hi)
    return lo + (hi - lo) * (1 + math.cos(math.tau * _phase("wave", period, time))) / 2


def zigzag(lo: float, hi: float, period: float, time: float) -> float:
    """A number that goes at a steady speed from `hi` to `lo` and back every `period` seconds.

    >>> zigzag(0, 10, 4, time=1)
    5.0
    """
    lo, hi = checks.number("zigzag", "lo", lo), checks.number("zigzag", "hi", hi)
    return lo + (hi - lo) * abs(2 * _phase("zigzag", period, time) - 1)
