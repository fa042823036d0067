"""`TextField`, and the part of its text that shows."""

import bisect
from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import p3d
from p3d_core.checks import instance, whole
from p3d_core.graphemes import boundaries
from p3d_kits._widgets.control import Control, Look, Slot, caption, elided, ink, slot, slot_width, tile
from p3d_kits._widgets.editing import Caret, one_line, runs_leftwards
from p3d_kits._widgets.style import Theme, mix

# More clusters than this never fit in a field, so no longer text is measured.
_MOST_SHOWN = 400


class Window(NamedTuple):
    """The part of a text that fits in a field. The HUD clips nothing, so it holds whole clusters."""

    theme: Theme
    text: str
    first: int
    last: int
    room: float

    @staticmethod
    def around(theme: Theme, text: str, first: int, at: int, room: float) -> "Window":
        """It starts as near to `first` as it can, while it is full and has the place `at` in it."""
        cuts = boundaries(text)

        def earliest_start(end: int) -> int:
            starts = cuts[: bisect.bisect_right(cuts, end)][-_MOST_SHOWN:]
            return starts[
                bisect.bisect_left(starts, True, key=lambda cut: theme.width_of(text[cut:end]) <= room)
            ]

        first = max(min(first, at, earliest_start(len(text))), earliest_start(at))
        ends = cuts[bisect.bisect_left(cuts, first) :][:_MOST_SHOWN]
        count = bisect.bisect_right(ends, room, key=lambda cut: theme.width_of(text[ends[0] : cut]))
        return Window(theme, text, ends[0], ends[count - 1], room)

    @property
    def shown(self) -> str:
        return self.text[self.first : self.last]

    @property
    def sign(self) -> int:
        return -1 if runs_leftwards(self.text) else 1

    def x_of(self, place: int) -> float:
        """From the field's middle."""
        before = self.text[self.first : min(max(place, self.first), self.last)]
        return self.sign * (self.theme.width_of(before) - self.room / 2)

    def place_at(self, x: float) -> int:
        """The nearest. Beyond an edge it is the next that is hidden, so that dragging there scrolls."""
        cuts = boundaries(self.text)
        low, high = cuts.index(self.first), cuts.index(self.last)
        if abs(x) > self.room / 2 + self.theme.gap:
            return cuts[max(low - 1, 0)] if x * self.sign < 0 else cuts[min(high + 1, len(cuts) - 1)]
        return min(cuts[low : high + 1], key=lambda cut: abs(self.x_of(cut) - x))


@dataclass(frozen=True, slots=True)
class TextField(Control):
    """One line of text to edit, which is its value. Enter puts its key in `panel.clicked`.

    >>> name = TextField("Name", placeholder="Player 1", max_length=12)
    """

    text: str
    value: str = ""
    _: KW_ONLY
    placeholder: str = ""
    """Shown faintly while it is empty."""
    max_length: int = 1000
    """The most that can be typed, as `len` counts."""
    key: Hashable = None
    enabled: bool = True

    def __post_init__(self) -> None:
        Control.__post_init__(self)
        for name in ("value", "placeholder"):
            self._set(**{name: one_line(instance("TextField", name, getattr(self, name), str, "a string"))})
        self._set(max_length=whole("TextField", "max_length", self.max_length, 1))

    def _slot(self, theme: Theme, width: float) -> Slot:
        return slot(theme, self.text, width, theme.ems(8))

    def _window(self, look: Look, text: str, first: int, at: int) -> Window:
        room = self._slot(look.theme, look.width).width - 2 * look.theme.gap
        return Window.around(look.theme, text, first, at, max(room, 0))

    def _scrolled(self, look: Look, caret: Caret) -> Caret:
        return caret._replace(first=self._window(look, self.value, caret.first, caret.at).first)

    def _place_at(self, look: Look, caret: Caret, x: float) -> int:
        window = self._window(look, self.value, caret.first, caret.at)
        return window.place_at(x - self._slot(look.theme, look.width).x)

    def _natural_width(self, theme: Theme) -> float:
        return slot_width(theme, self.text, theme.ems(8))

    def _height(self, theme: Theme, width: float) -> float:
        return self._slot(theme, width).height

    def _shapes(self, look: Look) -> list[p3d.Shape2d]:
        theme, room = look.theme, self._slot(look.theme, look.width)
        well = p3d.rectangle(theme.well, room.width, theme.ems(1.8), corner=theme.corner * 0.7)
        shapes = [*tile(look), caption(self, look, room.label_width, room.label_y)]
        shapes.append(p3d.group([well, self._contents(look)]).move(room.x, room.y))
        if self.enabled:
            caret = look.caret or Caret()
            texts = {"selected": self.value[caret.selection], "copied": caret.copied}
            shapes.append(p3d.typing_area(look.width, look.height, active=bool(look.caret), **texts))
        return shapes

    def _contents(self, look: Look) -> list[p3d.Shape2d]:
        theme, caret = look.theme, look.caret or Caret()
        text, at, start, end = self.value, caret.at, caret.selection.start, caret.selection.stop
        if caret.composing:
            text, at = text[:start] + caret.composing + text[end:], start + len(caret.composing)
            end = at
        elif look.engaged and text:
            start, end = boundaries(text)[-2:]
        window, shapes = self._window(look, text, caret.first, at), []
        left, right = sorted((window.x_of(start), window.x_of(end)))
        if caret.composing:
            shapes.append(
                p3d.rectangle(theme.ring, right - left, 2).move((left + right) / 2, -0.6 * theme.size)
            )
        elif right > left:
            marked = p3d.rectangle(mix(theme.well, theme.accent, 0.55), right - left, theme.line)
            shapes.append(marked.move_x((left + right) / 2))
        if text:
            words = theme.words(ink(self, theme), window.shown, "left" if window.sign > 0 else "right")
        else:
            words = theme.words(theme.shade(0.5), elided(theme, self.placeholder, window.room), "left")
        shapes.append(words.move_x(window.x_of(0)))
        if look.caret:
            shapes.append(p3d.rectangle(theme.ring, 2, theme.line).move_x(window.x_of(at)))
        return shapes
