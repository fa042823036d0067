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
    corner: float = 0.0
    """The radius of its corners: at most half of the shorter side."""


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
    outline: Color | None = None


class Picture(NamedTuple):
    texture: Texture
    width: float
    height: float


class Typing(NamedTuple):
    """A typing area, which draws nothing."""

    width: float
    height: float
    active: bool
    selected: str
    copied: str


# These compare as tuples, so an oval can equal a rectangle: a cache key needs the type too.
Form: TypeAlias = Oval | Rectangle | Polygon | Line | Words | Picture | Typing

# From one baseline of `Words` to the next, as a share of their size.
LINE_SPACING = 1.3
# How far an outline reaches beyond the letters, likewise.
OUTLINE = 0.08
# The share of a line's width that is left of X = 0.
ALIGN = {"left": 0.0, "center": 0.5, "right": 1.0}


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


def corners(form: Oval | Rectangle | Polygon, scale: float = 1) -> tuple[Point2d, ...]:
    """The outline of a filled form. An oval's has 64 points, and round corners look smooth at `scale`."""
    if isinstance(form, Polygon):
        return form.points
    x, y = form.width / 2, form.height / 2
    if isinstance(form, Oval):
        return ring(64, x, y)
    if not (radius := form.corner) > 0:
        return (-x, -y), (x, -y), (x, y), (-x, y)
    # With so many chords in a quarter turn, each is within a twentieth of a pixel of its arc.
    chords = math.ceil(min(2 + 2.5 * math.sqrt(radius * scale), 1024))
    arc = [cos_sin(90 * i / chords) for i in range(chords + 1)]
    right = [(x - radius + radius * cos, y - radius + radius * sin) for cos, sin in arc]
    top = right + [(-u, v) for u, v in reversed(right)]
    return tuple(top + [(-u, -v) for u, v in top])
