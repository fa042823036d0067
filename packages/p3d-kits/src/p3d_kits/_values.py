"""Users' numbers, points and colours, checked."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import p3d

Point = Sequence[float]


def number(function: str, name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    try:
        finite = math.isfinite(value)
    except TypeError:
        raise TypeError(f"{function}: {name} must be a number, got {value!r}") from None
    if finite and least <= value <= most:
        return float(value)
    if not finite:
        wanted = "finite"
    elif most == math.inf:
        wanted = f"{least} or more"
    else:
        wanted = f"{most} or less" if least == -math.inf else f"from {least} to {most}"
    raise ValueError(f"{function}: {name} must be {wanted}, got {value}")


def positive(function: str, name: str, value: Any, *, endless: bool = False) -> float:
    """With `endless`, infinity passes too."""
    if endless and isinstance(value, float) and value == math.inf:
        return value
    if number(function, name, value) <= 0:
        raise ValueError(f"{function}: {name} must be more than 0, got {value}")
    return float(value)


def limit(function: str, name: str, value: Any) -> float:
    """0 or more, or infinity for none."""
    return value if isinstance(value, float) and value == math.inf else number(function, name, value, 0)


def whole(function: str, name: str, value: Any, least: float = -math.inf) -> int:
    try:
        result = operator.index(value)
    except TypeError:
        raise TypeError(f"{function}: {name} must be a whole number, got {value!r}") from None
    if result < least:
        raise ValueError(f"{function}: {name} must be {least} or more, got {result}")
    return result


def vector(function: str, name: str, value: Any) -> p3d.Vec3:
    try:
        x, y, z = value
        finite = math.isfinite(x) and math.isfinite(y) and math.isfinite(z)
    except (TypeError, ValueError):
        raise TypeError(f"{function}: {name} must be three numbers, got {value!r}") from None
    if not finite:
        raise ValueError(f"{function}: {name} must be finite, got {(x, y, z)}")
    return p3d.Vec3(float(x), float(y), float(z))


def levels(function: str, color: Any) -> tuple[float, ...]:
    """A `Color` of whole numbers; or if it is translucent, red, green, blue and alpha from 0 to 255."""
    try:
        face = p3d.square(color, 1).polygons()[0]
    except (TypeError, ValueError) as error:
        raise type(error)(str(error).replace("square", function)) from None
    rgb = p3d.Color(*map(round, face.color))
    return rgb if face.alpha == 1 else (*rgb, round(255 * face.alpha))


def rgba(color: tuple[float, ...]) -> tuple[float, ...]:
    """Four levels from the result of `levels`."""
    return (*color, 255)[:4]
