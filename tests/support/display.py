"""A virtual X display, with a keyboard and a mouse to drive and a screen to look at."""

import contextlib
import os
import subprocess
import time
from dataclasses import dataclass

import numpy as np
from PIL import ImageGrab

SCREEN = (1280, 800)
# Long enough for the kernels' first compile on a busy machine. Only a failing test waits this long.
PATIENCE = 120


def headless_environment():
    """The environment of a process that has no display."""
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER", "P3D_BACKEND")
    return {name: value for name, value in os.environ.items() if name not in hidden}


def wait_for(condition, what):
    """The first true result of `condition()`."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


@dataclass(frozen=True)
class Display:
    name: str

    @property
    def environment(self):
        """For a process that should open its windows here."""
        return {**headless_environment(), "DISPLAY": self.name}

    def xdotool(self, *arguments, check=True):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, check=check, capture_output=True, text=True
        ).stdout

    def find_window(self, title):
        """The visible window with that title, or None."""
        found = self.xdotool("search", "--onlyvisible", "--name", f"^{title}$", check=False).split()
        return XWindow(self, found[0]) if found else None

    def pointer(self):
        """Where the pointer is, from the top left of the screen."""
        return _numbers(self.xdotool("getmouselocation", "--shell"), "X", "Y")

    def screenshot(self, box=None):
        """Whole numbers (height, width, 3) of the screen, or of (left, top, right, bottom)."""
        return np.asarray(ImageGrab.grab(box, xdisplay=self.name).convert("RGB"), int)


@dataclass(frozen=True)
class XWindow:
    display: Display
    id: str

    def geometry(self):
        """Left, top, width and height on the screen."""
        return _numbers(
            self.display.xdotool("getwindowgeometry", "--shell", self.id), "X", "Y", "WIDTH", "HEIGHT"
        )

    def focus(self):
        self.display.xdotool("windowfocus", "--sync", self.id)

    def point_at(self, x, y):
        """Put the pointer on a pixel, counted from the window's top left."""
        self.display.xdotool("mousemove", "--window", self.id, x, y)

    def resize(self, width, height):
        self.display.xdotool("windowsize", "--sync", self.id, width, height)

    def screenshot(self):
        x, y, width, height = self.geometry()
        return self.display.screenshot((x, y, x + width, y + height))


def _numbers(assignments, *names):
    values = dict(line.split("=") for line in assignments.split())
    return tuple(int(values[name]) for name in names)


@contextlib.contextmanager
def virtual_display(size=SCREEN):
    # With -displayfd the server picks a free number, and prints it once it is ready.
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "{}x{}x24".format(*size),
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            assert number, "Xvfb did not start"
            yield Display(f":{number}")
        finally:
            server.terminate()
