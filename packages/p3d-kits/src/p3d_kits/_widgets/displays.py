"""The controls that only show something: `Label` and `Bar`."""

from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal

import p3d
from p3d_core.checks import describe, finite, flag
from p3d_kits._values import levels
from p3d_kits._widgets.control import Control, Look
from p3d_kits._widgets.style import Theme

_SIDES = {"left": -0.5, "center": 0, "right": 0.5}
_TITLE_SIZE = 1.5


@dataclass(frozen=True, slots=True)
class Label(Control):
    """Text, which wraps to the panel's width. Its value is its text.

    >>> hint = Label("Collect every coin.", align="left")
    """

    text: str
    _: KW_ONLY
    key: Hashable = None
    align: Literal["left", "center", "right"] = "center"
    title: bool | None = None
    """Whether it is large. By default it is so if it is short, and stands at the top of a panel's controls."""
    _takes_input: ClassVar[bool] = False
    _value_field: ClassVar[str] = "text"

    def __post_init__(self) -> None:
        Control.__post_init__(self)
        if self.align not in tuple(_SIDES):
            raise ValueError(f"Label: align must be 'left', 'center' or 'right', got {describe(self.align)}")
        if self.title is not None:
            self._set(title=flag("Label", "title", self.title))

    def _size(self, theme: Theme) -> float:
        return theme.size * (_TITLE_SIZE if self.title else 1)

    def _natural_width(self, theme: Theme) -> float:
        return theme.width_of(self.text, self._size(theme))

    def _height(self, theme: Theme, width: float) -> float:
        return theme.height_of(self.text or " ", width, self._size(theme)) + theme.ems(0.3)

    def _shapes(self, look: Look) -> list[p3d.Shape2d]:
        words = _readable(look, self.text, self.align, self._size(look.theme))
        return [words.move_x(_SIDES[self.align] * look.width)]


@dataclass(frozen=True, slots=True)
class Bar(Control):
    """A gauge for health or progress, with any `text` above it. Its value is `fraction`, cut to 0..1.

    >>> health = Bar(0.8, "Health", color="crimson")
    """

    fraction: float
    text: str = ""
    _: KW_ONLY
    key: Hashable = None
    color: Any = None
    """By default the style's accent."""
    _takes_input: ClassVar[bool] = False
    _value_field: ClassVar[str] = "fraction"

    def __post_init__(self) -> None:
        self._set(fraction=min(max(finite("Bar", "fraction", self.fraction), 0.0), 1.0))
        self._set(color=None if self.color is None else levels("Bar", self.color))
        Control.__post_init__(self)

    def _natural_width(self, theme: Theme) -> float:
        return max(theme.width_of(self.text), theme.ems(4))

    def _height(self, theme: Theme, width: float) -> float:
        return theme.height_of(self.text, width) + theme.ems(1.1)

    def _shapes(self, look: Look) -> list[p3d.Shape2d]:
        theme, width, thickness = look.theme, look.width, look.theme.ems(0.7)
        above, filled = theme.height_of(self.text, width), round(self.fraction * width)
        ground = p3d.rectangle(theme.shade(0.2), width, thickness, corner=theme.corner)
        level = p3d.rectangle(self.color or theme.accent, filled, thickness, corner=theme.corner)
        words = _readable(look, self.text, "left", theme.size).move(-width / 2, theme.ems(1.1) / 2)
        return [words, ground.move_y(-above / 2), level.move((filled - width) / 2, -above / 2)]


def _readable(look: Look, text: str, align: Literal["left", "center", "right"], size: float) -> p3d.Shape2d:
    """Text with no control under it gets an outline where the panel has no background."""
    theme = look.theme
    outline = theme.base if theme.style.background is None else None
    return theme.words(theme.text, text, align, look.width, size, outline)
