"""Points and directions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, NoReturn, TypeAlias, cast

import numpy as np

from p3d_core import checks
from p3d_core._axis_arguments import axis_values, point_or_axes
from p3d_core._geometry.arrays import Array

Point: TypeAlias = Sequence[float] | Array

# `_new(Vec3, (x, y, z))` takes half the time of `Vec3(x, y, z)`.
_new = tuple.__new__


class _Triple(NamedTuple):
    x: float
    y: float
    z: float


class Vec3(_Triple):
    """A point or direction: a tuple of three numbers whose `+ - * /` are those of vectors.

    >>> Vec3(1, 2, 3) + (1, 0, 0) == 2 * Vec3(1, 1, 1.5)
    True
    """

    __slots__ = ()
    # Above numpy's scalars, so `np.float64(2) * v` stays a Vec3; below its arrays, for `array += v`.
    __array_priority__ = -1

    def __add__(self, other: Point) -> Vec3:  # type: ignore[override]
        if _is_table(other):
            return _broadcast(np.add, self, other)
        x, y, z = vec3("Vec3 +", "the other side", other)
        return _new(Vec3, (self[0] + x, self[1] + y, self[2] + z))

    def __radd__(self, other: Point | Literal[0]) -> Vec3:
        # `sum(points)` starts from 0.
        return self if isinstance(other, int) and other == 0 else self + other

    def __sub__(self, other: Point) -> Vec3:
        if _is_table(other):
            return _broadcast(np.subtract, self, other)
        x, y, z = vec3("Vec3 -", "the other side", other)
        return _new(Vec3, (self[0] - x, self[1] - y, self[2] - z))

    def __rsub__(self, other: Point) -> Vec3:
        return -self + other

    def __neg__(self) -> Vec3:
        return _new(Vec3, (-self[0], -self[1], -self[2]))

    def __mul__(self, other: float | Point) -> Vec3:  # type: ignore[override]
        if _is_table(other):
            return _broadcast(np.multiply, self, other)
        x, y, z = _factors("Vec3 *", other)
        return _new(Vec3, (self[0] * x, self[1] * y, self[2] * z))

    __rmul__ = __mul__  # type: ignore[assignment]

    def __truediv__(self, other: float | Point) -> Vec3:
        if _is_table(other):
            return _broadcast(np.divide, self, other)
        x, y, z = _factors("Vec3 /", other)
        return _new(Vec3, (self[0] / x, self[1] / y, self[2] / z))

    def __rtruediv__(self, other: float | Point) -> Vec3:
        return Vec3(*_factors("Vec3 /", other)) / self

    def __setattr__(self, name: str, value: object) -> NoReturn:
        step = tuple(int(axis == name) for axis in "xyz") if name in self._fields else (1, 0, 0)
        raise AttributeError(
            f"a Vec3 never changes, so its {name} can't be set: make a new one, as in `position += {step}`"
        )

    def __setitem__(self, index: object, value: object) -> NoReturn:
        raise TypeError("a Vec3 never changes: make a new one, as in `position += (1, 0, 0)`")

    def dot(self, other: Point) -> float:
        """The dot product."""
        x, y, z = vec3("dot", "other", other)
        return self[0] * x + self[1] * y + self[2] * z

    def cross(self, other: Point) -> Vec3:
        """The cross product, by the right-hand rule."""
        (a, b, c), (x, y, z) = self, vec3("cross", "other", other)
        return _new(Vec3, (b * z - c * y, c * x - a * z, a * y - b * x))

    def length(self) -> float:
        """The distance from the origin."""
        return math.hypot(*self)

    def distance(self, other: Point) -> float:
        """The distance to another point."""
        return math.dist(self, vec3("distance", "other", other))

    def lerp(self, other: Point, t: float) -> Vec3:
        """The point that is the share `t` of the way to another: this one at 0, and the other at 1."""
        t = checks.number("lerp", "t", t)
        return self * (1 - t) + vec3("lerp", "other", other) * t

    @point_or_axes("xyz")
    def rotate(self, angles: Any = ..., /, y: Any = ..., z: Any = ..., x: Any = ...) -> Vec3:
        """Turned about the origin as a shape is: by degrees about X, then Y, then Z.

        It takes three numbers, one point or keywords, as a shape's `rotate` does.

        >>> round(Vec3(0, 0, -1).rotate(y=90).x)
        -1
        """
        point = list(self)
        for axis, degrees in enumerate(axis_values("rotate", angles, x, y, z)):
            if degrees:
                i, j = (axis + 1) % 3, (axis + 2) % 3
                angle = math.radians(degrees) if math.isfinite(degrees) else math.nan
                sin, cos = math.sin(angle), math.cos(angle)
                point[i], point[j] = cos * point[i] - sin * point[j], sin * point[i] + cos * point[j]
        return Vec3(*point)

    def normalized(self) -> Vec3:
        """The same direction, one long. The zero vector stays zero, so standing still needs no `if`."""
        size = math.hypot(*self)
        return _new(Vec3, (self[0] / size, self[1] / size, self[2] / size)) if size else self


def vec3(function: str, name: str, value: object) -> Vec3:
    """A user's point as a `Vec3` of floats."""
    if isinstance(value, tuple) and len(value) == 3:
        x, y, z = value
        if type(x) is type(y) is type(z) is float:
            return value if type(value) is Vec3 else _new(Vec3, value)
    return _new(Vec3, checks.coordinates(function, name, value))


def direction(function: str, name: str, value: object) -> Vec3:
    """A user's direction, one long."""
    result = vec3(function, name, value)
    if result == (0, 0, 0):
        raise ValueError(f"{function}: {name} must point somewhere, got (0, 0, 0)")
    return result.normalized()


def upright_axes(forward: Vec3, up: Point = (0.0, 1.0, 0.0)) -> tuple[Vec3, Vec3]:
    """Right and up for a unit `forward`. Where `up` is parallel to it, −Z stands in, or else +Y."""
    for candidate in (Vec3(*up).normalized(), (0.0, 0.0, -1.0), (0.0, 1.0, 0.0)):
        right = forward.cross(candidate)
        if right.length() > 1e-9:
            break
    right = right.normalized()
    return right, right.cross(forward)


def _is_table(value: object) -> bool:
    """Whether this is an array of many points, which numpy should broadcast over."""
    return getattr(value, "ndim", 0) > 1


def _broadcast(operation: np.ufunc, vector: Vec3, table: Any) -> Vec3:
    """An array of many points comes back, which the operators' types leave unsaid."""
    return cast(Vec3, operation(vector, table))


def _factors(function: str, value: Any) -> tuple[float, float, float]:
    if type(value) is float:
        return value, value, value
    if isinstance(value, tuple | list) or getattr(value, "ndim", None):
        return vec3(function, "the other side", value)
    factor = checks.number(function, "the other side", value)
    return factor, factor, factor
