"""Splitting a line into runs that can be shaped: each has one font, one script and one direction."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from p3d._text.bidi import embedding_levels, visual_order
from p3d._text.font import Font
from p3d._text.font_files import BUNDLED, bundled_font, load_font
from p3d._text.system_fonts import system_font
from p3d_core.graphemes import INVISIBLE, boundaries

_AS_TEXT = "\ufe0e"
# The selector of emoji style, the keycap, and the blocks of emoji.
_EMOJI = re.compile("[\ufe0f\u20e3\U0001f000-\U0001faff]")


class Run(NamedTuple):
    font: Font
    start: int
    end: int
    level: int
    """Odd for right to left."""


def runs(line: str, font: Font) -> list[Run]:
    """From left to right. Other fonts stand in where `font` lacks a character."""
    if line.isascii() and all(map(font.has, line)):
        return [Run(font, 0, len(line), 0)] if line else []
    levels = embedding_levels(line)
    found: list[Run] = []
    fonts: dict[str, Font] = {}
    script = None
    for start, end in pairwise(boundaries(line)):
        cluster, level = line[start:end], levels[start]
        if cluster not in fonts:
            fonts[cluster] = _font_for(cluster, font)
        chosen, own = fonts[cluster], font.script(cluster[0])
        same_script = own is None or script in (None, own)
        if found and found[-1].font is chosen and found[-1].level == level and same_script:
            found[-1], script = Run(chosen, found[-1].start, end, level), own or script
        else:
            found.append(Run(chosen, start, end, level))
            script = own
    return [found[i] for i in visual_order([run.level for run in found])]


def fallback_paths(lines: tuple[str, ...], font: str | None) -> list[str]:
    """The files that stand in for `font` in these lines, apart from the built-in font."""
    own = load_font(font)
    used = dict.fromkeys([run.font for line in lines for run in runs(line, own)])
    return [each.path for each in used if each not in (own, bundled_font())]


def visible(text: str) -> str:
    """The characters that need a glyph. A space of any width is made from the plain one."""
    return "".join([char for char in INVISIBLE.sub("", text) if unicodedata.category(char) != "Zs"])


def _font_for(cluster: str, own: Font) -> Font:
    chars = visible(cluster)
    if not chars:
        return own if own.has(" ") else bundled_font()
    # The signs that are emoji with no selector are those that Unicode calls wide.
    wide = unicodedata.category(chars[0]) == "So" and unicodedata.east_asian_width(chars[0]) == "W"
    emoji = _AS_TEXT not in cluster and bool(wide or _EMOJI.search(cluster))
    # If no font has a letter together with its marks, the letter is what matters.
    for wanted in dict.fromkeys([chars, chars[0]]):
        for font in _fallbacks(wanted, own, emoji):
            if font is not None and all(map(font.has, wanted)):
                return font
    return own


def _fallbacks(chars: str, own: Font, emoji: bool) -> Iterator[Font | None]:
    if own is not bundled_font():
        yield own
    if emoji:
        yield system_font(chars, emoji=True)
    yield bundled_font()
    # The letters of other scripts are not among the signs, whose fonts then need not be loaded.
    if unicodedata.category(chars[0]) != "Lo":
        yield from map(bundled_font, BUNDLED)
    yield system_font(chars)
