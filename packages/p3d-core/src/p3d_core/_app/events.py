"""What a player does, as plain values. Windows make them, and `simulate` takes them."""

from dataclasses import dataclass
from typing import TypeAlias

from p3d_core import checks
from p3d_core._app.keys import KEY_NAMES, unknown_key

BUTTONS = ("left", "right", "middle")
PADS = 4
PAD_BUTTONS = (
    *("a", "b", "x", "y", "up", "down", "left", "right", "start", "back", "guide"),
    *("left-bumper", "right-bumper", "left-stick", "right-stick"),
)
PAD_AXES = ("left_x", "left_y", "right_x", "right_y", "left_trigger", "right_trigger")


def _check_key(function: str, key: object) -> None:
    name = checks.instance(function, "key", key, str, "the name of a key, such as 'w', '1' or 'space'")
    if name not in KEY_NAMES:
        raise ValueError(f"{function}: {unknown_key(name)}")


def _check_button(function: str, button: object) -> None:
    wanted = "'left', 'right' or 'middle'"
    if checks.instance(function, "button", button, str, wanted) not in BUTTONS:
        raise ValueError(f"{function}: button must be {wanted}, got {button!r}")


def unknown_pad_button(button: str) -> str:
    """The message about a name that no button of a gamepad has."""
    return f"no gamepad button is called {button!r}: they are {', '.join(map(repr, PAD_BUTTONS))}"


def _check_pad(event: "PadDown | PadUp | PadAxis | PadPlugged") -> None:
    object.__setattr__(event, "pad", checks.whole(type(event).__name__, "pad", event.pad, 0, PADS - 1))


def _check_pad_button(function: str, button: object) -> None:
    name = checks.instance(function, "button", button, str, "the name of a button, such as 'a' or 'start'")
    if name not in PAD_BUTTONS:
        raise ValueError(f"{function}: {unknown_pad_button(name)}")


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
    """Text is typed, by the user's own layout; or it is pasted into a `typing_area`."""

    text: str

    def __post_init__(self) -> None:
        checks.instance("Text", "text", self.text, str, "a string")


@dataclass(frozen=True, slots=True)
class Compose:
    """An input method's unfinished text changes, in a `typing_area`. A `Text` finishes it, and `""` drops it."""

    text: str

    def __post_init__(self) -> None:
        checks.instance("Compose", "text", self.text, str, "a string")


@dataclass(frozen=True, slots=True)
class MouseMove:
    """The mouse moves by (dx, dy) to (x, y), in logical pixels from the window's centre, with Y up."""

    x: float
    y: float
    dx: float = 0
    dy: float = 0

    def __post_init__(self) -> None:
        for name in ("x", "y", "dx", "dy"):
            object.__setattr__(self, name, checks.finite("MouseMove", name, getattr(self, name)))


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
        object.__setattr__(self, "amount", checks.finite("Wheel", "amount", self.amount))


@dataclass(frozen=True, slots=True)
class Resize:
    """The window gets a new size, in logical pixels."""

    width: float
    height: float

    def __post_init__(self) -> None:
        checks.positive("Resize", "width", self.width)
        checks.positive("Resize", "height", self.height)


@dataclass(frozen=True, slots=True)
class FocusLost:
    """The user turns to another window, which releases every key, button and stick."""


@dataclass(frozen=True, slots=True)
class PadDown:
    """A button goes down on gamepad 0, 1, 2 or 3. Buttons are named by their place on an Xbox pad.

    They are `a`, `b`, `x`, `y`, `up`, `down`, `left`, `right`, `start`, `back`, `guide`, `left-bumper`,
    `right-bumper`, and `left-stick` and `right-stick` for a stick that is pressed in.

    >>> jump = PadDown(0, "a")
    """

    pad: int
    button: str

    def __post_init__(self) -> None:
        _check_pad(self)
        _check_pad_button("PadDown", self.button)


@dataclass(frozen=True, slots=True)
class PadUp:
    """A button of a gamepad comes up."""

    pad: int
    button: str

    def __post_init__(self) -> None:
        _check_pad(self)
        _check_pad_button("PadUp", self.button)


@dataclass(frozen=True, slots=True)
class PadAxis:
    """A stick or trigger moves. The game sees this very value: a window has taken the dead zone off already.

    `left_x`, `left_y`, `right_x` and `right_y` go from −1 to 1, with Y up. `left_trigger` and `right_trigger`
    go from 0 to 1.

    >>> forward = PadAxis(0, "left_y", 1)
    """

    pad: int
    axis: str
    value: float

    def __post_init__(self) -> None:
        _check_pad(self)
        wanted = f"one of {', '.join(map(repr, PAD_AXES))}"
        if checks.instance("PadAxis", "axis", self.axis, str, wanted) not in PAD_AXES:
            raise ValueError(f"PadAxis: axis must be {wanted}, got {self.axis!r}")
        low = 0 if self.axis.endswith("trigger") else -1
        object.__setattr__(self, "value", checks.within("PadAxis", "value", self.value, low, 1))


@dataclass(frozen=True, slots=True)
class PadPlugged:
    """A gamepad is plugged in, or is unplugged, which releases its buttons and sticks."""

    pad: int
    connected: bool = True

    def __post_init__(self) -> None:
        _check_pad(self)
        object.__setattr__(self, "connected", checks.flag("PadPlugged", "connected", self.connected))


Event: TypeAlias = (
    KeyDown
    | KeyUp
    | Text
    | Compose
    | MouseMove
    | MouseDown
    | MouseUp
    | Wheel
    | Resize
    | FocusLost
    | PadDown
    | PadUp
    | PadAxis
    | PadPlugged
)
"""One thing that the player did, as in `computer.events` and the `events` of `simulate`."""


@dataclass(frozen=True, slots=True)
class Tick:
    """The `t` of a big bang's frame. The real clock is input too, so that a replay can repeat it."""

    t: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "t", checks.within("Tick", "t", self.t, 0, 1e15))


Input: TypeAlias = Event | Tick
