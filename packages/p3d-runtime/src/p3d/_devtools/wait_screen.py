"""What a window shows while its game is held up, as it is when a backend compiles its kernels."""

import contextlib
import functools
from collections.abc import Iterator

import numpy as np

from p3d._assets.loading import LoadedAssets
from p3d._devtools import debug_ui
from p3d._plugins.blit import blit
from p3d._system.waits import waits_shown
from p3d_core._app.events import Event
from p3d_core._contract.window import FullWindow
from p3d_core._frame.compiler import FrameCompiler
from p3d_core._geometry.area import Screen
from p3d_core._geometry.arrays import Bytes
from p3d_core._scene.rendering import Rendering


class _Closed(BaseException):
    """Not an `Exception`, which a program or `--watch` would take for an error of its own."""


class WaitScreen:
    """Answers `show_wait` in a window, and keeps the events that come meanwhile for the game."""

    def __init__(self, window: FullWindow) -> None:
        self._window = window
        self._events: list[Event] = []
        self._picture = functools.lru_cache(maxsize=1)(_picture)

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        """The block ends early if the window is closed during a wait."""
        with contextlib.suppress(_Closed), waits_shown(self._show):
            yield

    def poll(self) -> list[Event]:
        """In place of the window's own."""
        events, self._events = self._events, []
        return [*events, *self._window.poll()]

    def _show(self, message: str, done: float) -> None:
        window = self._window
        self._events += window.poll()
        if window.closed:
            raise _Closed
        if all(size := window.pixel_size):
            window.show_pixels(self._picture(Screen(*window.size), size, message, done))


def _picture(screen: Screen, size: tuple[int, int], message: str, done: float) -> Bytes:
    """Drawn with no backend, since the window's own may be the one that is not ready."""
    views = [debug_ui.overlay(debug_ui.waiting(screen, message, done))]
    frame = FrameCompiler(LoadedAssets()).compile(views, size, Rendering(), scale=size[1] / screen.height)
    pixels = np.zeros((size[1], size[0], 4), np.uint8)
    pixels[..., 3] = 255
    blit(pixels, frame.views[0].sprites)
    return pixels
