"""What a 2D leaf is, apart from its place: hashable values in logical pixels about (0, 0), with Y up."""

import math
from typing import Literal, NamedTuple, TypeAlias

from p3d_core._surface.color import Color
from p3d_core._surface.texture import Texture

Point2d: TypeAlias = tuple[float, float]
Align: TypeAlias = Literal["left", "center", "right"]


class Oval(NamedTuple):
    color: Color
    width: float
    height: float


class Rectangle(NamedTuple):
    color: Color
    width: float
    height: float


class Polygon(NamedTuple):
    """Filled by the nonzero rule."""

    color: Color
    points: tuple[Point2d, ...]


class Line(NamedTuple):
    """Joins are round. Ends are cut square at their points, unless they meet."""

    color: Color
    points: tuple[Point2d, ...]
    width: float


class Words(NamedTuple):
    """The block of lines is centred on Y = 0, and `align` says which part of each line is at X = 0."""

    color: Color
    lines: tuple[str, ...]
    size: float
    align: Align
    font: str | None
    """An absolute path, or None for the built-in font."""


class Picture(NamedTuple):
    texture: Texture
    width: float
    height: float


# These compare as tuples, so an oval can equal a rectangle: a cache key needs the type too.
Form: TypeAlias = Oval | Rectangle | Polygon | Line | Words | Picture

# From one baseline of `Words` to the next, as a share of their size.
LINE_SPACING = 1.3


class Placed(NamedTuple):
    """A leaf on the screen: its form is scaled, turned counter-clockwise by `angle` degrees, then moved."""

    form: Form
    x: float
    y: float
    angle: float
    scale: float
    """Never negative."""
    alpha: float


_QUARTERS = {0.0: (1.0, 0.0), 90.0: (0.0, 1.0), 180.0: (-1.0, 0.0), 270.0: (0.0, -1.0)}


def cos_sin(degrees: float) -> Point2d:
    """Exact for quarter turns, and NaN for an angle that is not finite."""
    degrees %= 360
    return _QUARTERS.get(degrees) or (math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))


def ring(corners: int, x_radius: float, y_radius: float) -> tuple[Point2d, ...]:
    """Points evenly round an oval, counter-clockwise from its top."""
    turns = (cos_sin(90 + 360 * i / corners) for i in range(corners))
    return tuple([(x_radius * cos, y_radius * sin) for cos, sin in turns])


def corners(form: Oval | Rectangle | Polygon) -> tuple[Point2d, ...]:
    """The outline of a filled form. An oval's has 64 points."""
    if isinstance(form, Polygon):
        return form.points
    x, y = form.width / 2, form.height / 2
    return ring(64, x, y) if isinstance(form, Oval) else ((-x, -y), (x, -y), (x, y), (-x, y))
