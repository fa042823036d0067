"""Where a frame takes typing, and what a desktop window does about it."""

import re
import string
from collections.abc import Callable, Sequence
from typing import NamedTuple

from p3d_core._app.events import Event, KeyDown, KeyUp, Text
from p3d_core._frame.frame import Frame
from p3d_core._scene2d.extents import extent
from p3d_core._scene2d.forms import Typing
from p3d_core._scene2d.shape2d import Group2d, leaves

_LONGEST_PASTE = 10_000
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


class TypingArea(NamedTuple):
    """A `p3d.typing_area`, in logical pixels from the window's top left."""

    x: float
    y: float
    width: float
    height: float
    active: bool
    """Whether typing goes there now."""
    selected: str
    """What copying puts on the clipboard."""
    copied: str = ""
    """If this changes after a copy or cut, it is what was really selected, and goes on the clipboard too."""


def typing_areas(frame: Frame) -> tuple[TypingArea, ...]:
    """The part of each area that is inside its view. An active one that is out of sight is kept, with no size."""
    areas = []
    for view in frame.views:
        if not Group2d(view.hud).takes_typing:
            continue
        x, y, screen = view.rect.x / frame.scale, view.rect.y / frame.scale, view.screen
        for leaf in leaves(*view.hud):
            if isinstance(leaf.form, Typing) and (box := extent(leaf)):
                left, right = (min(max(edge - screen.left, 0), screen.width) for edge in box[::2])
                bottom, top = (min(max(screen.top - edge, 0), screen.height) for edge in box[1::2])
                place = x + left, y + top, right - left, bottom - top
                areas.append(TypingArea(*place, leaf.form.active, leaf.form.selected, leaf.form.copied))
    return tuple(areas)


class TypingTracker:
    """Copies and pastes for a window, while a typing area is active. At other times the clipboard is not read.

    >>> tracker = TypingTracker(lambda: "Ada", print)
    >>> tracker.follow([TypingArea(0, 0, 200, 30, True, "")])
    >>> tracker.press("v", "v", command=True, shift=False)[-1]
    Text(text='Ada')
    """

    def __init__(self, read_clipboard: Callable[[], str], write_clipboard: Callable[[str], None]) -> None:
        self._read, self._write = read_clipboard, write_clipboard
        self.active: TypingArea | None = None
        self._copying = False

    def follow(self, areas: Sequence[TypingArea]) -> None:
        """Take what `expect_typing` was given."""
        before = self.active.copied if self.active else ""
        self.active = next((area for area in reversed(areas) if area.active), None)
        # Only after the player's own shortcut, so that a replay leaves the clipboard alone.
        if self._copying and self.active and self.active.copied not in ("", before):
            self._copying = False
            self._write(self.active.copied)

    def press(self, key: str, letter: str, *, command: bool, shift: bool) -> list[Event]:
        """The events of a key that goes down, and has `letter` on it. `command` is Ctrl without Alt, or Meta.

        Shortcuts go by the letter and not by the place, so there the game gets a tap of that letter.
        """
        if self.active is None:
            return [KeyDown(key)]
        if key == "insert" and shift:
            return [KeyDown(key), *self._pasted()]
        # A layout with no Latin letters has its shortcuts where a US keyboard has them.
        letter = letter if len(letter) == 1 and letter.isascii() else key
        if not (command and len(letter) == 1 and letter in string.ascii_lowercase):
            return [KeyDown(key)]
        self._copying |= letter in "cx"
        if letter in "cx" and self.active.selected:
            self._write(self.active.selected)
        return [KeyDown(letter), KeyUp(letter), *(self._pasted() if letter == "v" else ())]

    def _pasted(self) -> list[Event]:
        text = _CONTROLS.sub(" ", self._read()[:_LONGEST_PASTE].strip("\r\n"))
        return [Text(text)] if text else []
