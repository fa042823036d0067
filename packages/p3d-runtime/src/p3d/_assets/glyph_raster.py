"""Rasterizing the glyphs of a text that has been laid out."""

import functools
import math

import numpy as np

from p3d._assets.scanline_fill import Box, fill
from p3d._assets.strokes import line_outline
from p3d._system.cache import SharedCache
from p3d._text.font import Font, Mask
from p3d._text.layout import PlacedGlyph
from p3d_core._geometry.arrays import Bytes, Doubles

# In pixels. A larger glyph is not kept, and only its part in the window is drawn.
_LARGEST_MASK = 600
# The places that a glyph may have across one pixel.
_SUBPIXELS = 4
# The sizes that a mask may have between two whole ones, so that text which pulses finds its masks again.
_SIZES = 16

_masks: SharedCache[Mask] = SharedCache(4_000_000, lambda mask: mask.coverage.nbytes + 500)


def text_coverage(glyphs: list[PlacedGlyph], size: float, window: Box, stroke: float = 0) -> Bytes:
    """uint8 (height, width) for the part of the glyphs that is in `window`.

    With a `stroke`, it is that of lines along their edges, which reach so many ems to each side.
    """
    left, top, right, bottom = window
    rounded = math.ceil(size * _SIZES - 0.5) / _SIZES
    # Coverage is summed, so that letters which join have no seam.
    canvas = np.zeros((bottom - top, right - left), np.uint16)
    for glyph in [_grown(glyph, stroke * size) for glyph in glyphs] if stroke else glyphs:
        font, number, x, y, x0, y0, x1, y1 = glyph
        if x1 < left or x0 > right or y1 < top or y0 > bottom:
            continue
        if max(x1 - x0, y1 - y0) > _LARGEST_MASK and font.outline(number):
            box = _pixels_touched(glyph, window)
            mask, column, row = _filled(font, number, size, x, y, box, stroke), box[0] - left, box[1] - top
        else:
            column, shift = divmod(round(x * _SUBPIXELS), _SUBPIXELS)
            key = (font, number, rounded, shift / _SUBPIXELS, stroke)
            mask, across, down = _masks.get(key) or _masks.fetch(key, functools.partial(_rasterize, *key))
            column, row = column + across - left, round(y) + down - top
        if row < 0 or column < 0:
            mask, row, column = mask[max(-row, 0) :, max(-column, 0) :], max(row, 0), max(column, 0)
        part = canvas[row : row + mask.shape[0], column : column + mask.shape[1]]
        part += mask if part.shape == mask.shape else mask[: part.shape[0], : part.shape[1]]
    return np.minimum(canvas, 255).astype(np.uint8)


def draw_color_glyph(pixels: Bytes, window: Box, glyph: PlacedGlyph, picture: Bytes) -> None:
    """Stretches the glyph's RGBA `picture` over the RGBA `pixels` of `window`."""
    left, top, right, bottom = _pixels_touched(glyph, window)
    if left >= right or top >= bottom or glyph.left >= glyph.right or glyph.top >= glyph.bottom:
        return
    rows = _weights(top, bottom, glyph.top, glyph.bottom, picture.shape[0])
    columns = _weights(left, right, glyph.left, glyph.right, picture.shape[1])
    part = pixels[top - window[1] : bottom - window[1], left - window[0] : right - window[0]]
    over = rows @ _premultiplied(picture) @ columns.T
    over += _premultiplied(part) * (1 - over[3] / 255)
    over[:3] *= 255 / over[3].clip(1e-6)
    np.copyto(
        part, np.rint(over.clip(0, 255)).astype(np.uint8).transpose(1, 2, 0), where=over[3, ..., None] >= 0.5
    )


def _premultiplied(pixels: Bytes) -> Doubles:
    """(4, height, width)"""
    planes = pixels.transpose(2, 0, 1).astype(np.float64, order="C")
    planes[:3] *= planes[3] / 255
    return planes


def _weights(first: int, stop: int, low: float, high: float, count: int) -> Doubles:
    """Each pixel's share of `count` texels from `low` to `high`: a box filter, which is linear when it magnifies."""
    scale = count / (high - low)
    centres, reach = (np.arange(first, stop)[:, None] + 0.5 - low) * scale, max(scale, 1) / 2
    texels = np.arange(count)
    overlap: Doubles = np.minimum(centres + reach, texels + 1) - np.maximum(centres - reach, texels)
    return np.maximum(overlap, 0.0) / float(2 * reach)


def _pixels_touched(glyph: PlacedGlyph, window: Box) -> Box:
    return (
        max(math.floor(glyph.left), window[0]),
        max(math.floor(glyph.top), window[1]),
        min(math.ceil(glyph.right), window[2]),
        min(math.ceil(glyph.bottom), window[3]),
    )


def _grown(glyph: PlacedGlyph, by: float) -> PlacedGlyph:
    return glyph._replace(
        left=glyph.left - by, top=glyph.top - by, right=glyph.right + by, bottom=glyph.bottom + by
    )


def _rasterize(font: Font, number: int, size: float, shift: float, stroke: float) -> Mask:
    if mask := font.mask(number, size, shift, stroke):
        return mask
    left, top, right, bottom = (math.floor(edge * size) for edge in font.edges(number) or (0, 0, 0, 0))
    reach = math.ceil(stroke * size)
    box = (left - reach, top - reach, right + 2 + reach, bottom + 1 + reach)
    return Mask(_filled(font, number, size, shift, 0, box, stroke), *box[:2])


def _filled(font: Font, number: int, size: float, x: float, y: float, box: Box, stroke: float) -> Bytes:
    """The coverage in `box` of an outline that starts at (x, y)."""
    width, height = box[2] - box[0], box[3] - box[1]
    # With this many pieces, a curve as large as an em is within about a tenth of a pixel.
    t = np.linspace(0, 1, min(math.ceil(2 * math.sqrt(size)) + 2, 1000))[1:, None]
    loops: list[Doubles] = []
    for contour in font.outline(number):
        pieces = [np.array(contour[0])]
        for segment in contour[1:]:
            degree, controls = len(segment), np.array([pieces[-1][-1], *segment])
            bernstein = [math.comb(degree, k) * t**k * (1 - t) ** (degree - k) for k in range(degree + 1)]
            pieces.append(controls[1:] if degree == 1 else np.hstack(bernstein) @ controls)
        points = np.concatenate(pieces) * size + (x - box[0], y - box[1])
        loops += (
            line_outline(np.vstack([points, points[:1]]), 2 * stroke * size) if stroke else [points[None]]
        )
    return fill(loops, width, height) if loops and width > 0 and height > 0 else np.zeros((0, 0), np.uint8)
