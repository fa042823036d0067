"""Users' points and colours, checked."""

import math
from collections.abc import Sequence
from typing import Any

import p3d

Point = Sequence[float]


def vector(function: str, name: str, value: Any) -> p3d.Vec3:
    try:
        x, y, z = map(float, value)
    except (TypeError, ValueError):
        raise TypeError(f"{function}: {name} must be three numbers, got {value!r}") from None
    if not math.isfinite(x + y + z):
        raise ValueError(f"{function}: {name} must be finite, got {(x, y, z)}")
    return p3d.Vec3(x, y, z)


def levels(function: str, color: Any) -> tuple[int, ...]:
    """Red, green and blue, from 0 to 255."""
    try:
        return tuple(round(level) for level in p3d.square(color, 1).polygons()[0].color)
    except (TypeError, ValueError) as error:
        raise type(error)(str(error).replace("square", function, 1)) from None
