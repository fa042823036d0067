"""Users' numbers, points and colours, checked."""

import math
from collections.abc import Sequence
from typing import Any

import p3d

Point = Sequence[float]


def number(function: str, name: str, value: Any, least: float = -math.inf) -> float:
    try:
        finite = math.isfinite(value)
    except TypeError:
        raise TypeError(f"{function}: {name} must be a number, got {value!r}") from None
    if not finite or value < least:
        raise ValueError(
            f"{function}: {name} must be {f'{least} or more' if finite else 'finite'}, got {value}"
        )
    return float(value)


def vector(function: str, name: str, value: Any) -> p3d.Vec3:
    try:
        x, y, z = value
        finite = math.isfinite(x) and math.isfinite(y) and math.isfinite(z)
    except (TypeError, ValueError):
        raise TypeError(f"{function}: {name} must be three numbers, got {value!r}") from None
    if not finite:
        raise ValueError(f"{function}: {name} must be finite, got {(x, y, z)}")
    return p3d.Vec3(float(x), float(y), float(z))


def levels(function: str, color: Any) -> tuple[int, ...]:
    """Red, green and blue, from 0 to 255."""
    try:
        return tuple(round(level) for level in p3d.square(color, 1).polygons()[0].color)
    except (TypeError, ValueError) as error:
        raise type(error)(str(error).replace("square", function, 1)) from None
