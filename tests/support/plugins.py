"""Small backends, installed in place of the real ones for the length of a test."""

import os
import sys
from importlib import metadata
from types import ModuleType, SimpleNamespace

import numpy as np


class Painter:
    """A renderer whose pixels come from a function of the frame, and that remembers what it was asked."""

    def __init__(self, paint):
        self.paint, self.frames, self.closes = paint, [], 0

    def render(self, frame):
        self.frames.append(frame)
        return self.paint(frame)

    def close(self):
        self.closes += 1


class WindowDefaults:
    """The optional members of `FullWindow`, for a fake that is handed straight to the game loop."""

    memory, trace_key = None, ""

    def wait_until_open(self): ...

    def expect_typing(self, areas): ...

    def show_error(self, error): ...


def filled(frame, rgba):
    return np.full((frame.size[1], frame.size[0], 4), rgba, np.uint8)


def painting(paint, **parts):
    """A backend with no options. `paint` is a colour or a function, and `made` lists its renderers."""
    made = []

    def renderer():
        made.append(Painter(paint if callable(paint) else lambda frame: filled(frame, paint)))
        return made[-1]

    return SimpleNamespace(**{"api_version": 1, "renderer": renderer, "made": made, **parts})


class Site:
    """A folder of installed packages, whose entry points are the only ones that are found."""

    def __init__(self, folder, monkeypatch):
        self.folder, self._monkeypatch = folder, monkeypatch
        folder.mkdir()
        monkeypatch.syspath_prepend(folder)
        monkeypatch.delenv("P3D_BACKEND", raising=False)
        monkeypatch.setattr(metadata, "entry_points", self._entry_points)

    def install(self, name, backend, package=None):
        """`backend` is the object, or the source of a module that fails on import."""
        package = package or f"fake_{name}"
        info = self.folder / f"{package}-1.0.dist-info"
        info.mkdir()
        # Some file systems keep time too coarsely to tell two installs in one test apart.
        os.utime(self.folder, (0, 1000 * len(list(self.folder.iterdir()))))
        (info / "METADATA").write_text(f"Name: {package.replace('_', '-')}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[p3d.backends]\n{name} = {package}_module:backend\n")
        if isinstance(backend, str):
            (self.folder / f"{package}_module.py").write_text(backend)
            self._monkeypatch.syspath_prepend(self.folder)
        else:
            module = ModuleType(f"{package}_module")
            module.backend = backend
            self._monkeypatch.setitem(sys.modules, module.__name__, module)
        return backend

    def _entry_points(self, group):
        packages = map(metadata.Distribution.at, self.folder.glob("*.dist-info"))
        return [entry for package in packages for entry in package.entry_points.select(group=group)]
