"""What text needs of a font, whichever library reads it. Lengths are in ems, with Y down."""

from abc import ABC, abstractmethod
from collections.abc import Container
from typing import NamedTuple, TypeAlias

from p3d_core._geometry.arrays import Bytes
from p3d_core._scene2d.forms import Point2d

# Left, top, right and bottom.
Edges: TypeAlias = tuple[float, float, float, float]
# A glyph's number in its font, its advance, and its offset across and down.
Shaped: TypeAlias = tuple[int, float, float, float]
# A start, then the points of each segment: one for a line, and two or three for a Bézier curve.
Contour: TypeAlias = list[tuple[Point2d, ...]]


class Mask(NamedTuple):
    """A glyph's coverage, and the place of its corner from the start of its baseline, in pixels."""

    coverage: Bytes
    left: int
    top: int


class Font(ABC):
    """One face of a font file. The constructor raises `ValueError` or `OSError` for a file that is damaged."""

    family: str
    style: str
    middle: float
    """How far above the baseline the middle of a line is."""

    def __init__(self, path: str, index: int, weight: float | None) -> None:
        """`index` is that of the face in its file. With no `weight`, a variable font has its default."""
        self.path = path

    @staticmethod
    @abstractmethod
    def characters(path: str) -> list[Container[int]]:
        """The code points of each face in a file, found by reading as little as can be. Empty if it is damaged."""

    @staticmethod
    def script(char: str) -> str | None:
        """The script that a character is shaped by, or `None` if it goes with its neighbours."""
        return None

    @abstractmethod
    def has(self, char: str) -> bool: ...

    @abstractmethod
    def shape(self, line: list[int], start: int, end: int, right_to_left: bool) -> list[Shaped]:
        """The glyphs for a run of a line's code points, from left to right. Glyph 0 is the box."""

    @abstractmethod
    def edges(self, glyph: int) -> Edges | None:
        """The bounds of a glyph's ink, if it has any."""

    @abstractmethod
    def outline(self, glyph: int) -> list[Contour]:
        """Filled by the nonzero rule."""

    def mask(self, glyph: int, size: float, shift: float, stroke: float) -> Mask | None:
        """The outline at a size, moved right by part of a pixel; or `None` if the library can't draw it.

        With a `stroke`, it is a line along the outline, which reaches so many ems to each side.
        """
        return None

    def picture(self, glyph: int, size: float) -> Bytes | None:
        """RGBA that fills the edges of a colour glyph, fit to be shown at `size`; or `None` for a plain glyph."""
        return None


class OutlinePen:
    """Gathers contours, in ems, through the pen protocol of font libraries."""

    def __init__(self, units_per_em: int) -> None:
        self.contours: list[Contour] = []
        self._units = units_per_em

    def moveTo(self, point: Point2d) -> None:
        self.contours.append([])
        self.lineTo(point)

    def lineTo(self, *points: Point2d) -> None:
        self.contours[-1].append(tuple([(x / self._units, -y / self._units) for x, y in points]))

    curveTo = qCurveTo = lineTo

    def closePath(self) -> None:
        """Every contour is filled as if it were closed."""
