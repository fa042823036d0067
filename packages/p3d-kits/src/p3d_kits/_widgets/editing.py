"""Editing one line of text. A place in it is an index, always between two grapheme clusters."""

import re
import string
import unicodedata
from typing import NamedTuple

from p3d_core.graphemes import boundaries

_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+")
_LETTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits + " "
_DIRECTIONS = {"left": -1, "backspace": -1, "home": -1, "right": 1, "delete": 1, "end": 1}
EDITING_KEYS = frozenset(_DIRECTIONS)


class Caret(NamedTuple):
    at: int = 0
    anchor: int = 0
    """The other end of the selection."""
    first: int = 0
    """Where the part that is shown starts."""
    composing: str = ""
    copied: str = ""
    """What was last copied or cut."""

    @property
    def selection(self) -> slice:
        return slice(min(self.at, self.anchor), max(self.at, self.anchor))

    def moved(self, to: int, selecting: bool = False) -> "Caret":
        return self._replace(at=to, anchor=self.anchor if selecting else to)


def one_line(text: str) -> str:
    return _BREAKS.sub(" ", text)


def runs_leftwards(text: str) -> bool:
    """Whether its first letter is of a right-to-left script."""
    kinds = map(unicodedata.bidirectional, text)
    return next((kind != "L" for kind in kinds if kind in ("L", "R", "AL")), False)


def typed(text: str, caret: Caret, new: str, max_length: int) -> tuple[str, Caret]:
    """`new` replaces the selection, as far as there is room for it."""
    before, after = text[: caret.selection.start], text[caret.selection.stop :]
    new, room = one_line(new), max_length - len(before) - len(after)
    new = new[: max([cut for cut in boundaries(new[: room + 1]) if cut <= room], default=0)]
    text = before + new + after
    at = next(cut for cut in boundaries(text) if cut >= len(before + new))
    return text, caret._replace(at=at, anchor=at, composing="")


def keyed(text: str, caret: Caret, key: str, modifiers: set[str]) -> tuple[str, Caret]:
    """After one of `EDITING_KEYS`. Ctrl or Alt goes by words, Meta to the ends, and Shift selects."""
    direction = -_DIRECTIONS[key] if key in ("left", "right") and runs_leftwards(text) else _DIRECTIONS[key]
    selected, deletes = caret.at != caret.anchor, key in ("backspace", "delete")
    if key in ("home", "end") or "meta" in modifiers:
        to = 0 if direction < 0 else len(text)
    elif modifiers & {"ctrl", "alt"}:
        to = _past_word(text, caret.at, direction)
    elif selected and "shift" not in modifiers:
        to = caret.selection.start if direction < 0 else caret.selection.stop
    else:
        to = next(iter(_places_from(text, caret.at, direction)), caret.at)
    if deletes:
        return typed(text, caret if selected else caret.moved(to, True), "", len(text))
    return text, caret.moved(to, "shift" in modifiers)


def word_around(text: str, caret: Caret) -> Caret:
    """Selects what lies between the spaces on either side."""
    return caret._replace(anchor=text.rfind(" ", 0, caret.at) + 1, at=f"{text} ".index(" ", caret.at))


def spelled(text: str, caret: Caret, key: str, max_length: int) -> tuple[str, Caret]:
    """As in an arcade: Up and Down turn the last letter, Right adds one, and Left takes it away."""
    caret = caret.moved(len(text))
    if key == "left":
        return keyed(text, caret, "backspace", set())
    if key == "right" or not text:
        return typed(text, caret, "a" if text[-1:].strip() else "A", max_length)
    letter = _LETTERS[(_LETTERS.find(text[-1]) + (1 if key == "up" else -1)) % len(_LETTERS)]
    return typed(text, caret.moved(boundaries(text)[-2], True), letter, max_length)


def _places_from(text: str, at: int, direction: int) -> list[int]:
    """The nearest comes first."""
    return [cut for cut in boundaries(text)[::direction] if (cut - at) * direction > 0]


def _past_word(text: str, at: int, direction: int) -> int:
    in_word = False
    for cut in _places_from(text, at, direction):
        is_letter = text[min(at, cut)].isalnum()
        if in_word and not is_letter:
            break
        at, in_word = cut, is_letter
    return at
