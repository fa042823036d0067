"""The arguments that only the kits take. `p3d_core.checks` has the rest."""

import math
from collections.abc import Sequence
from typing import Any

import p3d
from p3d_core import parse_color
from p3d_core.checks import positive, within

Point = Sequence[float]


def limit(function: str, name: str, value: Any) -> float:
    """0 or more, or infinity for no limit."""
    return value if isinstance(value, float) and value == math.inf else within(function, name, value, 0)


def positive_limit(function: str, name: str, value: Any) -> float:
    """More than 0, or infinity for no limit."""
    return value if isinstance(value, float) and value == math.inf else positive(function, name, value)


def vector(function: str, name: str, value: Any) -> p3d.Vec3:
    try:
        x, y, z = value
        finite = math.isfinite(x) and math.isfinite(y) and math.isfinite(z)
    except (TypeError, ValueError):
        raise TypeError(f"{function}: {name} must be three numbers, got {value!r}") from None
    if not finite:
        raise ValueError(f"{function}: {name} must be finite, got {(x, y, z)}")
    return p3d.Vec3(float(x), float(y), float(z))


def levels(function: str, color: Any, name: str = "color") -> tuple[float, ...]:
    """A `Color` of whole numbers; or if it is translucent, red, green, blue and alpha from 0 to 255."""
    exact, alpha = parse_color(function, color, name)
    rgb = p3d.Color(*map(round, exact))
    return rgb if alpha is None else (*rgb, round(255 * alpha))


def rgba(color: tuple[float, ...]) -> tuple[float, ...]:
    """Four levels from the result of `levels`."""
    return (*color, 255)[:4]
