"""What a game knows of the outside world at one step, and how events change that."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NoReturn, assert_never

from p3d_core._app.events import (
    PADS,
    Compose,
    Event,
    FocusLost,
    Input,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseMove,
    MouseUp,
    PadAxis,
    PadDown,
    PadPlugged,
    PadUp,
    Resize,
    Text,
    Tick,
    Wheel,
)
from p3d_core._app.gamepad import Gamepad, pad_after, pad_changes
from p3d_core._app.keys import KEY_NAMES, Keys
from p3d_core._geometry.area import Screen

STEPS_PER_SECOND = 60


@dataclass(frozen=True, slots=True)
class Keyboard:
    """The keys, named by their place on a US keyboard: `"w"`, `"1"`, `"left"`, `"space"`, `"escape"`.

    >>> Keyboard(keys=frozenset({"a", "up"})).x
    -1
    """

    keys: frozenset[str] = Keys()
    """The keys that are held."""
    pressed: frozenset[str] = Keys()
    """Those that went down since the last step."""
    released: frozenset[str] = Keys()
    """Those that came up since the last step. A tap shorter than a step is here and in `pressed`."""
    typed: str = ""
    """The text typed since the last step, by the user's own layout."""
    composing: str = ""
    """The text that an input method has not finished yet, while a `typing_area` is active."""

    # Hidden from type checkers, which would let every misspelt field pass.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            key = name.replace("_", "-")
            fix = f": write `{key!r} in keyboard.keys`" if key in KEY_NAMES else ""
            raise AttributeError(f"the keyboard has no attribute {name!r}{fix}")

    def __contains__(self, key: object) -> bool:
        """Whether a key is held."""
        return key in self.keys

    __getitem__ = __contains__
    # Python would otherwise go through it by number, without end.
    __iter__ = None

    def _any(self, *names: str) -> bool:
        return any(name in self.keys for name in names)

    @property
    def up(self) -> bool:
        """Whether the up arrow is held."""
        return self._any("up")

    @property
    def down(self) -> bool:
        """Whether the down arrow is held."""
        return self._any("down")

    @property
    def left(self) -> bool:
        """Whether the left arrow is held."""
        return self._any("left")

    @property
    def right(self) -> bool:
        """Whether the right arrow is held."""
        return self._any("right")

    @property
    def space(self) -> bool:
        """Whether the space bar is held."""
        return self._any("space")

    @property
    def enter(self) -> bool:
        """Whether either Enter key is held."""
        return self._any("enter", "numpad-enter")

    @property
    def shift(self) -> bool:
        """Whether either Shift key is held."""
        return self._any("shift", "right-shift")

    @property
    def x(self) -> int:
        """1 for the right arrow or D, −1 for the left arrow or A, and 0 for both ways or neither."""
        return self._any("right", "d") - self._any("left", "a")

    @property
    def y(self) -> int:
        """1 for the up arrow or W, −1 for the down arrow or S, and 0 for both ways or neither."""
        return self._any("up", "w") - self._any("down", "s")


@dataclass(frozen=True, slots=True)
class Mouse:
    """The mouse, in logical pixels from the centre of the window, with Y up.

    `dx`, `dy` and `wheel` are the movement since the last step. `down` says that the left button is held,
    and `click` that it went down since the last step. While the mouse is captured, `x` and `y` stay still.
    """

    x: float = 0.0
    y: float = 0.0
    dx: float = 0.0
    dy: float = 0.0
    wheel: float = 0.0
    down: bool = False
    click: bool = False
    right_down: bool = False
    right_click: bool = False
    middle_down: bool = False


_PARTS = {"keyboard": Keyboard, "mouse": Mouse}


@dataclass(frozen=True, slots=True)
class Computer:
    """What `view` and `update` are told: the time, the screen, the keyboard, the mouse and the gamepads.

    >>> def update(computer, x):
    ...     return x + 3 * computer.keyboard.x * computer.dt
    """

    screen: Screen
    step: int = 0
    """How many updates came before."""
    keyboard: Keyboard = Keyboard()
    mouse: Mouse = Mouse()
    gamepads: tuple[Gamepad, ...] = (Gamepad(),) * PADS
    """Always four. Unplugging one renumbers none."""
    events: tuple[Event, ...] = field(default=(), compare=False, repr=False)
    """What happened since the last step, for when the order matters. A held key is not pressed again."""

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            owners = [part for part in ("keyboard", "mouse") if name in dir(_PARTS[part]) and name[0] != "_"]
            fix = " or ".join(f"computer.{part}.{name}" for part in owners)
            raise AttributeError(f"the computer has no attribute {name!r}{fix and ': write '}{fix}")

    @property
    def time(self) -> float:
        """Seconds of game time: `step` / 60."""
        return self.step / STEPS_PER_SECOND

    @property
    def dt(self) -> float:
        """The seconds that one step lasts: 1/60."""
        return 1 / STEPS_PER_SECOND


def _buttons(mouse: Mouse) -> set[str]:
    held = {"left": mouse.down, "right": mouse.right_down, "middle": mouse.middle_down}
    return {button for button, down in held.items() if down}


def apply_events(computer: Computer, events: Iterable[Input]) -> Computer:
    """The next step's input. Held keys and buttons carry over; presses and movement come only from `events`."""
    events = tuple(events)
    gamepads = tuple([pad_after(pad, number, events) for number, pad in enumerate(computer.gamepads)])
    screen, x, y = computer.screen, computer.mouse.x, computer.mouse.y
    keys, buttons = set(computer.keyboard.keys), _buttons(computer.mouse)
    pressed: set[str] = set()
    released: set[str] = set()
    clicked: set[str] = set()
    typed, dx, dy, wheel = "", 0.0, 0.0, 0.0
    composing = computer.keyboard.composing
    happened: list[Event] = []
    for event in events:
        match event:
            # A key that repeats while held is not pressed again.
            case KeyDown(key) if key not in keys:
                pressed.add(key)
                keys.add(key)
            case KeyUp(key) if key in keys:
                released.add(key)
                keys.discard(key)
            case KeyDown() | KeyUp() | Tick():
                continue
            case Text(text):
                typed, composing = typed + text, ""
            case Compose(text):
                composing = text
            case MouseMove():
                x, y, dx, dy = event.x, event.y, dx + event.dx, dy + event.dy
            case MouseDown(button):
                clicked.add(button)
                buttons.add(button)
            case MouseUp(button):
                buttons.discard(button)
            case Wheel(amount):
                wheel += amount
            case Resize(width, height):
                screen = Screen(width, height)
            case FocusLost():
                released |= keys
                keys.clear()
                buttons.clear()
                composing = ""
            case PadDown() | PadUp() | PadAxis() | PadPlugged():
                pass
            case _:
                assert_never(event)
        happened.append(event)
    keyboard = Keyboard(Keys(keys), Keys(pressed), Keys(released), typed, composing)
    mouse = Mouse(
        *(x, y, dx, dy, wheel),
        down="left" in buttons,
        click="left" in clicked,
        right_down="right" in buttons,
        right_click="right" in clicked,
        middle_down="middle" in buttons,
    )
    return replace(
        computer, screen=screen, keyboard=keyboard, mouse=mouse, gamepads=gamepads, events=tuple(happened)
    )


def events_between(computer: Computer, after: Computer) -> list[Event]:
    """The events that lead from what `computer` holds to what `after` does."""
    keys, later_keys = computer.keyboard.keys, after.keyboard.keys
    buttons, later_buttons = _buttons(computer.mouse), _buttons(after.mouse)
    net: list[Event] = [
        *map(KeyUp, sorted(keys - later_keys)),
        *map(KeyDown, sorted(later_keys - keys)),
        *map(MouseUp, sorted(buttons - later_buttons)),
        *map(MouseDown, sorted(later_buttons - buttons)),
    ]
    if (after.mouse.x, after.mouse.y) != (computer.mouse.x, computer.mouse.y):
        net.append(MouseMove(after.mouse.x, after.mouse.y))
    if after.keyboard.composing != computer.keyboard.composing:
        net.append(Compose(after.keyboard.composing))
    if after.screen != computer.screen:
        net.append(Resize(after.screen.width, after.screen.height))
    for number, pad in enumerate(computer.gamepads):
        net += pad_changes(number, pad, after.gamepads[number])
    return net
