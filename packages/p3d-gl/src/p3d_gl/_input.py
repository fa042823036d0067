"""glfw's callbacks as p3d's events, and the capture of the mouse."""

import contextlib
import math
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import glfw

import p3d
from p3d.backend import Event, MouseCrossing, TypingTracker
from p3d_gl._keys import KEY_NAMES

_BUTTONS = {
    glfw.MOUSE_BUTTON_LEFT: "left",
    glfw.MOUSE_BUTTON_MIDDLE: "middle",
    glfw.MOUSE_BUTTON_RIGHT: "right",
}
_SHIFTS = (glfw.KEY_LEFT_SHIFT, glfw.KEY_RIGHT_SHIFT)
# The clipboard's functions warn of any other, though their types ask for one.
_NO_WINDOW: Any = None


class Sizes(NamedTuple):
    logical: tuple[int, int]
    pixels: tuple[int, int]
    scale: float
    """How many of glfw's screen coordinates make a logical pixel."""


def _read_clipboard() -> str:
    """Empty if it holds no text, or another program has it locked."""
    with contextlib.suppress(glfw.GLFWError):
        text: Any = glfw.get_clipboard_string(_NO_WINDOW)
        return bytes(text or b"").decode(errors="replace")
    return ""


def _write_clipboard(text: str) -> None:
    with contextlib.suppress(glfw.GLFWError):
        glfw.set_clipboard_string(_NO_WINDOW, text)


class Input:
    """The keyboard and mouse of one window."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self._calls: list[tuple[Any, ...]] = []
        self._captured = False
        self._on_loan = False
        """The focus left while the mouse was captured. Until it is back, the pointer's moves are not for the game."""
        self._cursor: tuple[float, float] | None = None
        """Where the pointer was last seen, in screen coordinates from the top left, if that still holds."""
        self._place = (0.0, 0.0)
        """Where the free pointer was last reported, in logical pixels from the centre."""
        self.typing = TypingTracker(_read_clipboard, _write_clipboard)
        listeners: dict[str, Callable[..., object]] = {
            "key": glfw.set_key_callback,
            "text": glfw.set_char_callback,
            "cursor": glfw.set_cursor_pos_callback,
            "button": glfw.set_mouse_button_callback,
            "scroll": glfw.set_scroll_callback,
            "enter": glfw.set_cursor_enter_callback,
            "moved": glfw.set_window_pos_callback,
            "focus": glfw.set_window_focus_callback,
        }
        for kind, listen in listeners.items():
            listen(handle, partial(self._note, kind))
        if glfw.raw_mouse_motion_supported():
            glfw.set_input_mode(handle, glfw.RAW_MOUSE_MOTION, True)

    def _note(self, kind: str, _handle: object, *arguments: float) -> None:
        self._calls.append((kind, *arguments))

    def take(self, sizes: Sizes) -> list[Event]:
        """What glfw has reported since the last call."""
        calls, self._calls = self._calls, []
        return [event for call in calls for event in self._translate(call, sizes)]

    def _translate(self, call: tuple[Any, ...], sizes: Sizes) -> Iterator[Event]:
        if call[0] == "enter":
            yield MouseCrossing(*self._place, inside=bool(call[1]))
        match call:
            case "key", key, _, glfw.PRESS, mods if key in KEY_NAMES:
                ctrl = mods & glfw.MOD_CONTROL and not mods & glfw.MOD_ALT
                command = bool(ctrl or mods & glfw.MOD_SUPER)
                letter = glfw.get_key_name(key, 0) if command and self.typing.active else None
                yield from self.typing.press(
                    KEY_NAMES[key], (letter or "").lower(), command=command, shift=bool(mods & glfw.MOD_SHIFT)
                )
            case "key", key, _, glfw.RELEASE, _ if key in KEY_NAMES:
                yield p3d.KeyUp(KEY_NAMES[key])
            case "text", code:
                yield p3d.Text(chr(code))
            case "cursor", x, y:
                yield self._move(x, y, sizes)
            case "button", button, glfw.PRESS, _ if button in _BUTTONS:
                if not self._captured:
                    # The window may have changed under a pointer that stood still.
                    x, y = self._cursor or glfw.get_cursor_pos(self._handle)
                    yield self._move(x, y, sizes)
                yield p3d.MouseDown(_BUTTONS[button])
            case "button", button, glfw.RELEASE, _ if button in _BUTTONS:
                yield p3d.MouseUp(_BUTTONS[button])
            case "scroll", x, y if amount := self._notches(x, y):
                yield p3d.Wheel(amount)
            case ("enter", 1) | ("moved", _, _) if not self._captured:
                # The jump from where the pointer left the window to where it came back is not reported as movement.
                self._cursor = None
            case "focus", 0:
                self._on_loan |= self._captured
                yield p3d.FocusLost()

    def _notches(self, x: float, y: float) -> float:
        if sys.platform != "darwin":
            return y
        # macOS turns the wheel sideways while Shift is held.
        if not y and any(glfw.get_key(self._handle, key) for key in _SHIFTS):
            y = x
        # It also reports a slow notch as a tenth of a line, in 16.16 fixed point. glfw gives a touchpad's
        # movement in exact tenths. As in SDL, a notch is rounded up to a whole one.
        is_notch = (y * 65536) % 1 == 0 and (y * 20) % 1 != 0
        return math.copysign(math.ceil(abs(y)), y) if is_notch else y

    def _move(self, x: float, y: float, sizes: Sizes) -> p3d.MouseMove:
        from_x, from_y = self._cursor or (x, y)
        self._cursor = x, y
        if self._on_loan:
            return p3d.MouseMove(*self._place)
        if self._captured:
            # These are the mouse's own counts, which the screen's density does not change.
            return p3d.MouseMove(*self._place, x - from_x, from_y - y)
        (width, height), _, scale = sizes
        self._place = (x / scale - width / 2, height / 2 - y / scale)
        return p3d.MouseMove(*self._place, (x - from_x) / scale, (from_y - y) / scale)

    def capture(self, captured: bool) -> None:
        self._on_loan = self._on_loan and not glfw.get_window_attrib(self._handle, glfw.FOCUSED)
        if captured == self._captured:
            return
        self._captured = captured
        glfw.set_input_mode(
            self._handle, glfw.CURSOR, glfw.CURSOR_DISABLED if captured else glfw.CURSOR_NORMAL
        )
        # glfw moves the pointer as it changes modes. Asking where it is waits until that has been reported.
        glfw.get_cursor_pos(self._handle)
        glfw.poll_events()
        self._calls = [call for call in self._calls if call[0] not in ("cursor", "enter")]
        self._cursor = glfw.get_cursor_pos(self._handle)
