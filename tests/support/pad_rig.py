"""Plays with pretended gamepads in a real window: `python pad_rig.py BACKEND`. It prints what a game saw.

pygame gets virtual joysticks inside its own SDL. glfw has no such thing, so its reading functions are replaced.
"""

import ctypes
import json
import subprocess
import sys
import time
from dataclasses import asdict
from types import SimpleNamespace

import p3d
from p3d._plugins.windows import open_window
from p3d.backend import WindowSpec
from p3d_core._app.computer import apply_events

# Ours, and what both libraries' constants call them.
BUTTONS = {
    **{name: name.upper() for name in ("a", "b", "x", "y", "start", "back", "guide")},
    **{way: f"DPAD_{way.upper()}" for way in ("up", "down", "left", "right")},
    **{f"{side}-bumper": f"{side.upper()}SHOULDER" for side in ("left", "right")},
    **{f"{side}-stick": f"{side.upper()}STICK" for side in ("left", "right")},
}
AT_REST = (0, 0, 0, 0, -1, -1)


class SdlPads:
    def __init__(self):
        import pygame

        self.pygame = pygame
        # A library's handle also finds the symbols of those that it links to.
        self.sdl = ctypes.CDLL(pygame.joystick.__file__)
        self.sdl.SDL_JoystickOpen.restype = ctypes.c_void_p

    def plug(self):
        # SDL's driver for Nintendo's pads asks this as each is opened. Virtual pads have no such driver.
        assert not self.sdl.SDL_GetHintBoolean(b"SDL_GAMECONTROLLER_USE_BUTTON_LABELS", 1)
        pad = ctypes.c_void_p(self.sdl.SDL_JoystickOpen(self.sdl.SDL_JoystickAttachVirtual(1, 6, 15, 0)))
        self.push(pad, AT_REST)
        return pad

    def unplug(self, pad):
        ids = [self.sdl.SDL_JoystickGetDeviceInstanceID(n) for n in range(self.sdl.SDL_NumJoysticks())]
        self.sdl.SDL_JoystickDetachVirtual(ids.index(self.sdl.SDL_JoystickInstanceID(pad)))

    def hold(self, pad, button, down):
        number = getattr(self.pygame, f"CONTROLLER_BUTTON_{BUTTONS[button]}")
        self.sdl.SDL_JoystickSetVirtualButton(pad, number, down)
        self.sdl.SDL_JoystickUpdate()

    def push(self, pad, axes):
        for axis, value in enumerate(axes):
            self.sdl.SDL_JoystickSetVirtualAxis(pad, axis, ctypes.c_int16(min(round(value * 32768), 32767)))
        self.sdl.SDL_JoystickUpdate()


class GlfwPads:
    def __init__(self):
        import glfw

        self.glfw, self.states = glfw, {}
        glfw.joystick_present, glfw.get_gamepad_state = self.states.__contains__, self.states.get

    def plug(self):
        pad = min(set(range(16)) - set(self.states))
        self.states[pad] = SimpleNamespace(buttons=[0] * 15, axes=AT_REST)
        return pad

    def unplug(self, pad):
        del self.states[pad]

    def hold(self, pad, button, down):
        name = BUTTONS[button].replace("SHOULDER", "_BUMPER").replace("STICK", "_THUMB")
        self.states[pad].buttons[getattr(self.glfw, f"GAMEPAD_BUTTON_{name}")] = down

    def push(self, pad, axes):
        self.states[pad].axes = axes


def play(window, rig):
    computer, seen = p3d.Computer(p3d.Screen(9, 9)), {}

    def look(name):
        nonlocal computer
        computer = apply_events(computer, window.poll())
        seen[name] = [asdict(pad) for pad in computer.gamepads]

    def focus(*search):
        command = ["xdotool", "search", *search, "windowfocus", "--sync"]
        subprocess.run(command, check=True)

    def look_until(name, held):
        deadline = time.monotonic() + 20
        look(name)
        while bool(computer.gamepads[1].buttons) != held and time.monotonic() < deadline:
            look(name)

    focus("--sync", "--onlyvisible", "--name", "^pad rig$")
    look("none")
    pads = [rig.plug() for _ in range(5)]
    look("five")
    rig.hold(pads[1], "a", 1)
    look_until("focused", True)
    rig.hold(pads[1], "a", 0)
    for button in BUTTONS:
        rig.hold(pads[2], button, 1)
        look(button)
        rig.hold(pads[2], button, 0)
    rig.hold(pads[3], "b", 1)
    rig.hold(pads[3], "b", 0)
    look("tap")
    rig.push(pads[0], (0.1, -0.15, -0.15, 0.1, -0.9, -1))
    rig.push(pads[1], (0.36, -0.48, -1, 0, 1, 0.1))
    rig.hold(pads[1], "x", 1)
    look("pushed")
    subprocess.run(["xdotool", "search", "--maxdepth", "0", "--name", "", "windowfocus"], check=True)
    look_until("away", False)
    rig.hold(pads[3], "y", 1)
    look("still away")
    focus("--onlyvisible", "--name", "^pad rig$")
    look_until("returned", True)
    rig.unplug(pads[4])
    rig.unplug(pads[1])
    look("unplugged")
    rig.hold(rig.plug(), "start", 1)
    look("replugged")
    return seen


if __name__ == "__main__":
    # An earlier window must leave the pads fit for the next.
    for last in (False, True):
        window = open_window(sys.argv[1], WindowSpec("pad rig", (64, 64)), {})
        window.poll()
        if last:
            print(json.dumps(play(window, GlfwPads() if sys.argv[1] == "gl" else SdlPads()), default=sorted))
        window.close()
