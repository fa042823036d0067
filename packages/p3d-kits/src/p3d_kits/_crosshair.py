"""The mark in the middle of a first-person view."""

from typing import Any

import p3d
from p3d_core.checks import within
from p3d_kits._values import levels


def crosshair(color: Any = p3d.white, size: float = 18) -> p3d.Shape2d:
    """A cross for the middle of the HUD, with a dark rim so that it shows on anything.

    >>> aim = p3d.hud(crosshair())
    """
    color, size = levels("crosshair", color), within("crosshair", "size", size, 0)

    def cross(paint: Any, long: float, short: float) -> p3d.Shape2d:
        arm = [(long, -short), (long, short), (short, short)]
        return p3d.polygon(
            paint,
            [(x * c - y * s, x * s + y * c) for c, s in ((1, 0), (0, 1), (-1, 0), (0, -1)) for x, y in arm],
        )

    return p3d.group([cross(p3d.black, size / 2 + 1, 2).fade(0.45), cross(color, size / 2, 1)])
