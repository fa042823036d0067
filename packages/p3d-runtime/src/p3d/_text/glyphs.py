"""Laying out and rasterizing text. Glyphs are placed from their unhinted sizes, so a text is as wide at every scale."""

import functools
import math
import re
import unicodedata
import warnings
from typing import NamedTuple, TypeAlias

import numpy as np
from PIL import Image, ImageDraw

from p3d._system import file_tracking
from p3d._system.cache import SharedCache
from p3d._system.inputs import protect
from p3d._text.layout import EM, baselines, load_font
from p3d_core._errors import P3dWarning
from p3d_core._geometry.arrays import Bytes
from p3d_core._scene2d.forms import Words

# Left, top, right and bottom, in whole pixels with Y down.
Box: TypeAlias = tuple[int, int, int, int]

_ALIGN = {"left": 0.0, "center": 0.5, "right": 1.0}
# Soft hyphens, joiners, marks of direction, variation selectors and the byte order mark.
_INVISIBLE = re.compile(r"[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
# Unicode's combining classes of accents that stand free of their letter, and the room left under them, in ems.
_ABOVE, _BELOW, _ACCENT_GAP = 230, 220, 0.06


class Glyph(NamedTuple):
    """A character, the start of its baseline, and the edges of its ink, in pixels with Y down."""

    char: str
    x: float
    y: float
    left: float
    top: float
    right: float
    bottom: float


class _GlyphMask(NamedTuple):
    mask: Bytes
    left: int
    top: int


_masks: SharedCache[_GlyphMask] = SharedCache(4_000_000, lambda image: image.mask.nbytes + 500)
_reported: set[tuple[str | None, str]] = set()
_stamps: dict[str, file_tracking.Stamp] = {}


def lay_out(words: Words, size: float) -> list[Glyph]:
    """The glyphs that have ink, about the text's position, for a font `size` pixels high."""
    if words.font is not None:
        _forget_if_changed(words.font)
    glyphs: list[Glyph] = []
    lines = [_INVISIBLE.sub("", line) for line in words.lines]
    _report_missing(words.font, "".join(lines))
    for line, y in zip(lines, baselines(words.font, len(lines), size), strict=True):
        metrics = [_metrics(words.font, line[i : i + 2]) for i in range(len(line))]
        x = -_ALIGN[words.align] * size * sum([each[0] for each in metrics])
        letter: list[Glyph] = []
        for char, (advance, left, top, right, bottom) in zip(line, metrics, strict=True):
            if top < bottom and not char.isspace():
                glyph = Glyph(
                    char, x, y, x + left * size, y + top * size, x + right * size, y + bottom * size
                )
                is_accent = unicodedata.combining(char) in (_ABOVE, _BELOW)
                if letter and is_accent and _has_glyph(words.font, char):
                    glyph = _accent(words.font, char, letter, size)
                    letter.append(glyph)
                else:
                    letter = [glyph]
                glyphs.append(glyph)
            else:
                letter = []
            x += advance * size
    return glyphs


def _forget_if_changed(font: str) -> None:
    """Glyphs are kept by the font's path, so they are dropped when another file is there."""
    stamp = file_tracking.stamp(font)
    if stamp is None or stamp == _stamps.get(font):
        return
    protect(font)
    if font in _stamps:
        _masks.clear()
        for cached in load_font, _metrics, _tight_box, _has_glyph:
            cached.cache_clear()
    _stamps[font] = stamp


def _accent(font: str | None, char: str, letter: list[Glyph], size: float) -> Glyph:
    """An accent, centred on a letter and clear of it and of its other accents. Basic layout does neither."""
    left, top, right, bottom = (edge * size for edge in _tight_box(font, char))
    base, gap = letter[0], _ACCENT_GAP * size
    x = (base.left + base.right - left - right) / 2
    if unicodedata.combining(char) == _ABOVE:
        y = min(base.y, min([each.top for each in letter]) - gap - bottom)
    else:
        y = max(base.y, max([each.bottom for each in letter]) + gap - top)
    return Glyph(char, x, y, x + left, y + top, x + right, y + bottom)


def _report_missing(font: str | None, text: str) -> None:
    missing = [
        char
        for char in dict.fromkeys(text)
        if not _has_glyph(font, char) and not char.isspace() and (font, char) not in _reported
    ]
    if missing:
        _reported.update((font, char) for char in missing)
        names = ", ".join(f"{char!r} (U+{ord(char):04X})" for char in missing[:5])
        more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
        warnings.warn(
            f"the {f'font {font}' if font else 'built-in font'} has no glyph for {names}{more}: "
            'choose a font that has, as in p3d.words(color, text, font="my_font.ttf")',
            P3dWarning,
            stacklevel=2,
        )


def text_coverage(font: str | None, size: float, glyphs: list[Glyph], window: Box) -> Bytes:
    """uint8 (height, width) for the part of a laid out text that is in `window`."""
    left, top, right, bottom = window
    # Small text is supersampled, which gives its glyphs subpixel positions.
    samples = 4 if size <= 48 else 2 if size <= 160 else 1
    drawn = max(round(min(size * samples, EM) * 4) / 4, 1)
    canvas = np.zeros(((bottom - top) * samples, (right - left) * samples), np.uint8)
    for glyph in glyphs:
        if glyph.right < left or glyph.left > right or glyph.bottom < top or glyph.top > bottom:
            continue
        image = _masks.fetch(
            (font, drawn, glyph.char), functools.partial(_rasterize, font, drawn, glyph.char)
        )
        x, y = (glyph.x - left) * samples, (glyph.y - top) * samples
        if size > EM:
            _blit_magnified(canvas, image, x, y, size / EM)
        else:
            _blit(canvas, image.mask, round(x) + image.left, round(y) + image.top)
    return np.asarray(Image.fromarray(canvas).reduce(samples)) if samples > 1 else canvas


def _blit(canvas: Bytes, mask: Bytes, x: int, y: int) -> None:
    mask = mask[max(-y, 0) :, max(-x, 0) :]
    part = canvas[max(y, 0) :, max(x, 0) :][: mask.shape[0], : mask.shape[1]]
    np.maximum(part, mask[: part.shape[0], : part.shape[1]], out=part)


def _blit_magnified(canvas: Bytes, image: _GlyphMask, x: float, y: float, zoom: float) -> None:
    """Stretch a glyph, then steepen its blurred edge until that is one pixel wide again."""
    x, y = x + image.left * zoom, y + image.top * zoom
    left, top = max(math.floor(x), 0), max(math.floor(y), 0)
    width = math.ceil(min(x + image.mask.shape[1] * zoom, canvas.shape[1])) - left
    height = math.ceil(min(y + image.mask.shape[0] * zoom, canvas.shape[0])) - top
    if width > 0 and height > 0:
        inverse = (1 / zoom, 0, (left - x) / zoom, 0, 1 / zoom, (top - y) / zoom)
        source = Image.fromarray(image.mask)
        soft = source.transform((width, height), Image.Transform.AFFINE, inverse, Image.Resampling.BILINEAR)
        steep = ((np.arange(256) - 127.5) * min(zoom, 255) + 128).clip(0, 255).astype(np.uint8)
        _blit(canvas, steep[np.asarray(soft)], left, top)


def _rasterize(path: str | None, size: float, char: str) -> _GlyphMask:
    font = load_font(path, size)
    left, top, right, bottom = (int(edge) for edge in font.getbbox(char, anchor="ls"))
    mask = Image.new("L", (right - left + 2, bottom - top + 2))
    ImageDraw.Draw(mask).text((1 - left, 1 - top), char, 255, font, anchor="ls")
    return _GlyphMask(np.asarray(mask), left - 1, top - 1)


@functools.lru_cache(8192)
def _metrics(path: str | None, text: str) -> tuple[float, ...]:
    """In ems: how far the first character advances before the second, if any, then the edges of its ink."""
    font = load_font(path, EM)
    advance = font.getlength(text) - font.getlength(text[1:])
    if len(text) > 1:
        return (advance / EM, *_metrics(path, text[0])[1:])
    return tuple([value / EM for value in (advance, *font.getbbox(text, anchor="ls"))])


@functools.lru_cache(1024)
def _tight_box(path: str | None, char: str) -> tuple[float, ...]:
    """In ems, the edges of the ink alone: those of `_metrics` also take in the start of the baseline."""
    image = _rasterize(path, 256, char)
    left, top, right, bottom = Image.fromarray(image.mask).getbbox() or (0, 0, 0, 0)
    return tuple(
        [edge / 256 for edge in (left + image.left, top + image.top, right + image.left, bottom + image.top)]
    )


@functools.lru_cache(8192)
def _has_glyph(path: str | None, char: str) -> bool:
    """Pillow can't be asked, so compare with the font's .notdef glyph, which U+FFFF always gets."""
    return _metrics(path, char) != _metrics(path, "\uffff") or not np.array_equal(
        _rasterize(path, 64, char).mask, _rasterize(path, 64, "\uffff").mask
    )
