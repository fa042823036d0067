"""Where each glyph of a text stands. Nothing is hinted, so a text is as wide at every scale."""

import contextlib
import functools
import warnings
from collections.abc import Callable
from typing import NamedTuple

from p3d._text.font import Edges, Font
from p3d._text.font_files import load_font
from p3d._text.itemize import runs, visible
from p3d_core._errors import AssetError, P3dWarning
from p3d_core._scene2d.forms import ALIGN, LINE_SPACING, Align

_reported: set[tuple[str, str]] = set()


class PlacedGlyph(NamedTuple):
    """A glyph, the start of its baseline, and the edges of its ink, in pixels with Y down."""

    font: Font
    number: int
    x: float
    y: float
    left: float
    top: float
    right: float
    bottom: float


def baselines(font: Font, count: int, size: float) -> tuple[float, ...]:
    """The Y of each of `count` lines, as a block that is centred on 0."""
    first = font.middle - LINE_SPACING * (count - 1) / 2
    # A baseline on the edge of a pixel is crisp.
    return tuple([((first + LINE_SPACING * row) * size + 0.5) // 1 for row in range(count)])


def lay_out(
    font: Font, lines: tuple[str, ...], ys: tuple[float, ...], size: float, align: Align
) -> tuple[list[PlacedGlyph], list[float]]:
    """The glyphs that have ink, about the text's position, and the width of each line."""
    glyphs, widths, missing = [], [], ""
    for line, baseline in zip(lines, ys, strict=True):
        inked: list[tuple[Font, int, float, float, Edges]] = []
        codes, pen = list(map(ord, line)), 0.0
        for face, start, end, level in runs(line, font):
            lacking = False
            for number, advance, x, y in face.shape(codes, start, end, level % 2 == 1):
                if edges := face.edges(number):
                    inked.append((face, number, pen + x, y, edges))
                pen += advance
                lacking = lacking or not number
            if lacking:
                missing += "".join([char for char in visible(line[start:end]) if not face.has(char)])
        shift = ALIGN[align] * pen
        widths.append(pen * size)
        for face, number, x, y, (left, top, right, bottom) in inked:
            x, y = (x - shift) * size, baseline + y * size
            glyphs.append(
                PlacedGlyph(
                    face, number, x, y, x + left * size, y + top * size, x + right * size, y + bottom * size
                )
            )
    if missing:
        _report(font.path, missing)
    return glyphs, widths


def text_measure(path: str | None) -> Callable[[str], float]:
    """A line's width in ems. The built-in font stands in for a broken one, which drawing the text reports."""
    with contextlib.suppress(AssetError):
        return _measure_of(load_font(path))
    return _measure_of(load_font(None))


@functools.lru_cache(16)
def _measure_of(font: Font) -> Callable[[str], float]:
    @functools.lru_cache(2048)
    def width(line: str) -> float:
        codes = list(map(ord, line))
        shaped = [
            face.shape(codes, start, end, level % 2 == 1) for face, start, end, level in runs(line, font)
        ]
        return sum([advance for glyphs in shaped for _, advance, _, _ in glyphs])

    return width


def _report(font: str, chars: str) -> None:
    missing = [char for char in dict.fromkeys(chars) if (font, char) not in _reported]
    if missing:
        _reported.update((font, char) for char in missing)
        names = ", ".join(f"{char!r} (U+{ord(char):04X})" for char in missing[:5])
        more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
        warnings.warn(
            f"no font has a glyph for {names}{more}: install a font that has, "
            'or name one, as in p3d.words(color, text, font="my_font.ttf")',
            P3dWarning,
            stacklevel=2,
        )
