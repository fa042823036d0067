"""A scripted window, a clock that only moves when told, and a game to play in them."""

import numpy as np

import p3d
from p3d import KeyDown, KeyUp
from support.plugins import WindowDefaults

CAMERA = p3d.camera((0, 0, 5), (0, 0, 0))
CUBE = p3d.cube(p3d.red, 1)


class Clock:
    def __init__(self):
        self.now, self.sleeps = 1000.0, []

    def perf_counter(self):
        return self.now

    def sleep(self, seconds):
        self.sleeps.append(seconds)
        self.now += seconds


class Window(WindowDefaults):
    """`script` maps the number of a poll, from 0, to its events or to a function that changes the window."""

    def __init__(self, script=None, frame_seconds=0.001, density=1, vsync=False):
        self.script, self.frame_seconds, self.density, self.vsync = (
            script or {},
            frame_seconds,
            density,
            vsync,
        )
        self.clock, self.frames, self.captures = Clock(), [], []
        self.polls, self.closed, self.size = 0, False, None

    def open(self, name, spec, options):
        self.opened, self.size = (name, spec, options), self.size or spec.size
        return self

    @property
    def pixel_size(self):
        return tuple(self.density * side for side in self.size)

    def poll(self):
        entry = self.script.get(self.polls, [])
        self.polls += 1
        return (entry(self) or []) if callable(entry) else entry

    def show(self, frame):
        self.frames.append(frame)
        self.clock.now += self.frame_seconds(self) if callable(self.frame_seconds) else self.frame_seconds

    def render(self, frame):
        return np.full((frame.size[1], frame.size[0], 4), len(frame.views), np.uint8)

    def capture_mouse(self, captured):
        self.captures.append((len(self.frames), captured))

    def close(self):
        self.closed = True


def logger(**keywords):
    """A game whose model is the list of what each step was told."""
    return p3d.game3d(
        lambda c, log: (CAMERA, CUBE), lambda c, log: [*log, c], [], size=(400, 300), **keywords
    )


def tap(key):
    return [KeyDown(key), KeyUp(key)]


def change(**fields):
    return lambda window: vars(window).update(fields)
