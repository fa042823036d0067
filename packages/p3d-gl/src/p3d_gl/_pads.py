"""glfw's gamepads as p3d's events."""

import contextlib
import os
from collections.abc import Hashable
from typing import Any

import glfw

import p3d
from p3d.backend import Event, PadTracker

# In the order of glfw's state.
_BUTTONS = (
    *("a", "b", "x", "y", "left-bumper", "right-bumper", "back", "start", "guide"),
    *("left-stick", "right-stick", "up", "right", "down", "left"),
)


class Pads:
    """The gamepads, as one window hears them. glfw has no events for their buttons, so each frame asks."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self._tracker = PadTracker()
        # SDL reads this variable by itself, and also passes over a line that it cannot use.
        if mappings := os.environ.get("SDL_GAMECONTROLLERCONFIG"):
            with contextlib.suppress(glfw.GLFWError):
                glfw.update_gamepad_mappings(mappings)

    def poll(self, others: list[Event]) -> list[Event]:
        """`others` are the frame's events from the keyboard, the mouse and the window."""
        readings: dict[Hashable, tuple[list[str], list[float]]] = {}
        for joystick in range(glfw.JOYSTICK_LAST + 1):
            # Asking for the state costs far more than asking whether there is one.
            if glfw.joystick_present(joystick) and (state := glfw.get_gamepad_state(joystick)):
                held = [name for name, down in zip(_BUTTONS, state.buttons, strict=True) if down]
                # glfw's triggers rest at −1.
                readings[joystick] = held, [*state.axes[:4], *((pull + 1) / 2 for pull in state.axes[4:])]
        focused = bool(glfw.get_window_attrib(self._handle, glfw.FOCUSED)) and p3d.FocusLost() not in others
        return self._tracker.follow(readings, focused=focused)
