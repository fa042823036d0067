"""Breaking lines of text to fit a width, greedily."""

import functools
import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise

from p3d_core.graphemes import boundaries

_SPACES, _DASHES, _ZERO_WIDTH_SPACE = " \u3000", "-\u2010\u2013\u2014", "\u200b"
# Unicode's categories of the signs that may not start a line, and of those that may not end one.
_CLOSING, _OPENING = ("Pe", "Pf", "Po", "Lm"), ("Ps", "Pi")
# So that text fits the very width that it was measured at.
_ROUNDING = 1e-9


@functools.lru_cache(256)
def wrapped(lines: tuple[str, ...], width: float, measure: Callable[[str], float]) -> tuple[str, ...]:
    """`width` is in the units of `measure`. A word that is wider than that is broken between its characters."""

    def fits(text: str) -> bool:
        return measure(text.rstrip(_SPACES)) <= width + _ROUNDING

    result = []
    for line in lines:
        filled = ""
        for word in _unbreakable(line):
            if filled.strip(_SPACES) and not fits(filled + word):
                result.append(filled.rstrip(_SPACES))
                filled = ""
            if fits(filled + word):
                filled += word
                continue
            for start, end in pairwise(boundaries(word)):
                if filled and word[start] not in _SPACES and not fits(filled + word[start:end]):
                    result.append(filled.rstrip(_SPACES))
                    filled = ""
                filled += word[start:end]
        result.append(filled.rstrip(_SPACES))
    return tuple(result)


def _unbreakable(line: str) -> Iterator[str]:
    """The pieces between the places where a line may break, each with the spaces that follow it."""
    start = 0
    for last, here in pairwise(boundaries(line)[:-1]):
        before, after = line[last], line[here]
        wide = any(unicodedata.east_asian_width(char) in ("W", "F") for char in (before, after))
        bound = unicodedata.category(after) in _CLOSING or unicodedata.category(before) in _OPENING
        hyphenated = before in _DASHES and last > start and after.isalpha()
        spaced = before in _SPACES or line[here - 1] == _ZERO_WIDTH_SPACE
        if after not in _SPACES and (spaced or hyphenated or (wide and not bound)):
            yield line[start:here]
            start = here
    yield line[start:]
