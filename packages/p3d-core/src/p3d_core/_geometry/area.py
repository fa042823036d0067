"""Screens, and the parts that a split screen divides them into."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from p3d_core import checks

A_SCREEN = "a Screen, such as computer.screen"
AN_AREA = "an Area, such as p3d.whole or one of p3d.split(n)"
# In logical pixels. Projections divide by a screen's size, so that of an empty area is not quite zero.
_SLIVER = 1e-9


@dataclass(frozen=True, slots=True)
class Screen:
    """The size of a window or view in logical pixels. (0, 0) is its centre, and Y is up."""

    width: float
    height: float

    def __post_init__(self) -> None:
        checks.positive("Screen", "width", self.width)
        checks.positive("Screen", "height", self.height)

    @property
    def left(self) -> float:
        """X of the left edge."""
        return -self.width / 2

    @property
    def right(self) -> float:
        """X of the right edge."""
        return self.width / 2

    @property
    def top(self) -> float:
        """Y of the top edge."""
        return self.height / 2

    @property
    def bottom(self) -> float:
        """Y of the bottom edge."""
        return -self.height / 2


@dataclass(frozen=True, slots=True)
class Area:
    """A part of the window, in fractions of its size from its bottom left corner.

    It may be empty, so that a view can grow from nothing.

    >>> top_right = Area(0.5, 0.5, 0.5, 0.5)
    """

    x: float
    y: float
    w: float
    h: float

    def __post_init__(self) -> None:
        for name in ("x", "y", "w", "h"):
            object.__setattr__(self, name, checks.finite("Area", name, getattr(self, name)))
        checks.length("Area", "w", self.w)
        checks.length("Area", "h", self.h)
        if min(self.x, self.y) < -1e-6 or max(self.x + self.w, self.y + self.h) > 1 + 1e-6:
            raise ValueError(f"{self} leaves the window: x, y, w and h are fractions of it, from 0 to 1")


class Rect(NamedTuple):
    """Whole pixels, from the top left of the frame."""

    x: int
    y: int
    width: int
    height: int


whole = Area(0, 0, 1, 1)


def split(n: int) -> list[Area]:
    """The areas for 1 to 4 players: the whole; top and bottom; or quarters, in reading order.

    >>> split(2)
    [Area(x=0.0, y=0.5, w=1.0, h=0.5), Area(x=0.0, y=0.0, w=1.0, h=0.5)]
    """
    n = checks.whole("split", "n", n, 1, 4)
    if n == 1:
        return [whole]
    if n == 2:
        return [Area(0, 0.5, 1, 0.5), Area(0, 0, 1, 0.5)]
    return [Area(x, y, 0.5, 0.5) for y in (0.5, 0) for x in (0, 0.5)][:n]


def area_screen(screen: Screen, area: Area) -> Screen:
    """The screen of one view, to lay its HUD out on.

    >>> area_screen(Screen(800, 600), split(4)[0]).top
    150.0
    """
    checks.instance("area_screen", "screen", screen, Screen, A_SCREEN)
    checks.instance("area_screen", "area", area, Area, AN_AREA)
    return Screen(max(screen.width * area.w, _SLIVER), max(screen.height * area.h, _SLIVER))


def area_point(screen: Screen, area: Area, x: float, y: float) -> tuple[float, float] | None:
    """A point of the window, such as the mouse's, on one view's own screen; or `None` if it is not in the area.

    >>> area_point(Screen(800, 600), split(4)[0], -210, 150)
    (-10.0, 0.0)
    """
    checks.instance("area_point", "screen", screen, Screen, A_SCREEN)
    checks.instance("area_point", "area", area, Area, AN_AREA)

    def inside(value: float, start: float, share: float, size: float) -> float | None:
        # An edge belongs to the area after it, and the window's last edge to the area before it.
        low, high = (start - 0.5) * size, (start + share - 0.5) * size
        return value - (low + high) / 2 if low <= value < high or low < value == high == size / 2 else None

    across = inside(checks.finite("area_point", "x", x), area.x, area.w, screen.width)
    up = inside(checks.finite("area_point", "y", y), area.y, area.h, screen.height)
    return None if across is None or up is None else (across, up)


def pixel_rect(area: Area, width: int, height: int) -> Rect:
    """Edges round half up, from the bottom left, so neighbours share theirs. The result may be empty."""

    def edge(share: float, size: int) -> int:
        # The small term makes 0.1 + 0.2 and 0.3 round alike.
        return min(max(math.floor(share * size + 0.5 + 1e-9), 0), size)

    left, right = edge(area.x, width), edge(area.x + area.w, width)
    bottom, top = edge(area.y, height), edge(area.y + area.h, height)
    return Rect(left, height - top, right - left, top - bottom)


def uncovered(size: tuple[int, int], rects: list[Rect]) -> tuple[Rect, ...]:
    """Rectangles that together are what `rects` leave of a frame."""
    gaps = [Rect(0, 0, *size)]
    for cover in rects:
        gaps = [piece for gap in gaps for piece in _subtract(gap, cover)]
    return tuple(gaps)


def _subtract(rect: Rect, cover: Rect) -> list[Rect]:
    x, y, width, height = rect
    left, right = max(x, cover.x), min(x + width, cover.x + cover.width)
    top, bottom = max(y, cover.y), min(y + height, cover.y + cover.height)
    if left >= right or top >= bottom:
        return [rect]
    pieces = [
        Rect(x, y, width, top - y),
        Rect(x, bottom, width, y + height - bottom),
        Rect(x, top, left - x, bottom - top),
        Rect(right, top, x + width - right, bottom - top),
    ]
    return [piece for piece in pieces if piece.width and piece.height]
