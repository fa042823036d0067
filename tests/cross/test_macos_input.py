"""The wheel and gamepads as the libraries' sources say that macOS reports them."""

import sys
from types import SimpleNamespace
from unittest import mock

import glfw
import pygame
import pytest

from p3d import PadPlugged, Wheel
from p3d_gl import _input as gl_input
from p3d_gl import _pads as gl_pads
from p3d_software import _input as software_input

SLOW_NOTCH = 6554 / 65536


@pytest.fixture
def pretend(monkeypatch):
    """Puts one module on another system."""
    return lambda module, platform: monkeypatch.setattr(module, "sys", mock.Mock(sys, platform=platform))


@pytest.mark.parametrize(
    ("platform", "shift", "scroll", "notches"),
    [
        ("darwin", True, (2.0, 0.0), [2]),
        ("darwin", True, (-SLOW_NOTCH, 0.0), [-1]),
        ("darwin", False, (0.0, SLOW_NOTCH), [1]),
        ("darwin", False, (0.0, 0.1), [0.1]),
        ("darwin", True, (0.2, 0.5), [0.5]),
        ("darwin", False, (2.0, 0.0), []),
        ("linux", True, (2.0, 0.0), []),
        ("win32", False, (0.0, 0.125), [0.125]),
    ],
)
def test_the_wheel_under_glfw(pretend, monkeypatch, platform, shift, scroll, notches):
    pretend(gl_input, platform)
    library = mock.Mock(get_key=lambda _, key: shift and key == glfw.KEY_RIGHT_SHIFT)
    monkeypatch.setattr(gl_input, "glfw", library)
    listener = gl_input.Input(None)
    library.set_scroll_callback.call_args.args[1](None, *scroll)
    assert listener.take(gl_input.Sizes((9, 9), (9, 9), 1)) == list(map(Wheel, notches))


@pytest.mark.parametrize(
    ("platform", "shift", "notches"), [("darwin", True, [1]), ("darwin", False, []), ("linux", True, [])]
)
def test_the_wheel_under_sdl(pretend, monkeypatch, platform, shift, notches):
    pretend(software_input, platform)
    monkeypatch.setattr(pygame.key, "get_mods", lambda: pygame.KMOD_LSHIFT * shift)
    event = pygame.event.Event(pygame.MOUSEWHEEL, precise_x=-1.0, precise_y=0.0)
    assert list(software_input.Input().translate(event, (9, 9))) == list(map(Wheel, notches))


def test_an_xbox_pad_with_new_firmware_gets_its_layout(pretend, monkeypatch):
    guids, table = [b"030000005e040000130b000023050000", b"03000000790000000600000000000000"], {}
    at_rest = SimpleNamespace(buttons=[0] * 15, axes=(0, 0, 0, 0, -1, -1))
    library = mock.Mock(
        JOYSTICK_LAST=1,
        get_joystick_guid=guids.__getitem__,
        get_gamepad_state=lambda joystick: guids[joystick].decode() in table and at_rest,
        update_gamepad_mappings=lambda line: table.update({line[:32]: set(line.split(",")[2:-1])}),
    )
    pretend(gl_pads, "darwin")
    monkeypatch.setattr(gl_pads, "glfw", library)
    pads = gl_pads.Pads(None)
    assert pads.poll([]) + pads.poll([]) == [PadPlugged(0)]
    # What glfw's own table has for the same pad with firmware 5.1.
    known = (
        "a:b0,b:b1,back:b10,dpdown:h0.4,dpleft:h0.8,dpright:h0.2,dpup:h0.1,guide:b12,leftshoulder:b6,"
        "leftstick:b13,lefttrigger:a5,leftx:a0,lefty:a1,rightshoulder:b7,rightstick:b14,righttrigger:a4,"
        "rightx:a2,righty:a3,start:b11,x:b3,y:b4"
    )
    assert list(table.values()) == [set(known.split(","))]
