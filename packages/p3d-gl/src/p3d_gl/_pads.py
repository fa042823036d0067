"""glfw's gamepads as p3d's events."""

import contextlib
import os
import sys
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
# How the GUIDs of Xbox pads over Bluetooth Low Energy start on macOS: Series, One S and Elite 2. The firmware's
# version follows, so glfw's table, which goes by the whole GUID, loses a pad with each update.
_MAC_XBOX_PADS = ("030000005e040000130b", "030000005e040000200b", "030000005e040000220b")
_MAC_XBOX_LAYOUT = (
    "a:b0,b:b1,x:b3,y:b4,leftshoulder:b6,rightshoulder:b7,back:b10,start:b11,guide:b12,"
    "leftstick:b13,rightstick:b14,dpup:h0.1,dpright:h0.2,dpdown:h0.4,dpleft:h0.8,"
    "leftx:a0,lefty:a1,rightx:a2,righty:a3,righttrigger:a4,lefttrigger:a5,"
)


class Pads:
    """The gamepads of one window. glfw has no events for their buttons, so each frame polls them."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self._tracker = PadTracker()
        self._mapped: set[str] = set()
        # SDL reads this variable by itself, and also passes over a line that it cannot use.
        if mappings := os.environ.get("SDL_GAMECONTROLLERCONFIG"):
            with contextlib.suppress(glfw.GLFWError):
                glfw.update_gamepad_mappings(mappings)

    def poll(self, others: list[Event]) -> list[Event]:
        """`others` are the frame's events from the keyboard, the mouse and the window."""
        readings: dict[Hashable, tuple[list[str], list[float]]] = {}
        for joystick in range(glfw.JOYSTICK_LAST + 1):
            # Asking for the state costs far more than asking whether there is one.
            if not glfw.joystick_present(joystick):
                continue
            if state := glfw.get_gamepad_state(joystick):
                held = [name for name, down in zip(_BUTTONS, state.buttons, strict=True) if down]
                # glfw's triggers rest at −1.
                readings[joystick] = held, [*state.axes[:4], *((pull + 1) / 2 for pull in state.axes[4:])]
            elif sys.platform == "darwin":
                self._map_xbox_pad(joystick)
        focused = bool(glfw.get_window_attrib(self._handle, glfw.FOCUSED)) and p3d.FocusLost() not in others
        return self._tracker.follow(readings, focused=focused)

    def _map_xbox_pad(self, joystick: int) -> None:
        # It gives bytes, though its type stub says text.
        guid = os.fsdecode(glfw.get_joystick_guid(joystick) or "")
        if guid.startswith(_MAC_XBOX_PADS) and guid not in self._mapped:
            self._mapped.add(guid)
            glfw.update_gamepad_mappings(f"{guid},Xbox Wireless Controller,{_MAC_XBOX_LAYOUT}")
