"""Text as coverage. Glyphs are placed from their unhinted sizes, so a text is as wide at every scale."""

import functools
import math
from typing import NamedTuple, TypeAlias

import numpy as np
from PIL import Image, ImageDraw

from p3d._files.cache import SharedCache
from p3d._geometry.arrays import Bytes
from p3d._scene.forms2d import Words
from p3d.backend._text import EM, baselines, load_font

# Left, top, right and bottom, in whole pixels with Y down.
Box: TypeAlias = tuple[int, int, int, int]

_ALIGN = {"left": 0.0, "center": 0.5, "right": 1.0}


class Glyph(NamedTuple):
    """A character, the start of its baseline, and the edges of its ink, in pixels with Y down."""

    char: str
    x: float
    y: float
    left: float
    top: float
    right: float
    bottom: float


class _Ink(NamedTuple):
    mask: Bytes
    left: int
    top: int


_inks: SharedCache[_Ink] = SharedCache(4_000_000, lambda ink: ink.mask.nbytes + 500)


def lay_out(words: Words, size: float) -> list[Glyph]:
    """The glyphs that have ink, about the text's position, for a font `size` pixels high."""
    glyphs = []
    for line, y in zip(words.lines, baselines(words.font, len(words.lines), size), strict=True):
        metrics = [_metrics(words.font, line[i : i + 2]) for i in range(len(line))]
        x = -_ALIGN[words.align] * size * sum([each[0] for each in metrics])
        for char, (advance, left, top, right, bottom) in zip(line, metrics, strict=True):
            if top < bottom:
                glyphs.append(
                    Glyph(char, x, y, x + left * size, y + top * size, x + right * size, y + bottom * size)
                )
            x += advance * size
    return glyphs


def text_coverage(font: str | None, size: float, glyphs: list[Glyph], window: Box) -> Bytes:
    """uint8 (height, width) for the part of a laid out text that is in `window`."""
    left, top, right, bottom = window
    # Small text is drawn larger and shrunk, to place its glyphs between pixels.
    fine = 4 if size <= 48 else 2 if size <= 160 else 1
    drawn = max(round(min(size * fine, EM) * 4) / 4, 1)
    canvas = np.zeros(((bottom - top) * fine, (right - left) * fine), np.uint8)
    for glyph in glyphs:
        if glyph.right < left or glyph.left > right or glyph.bottom < top or glyph.top > bottom:
            continue
        ink = _inks.fetch((font, drawn, glyph.char), functools.partial(_draw, font, drawn, glyph.char))
        x, y = (glyph.x - left) * fine, (glyph.y - top) * fine
        if size > EM:
            _stamp_magnified(canvas, ink, x, y, size / EM)
        else:
            _stamp(canvas, ink.mask, round(x) + ink.left, round(y) + ink.top)
    return np.asarray(Image.fromarray(canvas).reduce(fine)) if fine > 1 else canvas


def _stamp(canvas: Bytes, mask: Bytes, x: int, y: int) -> None:
    mask = mask[max(-y, 0) :, max(-x, 0) :]
    part = canvas[max(y, 0) :, max(x, 0) :][: mask.shape[0], : mask.shape[1]]
    np.maximum(part, mask[: part.shape[0], : part.shape[1]], out=part)


def _stamp_magnified(canvas: Bytes, ink: _Ink, x: float, y: float, zoom: float) -> None:
    """Stretch a glyph, then steepen its blurred edge until that is one pixel wide again."""
    x, y = x + ink.left * zoom, y + ink.top * zoom
    left, top = max(math.floor(x), 0), max(math.floor(y), 0)
    width = math.ceil(min(x + ink.mask.shape[1] * zoom, canvas.shape[1])) - left
    height = math.ceil(min(y + ink.mask.shape[0] * zoom, canvas.shape[0])) - top
    if width > 0 and height > 0:
        inverse = (1 / zoom, 0, (left - x) / zoom, 0, 1 / zoom, (top - y) / zoom)
        source = Image.fromarray(ink.mask)
        soft = source.transform((width, height), Image.Transform.AFFINE, inverse, Image.Resampling.BILINEAR)
        steep = ((np.arange(256) - 127.5) * min(zoom, 255) + 128).clip(0, 255).astype(np.uint8)
        _stamp(canvas, steep[np.asarray(soft)], left, top)


def _draw(path: str | None, size: float, char: str) -> _Ink:
    font = load_font(path, size)
    left, top, right, bottom = (int(edge) for edge in font.getbbox(char, anchor="ls"))
    mask = Image.new("L", (right - left + 2, bottom - top + 2))
    ImageDraw.Draw(mask).text((1 - left, 1 - top), char, 255, font, anchor="ls")
    return _Ink(np.asarray(mask), left - 1, top - 1)


@functools.lru_cache(8192)
def _metrics(path: str | None, text: str) -> tuple[float, ...]:
    """In ems: how far the first character advances before the second, if any, then the edges of its ink."""
    font = load_font(path, EM)
    advance = font.getlength(text) - font.getlength(text[1:])
    if len(text) > 1:
        return (advance / EM, *_metrics(path, text[0])[1:])
    return tuple([value / EM for value in (advance, *font.getbbox(text, anchor="ls"))])
