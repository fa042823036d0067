"""The controls that are clicked: `Button`, `Toggle`, `Choice` and `KeyChoice`."""

from collections.abc import Hashable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, Self

import p3d
from p3d_core.checks import describe, flag, suggestion
from p3d_kits._widgets.control import (
    Control,
    Look,
    Slot,
    accent,
    caption,
    elided,
    ink,
    slot,
    slot_width,
    tile,
)
from p3d_kits._widgets.style import Theme, mix

_PROMPT = "Press a key"


@dataclass(frozen=True, slots=True)
class Button(Control):
    """Something to click. In that step its key, by default its text, is in `panel.clicked`, and its value is true.

    >>> resume = Button("Continue", enabled=False)
    """

    text: str
    _: KW_ONLY
    key: Hashable = None
    enabled: bool = True
    _value_field: ClassVar[str] = "text"

    def _natural_width(self, theme: Theme) -> float:
        return theme.width_of(self.text) + 2 * theme.inset

    def _height(self, theme: Theme, width: float) -> float:
        return theme.row + max(theme.height_of(self.text, width - 2 * theme.inset) - theme.line, 0)

    def _shapes(self, look: Look) -> list[p3d.Shape2d]:
        theme, ground, color = look.theme, None, ink(self, look.theme)
        if look.focused:
            towards, share = (p3d.black, 0.25) if look.pressed else (p3d.white, 0.12 * look.hovered)
            ground, color = mix(theme.accent, towards, share), theme.on_accent
        words = theme.words(color, self.text, width=look.width - 2 * theme.inset)
        return [*tile(look, ground), words.move_y(-look.pressed)]


@dataclass(frozen=True, slots=True)
class Toggle(Control):
    """A switch, whose value is true or false.

    >>> music = Toggle("Music", value=True)
    """

    text: str
    value: bool = False
    _: KW_ONLY
    key: Hashable = None
    enabled: bool = True

    def __post_init__(self) -> None:
        Control.__post_init__(self)
        self._set(value=flag("Toggle", "value", self.value))

    def _nudged(self, direction: int, fine: bool) -> Self:
        return self._with(direction > 0)

    def _clicked(self, look: Look, x: float | None) -> Self:
        return self._with(not self.value)

    @staticmethod
    def _beside_text(theme: Theme) -> float:
        return theme.ems(2.4) + theme.gap + 2 * theme.inset

    def _natural_width(self, theme: Theme) -> float:
        return theme.width_of(self.text) + self._beside_text(theme)

    def _height(self, theme: Theme, width: float) -> float:
        return theme.row + max(theme.height_of(self.text, width - self._beside_text(theme)) - theme.line, 0)

    def _shapes(self, look: Look) -> list[p3d.Shape2d]:
        theme, w, h = look.theme, look.theme.ems(2.4), look.theme.ems(1.35)
        color = accent(self, theme) if self.value else theme.shade(0.34)
        knob = p3d.circle(p3d.white if self.enabled else theme.shade(0.5), h * 0.375)
        switch = [p3d.rectangle(color, w, h, corner=h), knob.move_x((w - h) / (2 if self.value else -2))]
        return [
            *tile(look),
            caption(self, look, look.width - self._beside_text(theme)),
            p3d.group(switch).move_x((look.width - w) / 2 - theme.inset),
        ]


@dataclass(frozen=True, slots=True)
class Choice(Control):
    """One of some `options`, shown by `str`, or functions by name. Its value is that option, and at first the first.

    >>> Choice("Players", [1, 2, 3, 4], value=2).value
    2
    """

    text: str
    options: Iterable[Any]
    value: Any = None
    _: KW_ONLY
    key: Hashable = None
    enabled: bool = True
    _names: tuple[str, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        Control.__post_init__(self)
        if isinstance(self.options, str | set | frozenset) or not isinstance(self.options, Iterable):
            raise TypeError(
                f"Choice: options must be a list, such as ['easy', 'hard'], got {describe(self.options)}"
            )
        options = tuple(self.options)
        try:
            distinct = len(set(options))
        except TypeError:
            raise TypeError("Choice: options must be hashable, such as strings, numbers or tuples") from None
        if not 0 < distinct == len(options):
            raise ValueError(f"Choice: options must be one or more that differ, got {describe(options)}")
        names = tuple([" ".join(str(getattr(option, "__name__", option)).split()) for option in options])
        if self.value not in (None, *options):
            fix = suggestion(str(self.value), names)
            raise ValueError(
                f"Choice: value must be one of {describe(options)}, got {describe(self.value)}{fix}"
            )
        chosen = options.index(self.value) if self.value in options else 0
        self._set(options=options, value=options[chosen], _names=names)

    @property
    def _index(self) -> int:
        return tuple(self.options).index(self.value)

    def _nudged(self, direction: int, fine: bool) -> Self:
        return self._with(tuple(self.options)[(self._index + direction) % len(self._names)])

    def _clicked(self, look: Look, x: float | None) -> Self:
        room = self._slot(look.theme, look.width)
        return self._nudged(
            -1 if x is not None and -room.width / 2 <= x - room.x < -room.width / 6 else 1, False
        )

    def _needed(self, theme: Theme) -> float:
        return max(map(theme.width_of, self._names)) + 2 * theme.ems(1.6)

    def _slot(self, theme: Theme, width: float) -> Slot:
        return slot(theme, self.text, width, self._needed(theme))

    def _natural_width(self, theme: Theme) -> float:
        return slot_width(theme, self.text, self._needed(theme))

    def _height(self, theme: Theme, width: float) -> float:
        return self._slot(theme, width).height

    def _shapes(self, look: Look) -> list[p3d.Shape2d]:
        theme, room = look.theme, self._slot(look.theme, look.width)
        color = theme.ring if look.focused else theme.shade(0.6 if self.enabled else 0.3)
        reach, tip = theme.size / 3, room.width / 2 - theme.ems(0.5)
        arrow = p3d.line(color, [(-reach, reach), (0, 0), (-reach, -reach)], theme.size / 9)
        name = elided(theme, self._names[self._index], room.width - 2 * theme.ems(1.3))
        parts = [arrow.rotate(180).move_x(-tip), theme.words(ink(self, theme), name), arrow.move_x(tip)]
        return [
            *tile(look),
            caption(self, look, room.label_width, room.label_y),
            p3d.group(parts).move(room.x, room.y),
        ]


@dataclass(frozen=True, slots=True)
class KeyChoice(Control):
    """A key for the player to choose. Once clicked, it takes the next that is pressed; Escape keeps the old one.

    Its value is the key's name, as in `keyboard.keys`.

    >>> jump = KeyChoice("Jump", "space")
    """

    text: str
    value: str
    _: KW_ONLY
    key: Hashable = None
    enabled: bool = True

    def __post_init__(self) -> None:
        Control.__post_init__(self)
        try:
            p3d.KeyDown(self.value)
        except (TypeError, ValueError) as error:
            raise type(error)(str(error).replace("KeyDown", "KeyChoice", 1)) from None

    def _natural_width(self, theme: Theme) -> float:
        return slot_width(theme, self.text, theme.ems(7))

    def _height(self, theme: Theme, width: float) -> float:
        return slot(theme, self.text, width, theme.ems(7)).height

    def _shapes(self, look: Look) -> list[p3d.Shape2d]:
        theme, room = look.theme, slot(look.theme, self.text, look.width, look.theme.ems(7))
        name = (self.value.replace("-", " ").strip() or self.value).capitalize()
        name, ground, color = (
            (_PROMPT, theme.accent, theme.on_accent) if look.engaged else (name, theme.well, ink(self, theme))
        )
        cap = p3d.rectangle(ground, room.width, theme.ems(1.8), corner=theme.corner * 0.7)
        parts = p3d.group([cap, theme.words(color, elided(theme, name, room.width))])
        return [*tile(look), caption(self, look, room.label_width, room.label_y), parts.move(room.x, room.y)]
