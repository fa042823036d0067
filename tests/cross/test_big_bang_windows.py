"""big_bang3d in real windows, with a real keyboard and mouse."""

import contextlib
import ctypes
import ctypes.util
import json
import re
import subprocess
import sys

import pytest

from support.display import PATIENCE, SCREEN, wait_for

GAME = """
import json, sys
import numpy as np
import p3d

def logged(name, result):
    def callback(state, n, t, *more):
        print(json.dumps([name, n, t, *more]), flush=True)
        return result(state, *more)
    return callback

keywords = {"cursor": np.full((10, 14, 3), 200, np.uint8)} | json.loads(sys.argv[1])
last = p3d.big_bang3d(
    "playing",
    on_frame=logged("frame", lambda state: state),
    on_key=logged("key", lambda state, key: "over" if key == "escape" else state),
    on_release=logged("release", lambda state, key: state),
    on_mouse=logged("mouse", lambda state, *_: state),
    on_draw=logged("draw", lambda state: [p3d.background("#0a14c8")]),
    valid_state=logged("valid", lambda state: True),
    stop_state=logged("stop", lambda state: state == "over"),
    width=121,
    height=90,
    **keywords,
)
print(json.dumps([last]))
"""


@pytest.fixture(params=["software", "gl"])
def backend(request):
    if request.param == "gl" and not ctypes.util.find_library("GLX_mesa"):
        pytest.skip("needs Mesa, to draw with OpenGL on a virtual display")
    return request.param


@pytest.fixture
def start(display, tmp_path):
    def start(**keywords):
        def calls():
            lines = (tmp_path / "out").read_text().split("\n")[:-1]
            return [json.loads(line) for line in lines if line.startswith("[")]

        def running():
            assert process.poll() is None
            return any(call[0] == "frame" for call in calls()) and display.find_window("World3D")

        display.xdotool("mousemove", 0, 0)
        out = stack.enter_context((tmp_path / "out").open("w"))
        command = [sys.executable, "-c", GAME, json.dumps(keywords)]
        process = stack.enter_context(subprocess.Popen(command, env=display.environment, stdout=out))
        stack.callback(process.kill)
        return process, wait_for(running, "the game"), calls

    with contextlib.ExitStack() as stack:
        yield start


def cursor_of(display):
    """The width, height and hot spot of the pointer, as the X server has them."""
    paths = [ctypes.util.find_library(name) for name in ("X11", "Xfixes")]
    if not all(paths):
        pytest.skip("needs libXfixes")
    x11, fixes = map(ctypes.CDLL, paths)
    x11.XOpenDisplay.restype = ctypes.c_void_p
    fixes.XFixesGetCursorImage.restype = ctypes.POINTER(ctypes.c_ushort)
    server = ctypes.c_void_p(x11.XOpenDisplay(display.name.encode()))
    try:
        return fixes.XFixesGetCursorImage(server)[2:6]
    finally:
        x11.XCloseDisplay(server)


def play_through(display, process, window, calls):
    def events():
        return [(call[0], *call[3:]) for call in calls() if call[0] in ("key", "release", "mouse")]

    def do(command, *expected):
        before = len(events())
        display.xdotool(*command.split())
        wait_for(lambda: len(events()) >= before + len(expected), expected)
        assert events()[before:] == list(expected)

    assert window.geometry() == (70, 40, 121, 90)
    assert (window.screenshot() == (10, 20, 200)).all()
    window.focus()
    do("mousemove 80 60", ("mouse", 10, 20, "enter"), ("mouse", 10, 20, "move"))
    assert cursor_of(display) == [14, 10, 7, 5]
    do("keydown a mousedown 1", ("key", "a"), ("mouse", 10, 20, "left-down"))
    do("mousemove 189 128", ("mouse", 119, 88, "drag"))
    do("mouseup 1 keyup a", ("mouse", 119, 88, "left-up"), ("release", "a"))
    for number, button in [(2, "middle"), (3, "right")]:
        do(f"click {number}", ("mouse", 119, 88, f"{button}-down"), ("mouse", 119, 88, f"{button}-up"))
    do("key F6 click 4 click 5", ("key", "wheel-up"), ("key", "wheel-down"))
    display.xdotool("mousemove", 500, 500)
    wait_for(lambda: events()[-1][-1] == "leave", "the pointer to leave")
    display.xdotool("key", "Escape")
    assert process.wait(PATIENCE) == 0

    *log, last = calls()
    assert last == ["over"]
    order = " ".join(call[0] for call in log)
    assert re.fullmatch(r"valid stop draw( frame valid stop( (key|release|mouse) valid stop)* draw)+", order)
    n = t = 0
    for name, its_n, its_t, *_ in log:
        if name == "frame":
            assert its_t > t
            n, t = n + 1, its_t
        assert (its_n, its_t) == (n, t)
    assert [call[1] for call in log if call[0] == "key"][-1] == n


def test_the_callbacks_come_in_order(display, start, backend):
    play_through(display, *start(backend=backend, x=70, y=40))


def test_a_borrowed_window_does_the_same(display, start):
    play_through(display, *start(backend="svg", x=70, y=40))


@pytest.mark.parametrize("mode", ["fullscreen", "hide-menu-bar"])
def test_a_display_mode_covers_the_screen(start, backend, mode):
    _, window, _ = start(backend=backend, display_mode=mode, x=70, frame_delay=200)
    assert window.geometry() == (0, 0, *SCREEN)


def test_a_missing_coordinate_centres_and_a_named_cursor_shows(display, start, backend):
    _, window, _ = start(backend=backend, y=5, cursor="crosshair")
    assert window.geometry() == ((SCREEN[0] - 121) // 2, 5, 121, 90)
    desktops = cursor_of(display)
    window.point_at(5, 5)
    width, height, x, y = cursor_of(display)
    assert [width, height, x, y] != desktops
    assert (x, y) == pytest.approx((width / 2, height / 2), abs=2)
