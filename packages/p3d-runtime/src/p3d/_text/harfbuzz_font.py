"""A font that HarfBuzz reads, shapes and rasterizes."""

import functools
import math
import zlib
from collections.abc import Container
from pathlib import Path

import numpy as np
import uharfbuzz as hb

from p3d._system.cache import SharedCache
from p3d._text.font import Contour, Edges, Font, Mask, OutlinePen, Shaped
from p3d_core._geometry.arrays import Bytes

# A smaller file is copied into memory, since a mapped file that is then overwritten crashes the process.
_MAPPED_BYTES = 32_000_000
_pictures: SharedCache[Bytes] = SharedCache(16_000_000, lambda pixels: pixels.nbytes + 500)


class HarfBuzzFont(Font):
    def __init__(self, path: str, index: int, weight: float | None) -> None:
        super().__init__(path, index, weight)
        large = Path(path).stat().st_size > _MAPPED_BYTES
        self._face = face = hb.Face(_mapped(path) if large else hb.Blob(Path(path).read_bytes()), index)
        tables = set(face.table_tags)
        if not (face.glyph_count and "cmap" in tables and tables & {"glyf", "CFF ", "CFF2", "CBDT", "sbix"}):
            raise ValueError("it has no glyphs that can be read")
        self._font, self._units = hb.Font(face), face.upem
        if weight is not None:
            self._font.set_variations({"wght": weight})
        self._colored = face.has_color_png or face.has_color_layers or face.has_color_paint
        self._edges: dict[int, Edges | None] = {}
        # The typographic names, or else the older ones, which allow only four styles in a family.
        self.family = face.get_name(16) or face.get_name(1) or ""
        self.style = face.get_name(17) or face.get_name(2) or ""
        extents = self._font.get_font_extents("ltr")
        self.middle = (extents.ascender + extents.descender) / 2 / self._units

    @staticmethod
    def characters(path: str) -> list[Container[int]]:
        try:
            blob = _mapped(path)
        except OSError:
            return []
        return [hb.Face(blob, index).unicodes for index in range(hb.Face(blob).count)]

    @staticmethod
    @functools.lru_cache(8192)
    def script(char: str) -> str | None:
        buffer = hb.Buffer()
        buffer.add_codepoints([ord(char)])
        buffer.guess_segment_properties()
        script: str | None = buffer.script
        return script

    def has(self, char: str) -> bool:
        return bool(self._font.get_nominal_glyph(ord(char)))

    def shape(self, line: list[int], start: int, end: int, right_to_left: bool) -> list[Shaped]:
        buffer = hb.Buffer()
        # Letters join across the ends of a run, for which HarfBuzz looks at five characters.
        first = max(start - 5, 0)
        buffer.add_codepoints(line[first : end + 5], start - first, end - start)
        buffer.direction = "rtl" if right_to_left else "ltr"
        # Otherwise the locale would choose among a font's letterforms, and pictures would differ by machine.
        buffer.language = "und"
        buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
        buffer.guess_segment_properties()
        hb.shape(self._font, buffer)
        units = self._units
        return [
            (glyph.codepoint, place.x_advance / units, place.x_offset / units, -place.y_offset / units)
            for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True)
        ]

    def edges(self, glyph: int) -> Edges | None:
        if glyph not in self._edges:
            x, y, width, height = (
                each / self._units for each in self._font.get_glyph_extents(glyph) or [0] * 4
            )
            self._edges[glyph] = (x, -y, x + width, -y - height) if width > 0 > height else None
        return self._edges[glyph]

    def outline(self, glyph: int) -> list[Contour]:
        pen = OutlinePen(self._units)
        self._font.draw_glyph_with_pen(glyph, pen)
        return pen.contours

    def mask(self, glyph: int, size: float, shift: float, stroke: float) -> Mask | None:
        if stroke:
            return None
        # HarfBuzz turns curves into lines to within a quarter of a pixel, which would make small letters angular.
        samples = 4 if size <= 32 else 2 if size <= 64 else 1
        left, top, right, bottom = (math.floor(edge * size) for edge in self.edges(glyph) or (0, 0, 0, 0))
        width, height = right + 2 - left, bottom + 1 - top
        draw, scale = hb.RasterDraw(), samples * size / self._units
        draw.transform = (scale, 0, 0, -scale, (shift - left) * samples, -top * samples)
        draw.extents = hb.RasterExtents(0, 0, width * samples, height * samples, width * samples)
        draw.draw_glyph(self._font, glyph)
        coverage = np.frombuffer(draw.render().buffer, np.uint8)
        if samples > 1:
            rows = coverage.reshape(height, samples, -1).sum(1, np.uint16)
            total = sum([rows[:, k::samples] for k in range(1, samples)], rows[:, ::samples])
            coverage = ((total + samples**2 // 2) // samples**2).astype(np.uint8)
        return Mask(coverage.reshape(height, width), left, top)

    def picture(self, glyph: int, size: float) -> Bytes | None:
        if not self._colored:
            return None
        if self._face.glyph_has_color_paint(glyph) or self._face.get_glyph_color_layers(glyph):
            # Few sizes, so that text which grows is seldom painted again.
            pixels = 2 ** math.ceil(math.log2(min(max(2 * size, 128), 1024)))
            return _pictures.fetch((self, glyph, pixels), lambda: self._paint(glyph, pixels))
        if png := self._font.get_glyph_color_png(glyph).data:
            return _pictures.fetch((self, glyph), lambda: _decode(png))
        return None

    def _paint(self, glyph: int, size: int) -> Bytes:
        """A glyph of the COLR table."""
        left, top, right, bottom = self.edges(glyph) or (0, 0, 1, 1)
        width, height = (min(math.ceil(side * size), 2 * size) for side in (right - left, bottom - top))
        across, down = width / (right - left), height / (bottom - top)
        paint = hb.RasterPaint()
        paint.transform = (across / self._units, 0, 0, -down / self._units, -left * across, -top * down)
        paint.extents = hb.RasterExtents(0, 0, width, height, width * 4)
        paint.foreground = hb.Color(0, 0, 0, 255)
        paint.paint_glyph(self._font, glyph)
        if (image := paint.render()) is None:
            return np.zeros((1, 1, 4), np.uint8)
        # HarfBuzz gives premultiplied BGRA.
        pixels = np.frombuffer(image.buffer, np.uint8).reshape(height, width, 4)[..., [2, 1, 0, 3]]
        pixels[..., :3] = np.rint(pixels[..., :3] * 255.0 / pixels[..., 3:].clip(1)).clip(max=255)
        return pixels


def _mapped(path: str) -> hb.Blob:
    try:
        return hb.Blob.from_file_path(path)
    except (hb.HarfBuzzError, UnicodeError):
        # On Windows, HarfBuzz can't open every name.
        return hb.Blob(Path(path).read_bytes())


def _decode(data: bytes) -> Bytes:
    """A glyph of the CBDT or sbix table, which uharfbuzz's wheels would paint blank. A damaged one stays blank."""
    import png

    try:
        width, height, rows, _ = png.Reader(bytes=data).asRGBA8()
        return np.array(list(rows), np.uint8).reshape(height, width, 4)
    except (png.Error, zlib.error, ValueError, EOFError):
        return np.zeros((1, 1, 4), np.uint8)
