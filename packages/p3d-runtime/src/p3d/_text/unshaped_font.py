"""A font that fontTools reads, for systems with no HarfBuzz: one glyph for each character, in one colour."""

import contextlib
import io
from collections.abc import Container
from pathlib import Path

from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTCollection, TTFont
from fontTools.unicodedata import mirrored

from p3d._text.font import Contour, Edges, Font, OutlinePen, Shaped
from p3d_core.graphemes import INVISIBLE


class UnshapedFont(Font):
    def __init__(self, path: str, index: int, weight: float | None) -> None:
        super().__init__(path, index, weight)
        data = Path(path).read_bytes()
        try:
            self._font = font = TTFont(io.BytesIO(data), fontNumber=index)
            self._glyphs = font.getGlyphSet(location={"wght": weight} if weight else None)
            self._units, numbers = font["head"].unitsPerEm, font.getReverseGlyphMap()
            self._numbers = {code: numbers[name] for code, name in font.getBestCmap().items()}
            self._advances = [self._glyphs[name].width / self._units for name in font.getGlyphOrder()]
            self.family = font["name"].getBestFamilyName() or ""
            self.style = font["name"].getBestSubFamilyName() or ""
            self.middle = (font["hhea"].ascent + font["hhea"].descent) / 2 / self._units
        # fontTools has no one error for a damaged file.
        except Exception as error:
            raise ValueError("it has no glyphs that can be read") from error
        self._outlines: dict[int, list[Contour]] = {}

    @staticmethod
    def characters(path: str) -> list[Container[int]]:
        try:
            with Path(path).open("rb") as file:
                many = path.lower().endswith("c")
                fonts = TTCollection(file, lazy=True).fonts if many else [TTFont(file, lazy=True)]
                return [set(font.getBestCmap() or ()) for font in fonts]
        except Exception:
            return []

    def has(self, char: str) -> bool:
        return ord(char) in self._numbers

    def shape(self, line: list[int], start: int, end: int, right_to_left: bool) -> list[Shaped]:
        codes = [code for code in line[start:end] if not INVISIBLE.match(chr(code))]
        if right_to_left:
            codes = [mirrored(code) or code for code in reversed(codes)]
        space = self._numbers.get(32, 0)
        glyphs = [self._numbers.get(code, space if chr(code).isspace() else 0) for code in codes]
        return [(glyph, self._advances[glyph], 0, 0) for glyph in glyphs]

    def edges(self, glyph: int) -> Edges | None:
        points = [point for contour in self.outline(glyph) for segment in contour for point in segment]
        if not points:
            return None
        xs, ys = zip(*points, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def outline(self, glyph: int) -> list[Contour]:
        if glyph not in self._outlines:
            # A BasePen takes apart components, and splines of several curves.
            pen, splitter = OutlinePen(self._units), BasePen(self._glyphs)
            splitter._moveTo = pen.moveTo
            splitter._lineTo = splitter._curveToOne = splitter._qCurveToOne = pen.lineTo
            # A damaged glyph is left blank, as HarfBuzz leaves it.
            with contextlib.suppress(Exception):
                self._glyphs[self._font.getGlyphName(glyph)].draw(splitter)
            self._outlines[glyph] = pen.contours
        return self._outlines[glyph]
