"""What a player does, as plain values. Windows make them, and `simulate` takes them."""

from dataclasses import dataclass
from typing import TypeAlias

from p3d import _checks
from p3d._app.keys import KEY_NAMES, unknown_key

BUTTONS = ("left", "right", "middle")


def _check_key(function: str, key: object) -> None:
    name = _checks.instance(function, "key", key, str, "the name of a key, such as 'w', '1' or 'space'")
    if name not in KEY_NAMES:
        raise ValueError(f"{function}: {unknown_key(name)}")


def _check_button(function: str, button: object) -> None:
    wanted = "'left', 'right' or 'middle'"
    if _checks.instance(function, "button", button, str, wanted) not in BUTTONS:
        raise ValueError(f"{function}: button must be {wanted}, got {button!r}")


@dataclass(frozen=True, slots=True)
class KeyDown:
    """A key goes down. Keys are named by their place on a US keyboard, whatever the layout.

    A letter, digit or sign is named as it types without Shift. The others are `up`, `down`, `left`, `right`,
    `space`, `enter`, `escape`, `tab`, `backspace`, `insert`, `delete`, `home`, `end`, `page-up`, `page-down`,
    `f1` to `f12`, `caps-lock`, `num-lock`, `scroll-lock`, `print-screen`, `pause` and `menu`; `shift`,
    `ctrl`, `alt` and `meta`, with `right-shift` and so on for their twins; and `numpad-` followed by a
    digit, `enter`, `plus`, `minus`, `times`, `divide` or `dot`.

    >>> walk = KeyDown("w")
    """

    key: str

    def __post_init__(self) -> None:
        _check_key("KeyDown", self.key)


@dataclass(frozen=True, slots=True)
class KeyUp:
    """A key comes up."""

    key: str

    def __post_init__(self) -> None:
        _check_key("KeyUp", self.key)


@dataclass(frozen=True, slots=True)
class Text:
    """Text is typed, by the user's own layout."""

    text: str

    def __post_init__(self) -> None:
        _checks.instance("Text", "text", self.text, str, "a string")


@dataclass(frozen=True, slots=True)
class MouseMove:
    """The mouse moves by (dx, dy) to (x, y), in logical pixels from the window's centre, with Y up."""

    x: float
    y: float
    dx: float = 0
    dy: float = 0

    def __post_init__(self) -> None:
        for name in ("x", "y", "dx", "dy"):
            object.__setattr__(self, name, _checks.finite("MouseMove", name, getattr(self, name)))


@dataclass(frozen=True, slots=True)
class MouseDown:
    """The `"left"`, `"right"` or `"middle"` button goes down."""

    button: str = "left"

    def __post_init__(self) -> None:
        _check_button("MouseDown", self.button)


@dataclass(frozen=True, slots=True)
class MouseUp:
    """The `"left"`, `"right"` or `"middle"` button comes up."""

    button: str = "left"

    def __post_init__(self) -> None:
        _check_button("MouseUp", self.button)


@dataclass(frozen=True, slots=True)
class Wheel:
    """The wheel turns by so many notches. Up, away from the user, is positive."""

    amount: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "amount", _checks.finite("Wheel", "amount", self.amount))


@dataclass(frozen=True, slots=True)
class Resize:
    """The window gets a new size, in logical pixels."""

    width: float
    height: float

    def __post_init__(self) -> None:
        _checks.positive("Resize", "width", self.width)
        _checks.positive("Resize", "height", self.height)


@dataclass(frozen=True, slots=True)
class FocusLost:
    """The user turns to another window, which releases every key and button."""


Event: TypeAlias = KeyDown | KeyUp | Text | MouseMove | MouseDown | MouseUp | Wheel | Resize | FocusLost
