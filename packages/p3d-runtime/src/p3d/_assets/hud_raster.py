"""Rasterizing each kind of 2D leaf at one scale: its bounding box, and the pixels of any part of it."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from p3d._assets.glyph_raster import draw_color_glyph, text_coverage
from p3d._assets.resizing import resized
from p3d._assets.scanline_fill import Box, fill
from p3d._assets.strokes import line_outline, oval_outline
from p3d._text.font_files import load_font
from p3d._text.layout import baselines, lay_out
from p3d_core._frame.bitmap import Bitmap
from p3d_core._geometry.arrays import Bytes
from p3d_core._scene2d.forms import OUTLINE, Line, Oval, Picture, Point2d, Polygon, Rectangle, Words, corners
from p3d_core._surface.color import Color
from p3d_core._surface.texture import TextSource

# Past this many pixels, a float no longer tells one pixel from the next.
_FAR = 2.0**52


class NotFinite(Exception):
    """A leaf's size or place is NaN, infinite, or as good as infinite."""


@dataclass(frozen=True, slots=True, eq=False)
class Raster:
    """A leaf on a grid of pixels of its own, with Y down."""

    origin: Point2d
    """The leaf's position on the grid."""
    box: Box
    """Its bounds, with a transparent margin."""
    draw: Callable[[Box], Bytes]
    """RGBA for a part of `box`."""
    nbytes: int = 1500
    """About how much memory it holds."""


def check_finite(total: float) -> None:
    if not abs(total) < _FAR:
        raise NotFinite


def shape_raster(form: Oval | Rectangle | Polygon | Line, scale: float, origin: Point2d) -> Raster:
    if isinstance(form, Oval | Rectangle):
        x, y = form.width * scale / 2, form.height * scale / 2
        check_finite(x + y)
        if isinstance(form, Rectangle):
            # Two of its sides then lie on the grid, and stay sharp when it is turned.
            origin = (x, y)
        box, count = _padded_box(origin[0] - x, origin[1] - y, origin[0] + x, origin[1] + y), 0
    else:
        xs, ys = zip(*form.points, strict=True)
        reach = form.width * scale / 2 if isinstance(form, Line) else 0
        check_finite((sum(xs) + sum(ys)) * 0 + reach)
        left, right = origin[0] + min(xs) * scale, origin[0] + max(xs) * scale
        top, bottom = origin[1] - max(ys) * scale, origin[1] - min(ys) * scale
        box, count = _padded_box(left - reach, top - reach, right + reach, bottom + reach), len(xs)
    return Raster(origin, box, functools.partial(_draw_shape, form, scale, origin), 1500 + 110 * count)


def words_raster(words: Words, scale: float) -> Raster:
    size = words.size * scale
    check_finite(size)
    font = load_font(words.font)
    glyphs, _ = lay_out(font, words.lines, baselines(font, len(words.lines), size), size, words.align)
    box, rim = (0, 0, 1, 1), words.outline is not None
    if glyphs:
        *_, lefts, tops, rights, bottoms = zip(*glyphs, strict=True)
        # A glyph is moved by part of a pixel, to a place for which its mask is kept.
        reach = 1 + rim * OUTLINE * size
        box = _padded_box(min(lefts) - reach, min(tops) - reach, max(rights) + reach, max(bottoms) + reach)

    def draw(window: Box) -> Bytes:
        pictures = [(glyph, glyph.font.picture(glyph.number, size)) for glyph in glyphs]
        plain = [glyph for glyph, picture in pictures if picture is None]
        letters = text_coverage(plain, size, window)
        if words.outline is None:
            pixels = _paint(words.color, letters)
        else:
            pixels = _outlined(
                words.color, letters, words.outline, text_coverage(plain, size, window, OUTLINE)
            )
        for glyph, picture in pictures:
            if picture is not None:
                draw_color_glyph(pixels, window, glyph, picture)
        return pixels

    return Raster((0, 0), box, draw, 1500 + 300 * len(glyphs))


def label_pixels(text: TextSource) -> Bytes:
    """The text, with its position at the centre of the image."""
    raster = words_raster(Words(text.color, text.lines, text.font_pixels, "center", None), 1)
    left, top, right, bottom = raster.box
    # A wide margin, so that shrunken mipmaps do not reach the edge.
    x, y = (-(-max(-low, high) // 16) * 16 + 16 for low, high in ((left, right), (top, bottom)))
    return raster.draw((-x, -y, x, y))


def is_smooth(picture: Picture, bitmap: Bitmap, scale: float) -> bool:
    # A picture at its own size keeps its pixels as they are when the core antialiases, and on HiDPI screens.
    own_size = (picture.height, picture.width) == bitmap.pixels.shape[:2] and scale % 1 == 0
    return not own_size if picture.texture.smooth is None else picture.texture.smooth


def picture_raster(picture: Picture, bitmap: Bitmap, scale: float) -> Raster:
    check_finite((picture.width + picture.height) * scale)
    width, height = (max(math.floor(side * scale + 0.5), 1) for side in (picture.width, picture.height))
    smooth = is_smooth(picture, bitmap, scale)

    def draw(window: Box) -> Bytes:
        x, y = window[:2]
        pixels = np.zeros((window[3] - y, window[2] - x, 4), np.uint8)
        left, top, right, bottom = max(x, 0), max(y, 0), min(window[2], width), min(window[3], height)
        if left < right and top < bottom:
            part = resized(bitmap.pixels, width, height, (left, top, right, bottom), smooth)
            pixels[top - y : bottom - y, left - x : right - x] = part
        return pixels

    return Raster(
        (width / 2, height / 2), _padded_box(0, 0, width, height), draw, 1500 + bitmap.pixels.nbytes
    )


def _draw_shape(form: Oval | Rectangle | Polygon | Line, scale: float, origin: Point2d, window: Box) -> Bytes:
    low, high = np.subtract(window[:2], origin), np.subtract(window[2:], origin)
    if isinstance(form, Oval):
        loops = [oval_outline(np.array([form.width, form.height]) * (scale / 2), low, high)]
    elif isinstance(form, Line):
        loops = line_outline(np.array(form.points) * (scale, -scale), form.width * scale)
    else:
        loops = [np.array([corners(form, scale)]) * (scale, -scale)]
    return _paint(
        form.color, fill([loop - low for loop in loops], window[2] - window[0], window[3] - window[1])
    )


def _padded_box(left: float, top: float, right: float, bottom: float) -> Box:
    check_finite(abs(left) + abs(top) + abs(right) + abs(bottom))
    return math.floor(left) - 1, math.floor(top) - 1, math.ceil(right) + 1, math.ceil(bottom) + 1


def _outlined(color: Color, letters: Bytes, outline: Color, strokes: Bytes) -> Bytes:
    """Letters over the strokes along their edges."""
    coverage = np.minimum(letters + strokes.astype(np.uint16), 255).astype(np.uint8)
    pixels = _paint(outline, coverage)
    inked = letters > 0
    share = (letters[inked] / coverage[inked])[:, None]
    pixels[inked, :3] = np.rint(share * color + (1 - share) * outline)
    return pixels


def _paint(color: Color, coverage: Bytes) -> Bytes:
    r, g, b = (int(level + 0.5) for level in color)
    packed = coverage.astype("<u4")
    packed <<= 24
    packed |= r | g << 8 | b << 16
    return packed.view(np.uint8).reshape(*coverage.shape, 4)
