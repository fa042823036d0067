"""The fonts of a browser, which lets nobody read their files. Its canvas shapes and draws each run as one glyph."""

import functools
import importlib
import math
from collections.abc import Container
from typing import Any

import numpy as np

from p3d._text.font import Contour, Edges, Font, Mask, Shaped
from p3d_core._geometry.arrays import Bytes

_MEASURED_SIZE, _EMOJI_SIZE = 100, 128
# A canvas with a longer side may fail.
_LONGEST_SIDE = 8192


@functools.cache
def canvas_font(emoji: bool) -> Font | None:
    """`None` where JavaScript has no canvas, as in Node.js."""
    canvas = getattr(importlib.import_module("js"), "OffscreenCanvas", None)
    return CanvasFont(canvas.new(1, 1), emoji) if canvas else None


class CanvasFont(Font):
    family, style, middle = "sans-serif", "Regular", 0.35

    def __init__(self, canvas: Any, emoji: bool) -> None:
        super().__init__(self.family, 0, None)
        self._canvas, self._emoji = canvas, emoji
        self._context = canvas.getContext("2d", willReadFrequently=True)
        self._numbers: dict[str, int] = {}
        # Glyph 0 would be the box of a missing character.
        self._glyphs: list[tuple[str, float, Edges | None]] = [("", 0, None)]

    @staticmethod
    def characters(path: str) -> list[Container[int]]:
        return []

    def has(self, char: str) -> bool:
        return True

    def shape(self, line: list[int], start: int, end: int, right_to_left: bool) -> list[Shaped]:
        # A lone surrogate can't be passed to JavaScript.
        text = "".join(map(chr, line[start:end])).encode(errors="replace").decode()
        if text not in self._numbers:
            self._context.font = f"{_MEASURED_SIZE}px {self.family}"
            found = self._context.measureText(text)
            left, top = -found.actualBoundingBoxLeft, -found.actualBoundingBoxAscent
            right, bottom = found.actualBoundingBoxRight, found.actualBoundingBoxDescent
            em = _MEASURED_SIZE
            edges = (left / em, top / em, right / em, bottom / em) if left < right and top < bottom else None
            self._numbers[text] = len(self._glyphs)
            self._glyphs.append((text, found.width / em, edges))
        number = self._numbers[text]
        return [(number, self._glyphs[number][1], 0, 0)]

    def edges(self, glyph: int) -> Edges | None:
        return self._glyphs[glyph][2]

    def outline(self, glyph: int) -> list[Contour]:
        return []

    def mask(self, glyph: int, size: float, shift: float, stroke: float) -> Mask:
        reach = math.ceil(stroke * size) + 1
        left, top, right, bottom = (math.floor(edge * size) for edge in self.edges(glyph) or (0, 0, 0, 0))
        left, top, right, bottom = left - reach, top - reach, right + 2 + reach, bottom + 1 + reach
        pixels = self._drawn(glyph, size, shift - left, -top, right - left, bottom - top, stroke)
        return Mask(pixels[..., 3].copy(), left, top)

    def picture(self, glyph: int, size: float) -> Bytes | None:
        if not self._emoji or (edges := self.edges(glyph)) is None:
            return None
        size = min(_EMOJI_SIZE, _LONGEST_SIDE / (edges[2] - edges[0]))
        left, top, right, bottom = (edge * size for edge in edges)
        return self._drawn(glyph, size, -left, -top, math.ceil(right - left), math.ceil(bottom - top), 0)

    def _drawn(
        self, glyph: int, size: float, x: float, y: float, width: int, height: int, stroke: float
    ) -> Bytes:
        """RGBA, with the start of the baseline at (x, y). A new size clears the canvas and its settings."""
        width, height = min(width, _LONGEST_SIDE), min(height, _LONGEST_SIDE)
        self._canvas.width, self._canvas.height = width, height
        context = self._context
        context.font, context.lineJoin = f"{size:.3f}px {self.family}", "round"
        if stroke:
            context.lineWidth = 2 * stroke * size
        (context.strokeText if stroke else context.fillText)(self._glyphs[glyph][0], x, y)
        data = context.getImageData(0, 0, width, height).data.to_bytes()
        return np.frombuffer(data, np.uint8).reshape(height, width, 4)
