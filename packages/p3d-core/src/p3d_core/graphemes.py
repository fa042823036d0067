"""Grapheme clusters: what a reader takes for one character, and so a font, a caret or a line break keeps whole."""

import re
import unicodedata

# Unicode's default ignorable characters: soft hyphens, joiners, marks of direction, variation selectors and tags.
INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u180b-\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff\U000e0000-\U000e0fff]"
)
_JOINER = "\u200d"
_SKIN_TONES = "\U0001f3fb\U0001f3fc\U0001f3fd\U0001f3fe\U0001f3ff"
_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")


def boundaries(line: str) -> list[int]:
    """Where each cluster starts, and then the line's end. One is a letter with its marks, or a sequence of emoji."""
    if line.isascii():
        return list(range(len(line) + 1))
    found = [0]
    for i, char in enumerate(line[1:], 1):
        category = unicodedata.category(char)
        joined = line[i - 1] == _JOINER and category in ("So", "Sm", "Cn")
        marks = category[0] == "M" or char in _SKIN_TONES or INVISIBLE.match(char)
        if not (marks or joined or _FLAG.fullmatch(line, found[-1], i + 1)):
            found.append(i)
    return [*found, len(line)]
