"""What a panel asks of each control, and the drawing that they share."""

import bisect
from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import p3d
from p3d_core.checks import describe, flag, instance
from p3d_core.graphemes import boundaries
from p3d_kits._widgets.editing import Caret
from p3d_kits._widgets.style import Theme


class Look(NamedTuple):
    """A control's size and state. It is drawn about (0, 0)."""

    theme: Theme
    width: float
    height: float
    focused: bool = False
    hovered: bool = False
    pressed: bool = False
    engaged: bool = False
    """Whether it waits for a key, or is being spelled with a gamepad."""
    caret: Caret | None = None
    """Of the text field that the keys go to."""


class Control:
    """Any control of a `Panel`, such as a `Button` or a `Label`. It is for annotations, and not to inherit from.

    A `Row` is none, so a panel takes a `list[Control | Row]`.
    """

    __slots__ = ()
    _scene_hint: ClassVar[str] = "put it in a Panel, and draw p3d.hud(panel.shape(computer.screen))"
    _takes_input: ClassVar[bool] = True
    _value_field: ClassVar[str] = "value"

    if TYPE_CHECKING:
        __dataclass_fields__: ClassVar[dict[str, Any]]
        text: str
        key: Hashable
        enabled: bool

    def __post_init__(self) -> None:
        kind = type(self).__name__
        instance(kind, "text", self.text, str, "a string")
        if not isinstance(self.key, Hashable):
            raise TypeError(f"{kind}: key must be a string, or else hashable, got {describe(self.key)}")
        self._set(key=self.text if self.key is None else self.key)
        if self._takes_input:
            self._set(enabled=flag(kind, "enabled", self.enabled))

    def _set(self, **fields: object) -> None:
        for name, value in fields.items():
            object.__setattr__(self, name, value)

    @property
    def _focusable(self) -> bool:
        return self._takes_input and self.enabled

    def _with(self, value: object) -> Self:
        changes: dict[str, Any] = {self._value_field: value}
        return replace(self, **changes)

    def _natural_width(self, theme: Theme) -> float:
        """What it needs, to be shown on one line."""
        raise NotImplementedError

    def _height(self, theme: Theme, width: float) -> float:
        raise NotImplementedError

    def _shapes(self, look: Look) -> list[p3d.Shape2d]:
        raise NotImplementedError

    def _nudged(self, direction: int, fine: bool) -> Self | None:
        """After Left or Right; or `None` if they mean nothing to it."""
        return None

    def _clicked(self, look: Look, x: float | None) -> Self:
        """After a click at `x`, or with `None` after Enter."""
        return self


def tile(look: Look, color: p3d.Color | None = None) -> list[p3d.Shape2d]:
    """A control's ground, which shows hover and press, over the ring of the focus."""
    theme, w, h = look[:3]
    color = color or theme.shade(0.26 if look.pressed else 0.17 if look.hovered else 0.09)
    ring = [p3d.rectangle(theme.ring, w + 4, h + 4, corner=theme.corner and theme.corner + 2)] * look.focused
    return [*ring, p3d.rectangle(color, w, h, corner=theme.corner)]


def ink(control: Control, theme: Theme) -> p3d.Color:
    return theme.text if control.enabled else theme.shade(0.42)


def accent(control: Control, theme: Theme) -> p3d.Color:
    return theme.accent if control.enabled else theme.shade(0.3)


def elided(theme: Theme, text: str, width: float) -> str:
    """Cut short with an ellipsis, if it is too wide."""
    if theme.width_of(text) <= width:
        return text
    cuts = boundaries(text)
    fitting = bisect.bisect_right(cuts, width, key=lambda cut: theme.width_of(text[:cut] + "…"))
    return text[: cuts[max(fitting - 1, 0)]] + "…"


class Slot(NamedTuple):
    """The room for a control's working part: beside its text, or below it where both don't fit."""

    x: float
    y: float
    width: float
    label_width: float
    label_y: float
    height: float
    """Of the whole control."""


def slot(theme: Theme, text: str, width: float, needed: float) -> Slot:
    edge = theme.ems(0.35)
    inner, label = width - theme.inset - edge, theme.width_of(text) + theme.gap
    if text and label + needed <= inner:
        # An equal share, where there is room, lines the controls up.
        own = 2 * (min(max(needed + 2, 0.56 * width), inner - label) // 2)
        return Slot(width / 2 - edge - own / 2, 0, own, inner - own, 0, theme.row)
    above = theme.height_of(text, inner) + edge if text else 0
    return Slot(0, -above / 2, max(width - 2 * edge, 0), inner, (theme.row - edge) / 2, theme.row + above)


def slot_width(theme: Theme, text: str, needed: float) -> float:
    """The least width of a control whose slot is beside its text."""
    return theme.width_of(text) + theme.gap + needed + theme.inset + theme.ems(0.35)


def caption(control: Control, look: Look, width: float, y: float = 0) -> p3d.Shape2d:
    """A control's text, at its left."""
    words = look.theme.words(ink(control, look.theme), control.text, "left", width)
    return words.move(look.theme.inset - look.width / 2, y)
