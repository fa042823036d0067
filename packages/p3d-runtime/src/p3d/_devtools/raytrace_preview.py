"""F7: ray tracing a window's frames on another thread, so that the game and its keys go on meanwhile."""

import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from p3d._plugins.selection import open_preview
from p3d._plugins.window_adapters import BorrowedWindow
from p3d._system.waits import waits_shown
from p3d_core._contract.backend import FullRenderer
from p3d_core._contract.window import FullWindow
from p3d_core._errors import BackendUnavailable
from p3d_core._frame.frame import Frame
from p3d_core._frame.stats import Memory
from p3d_core._geometry.arrays import Bytes

T = TypeVar("T")

_BACKEND = "raytrace"
# For a start as quick as this, the last picture stays up, and there is nothing to announce.
_QUICK_START_SECONDS = 0.3
_STARTING = "Starting the ray tracer"
_POLL_SECONDS = 0.02


class _Job(Future[T]):
    """Work on a daemon thread, since Python would wait for a pool's threads at exit."""

    def __init__(self, work: Callable[[], T]) -> None:
        super().__init__()
        self._message = ""
        try:
            threading.Thread(target=self._run, args=[work], name="p3d-trace", daemon=True).start()
        except RuntimeError as error:  # Python in a browser has no threads.
            self.set_exception(error)

    @property
    def held_by(self) -> str:
        """What it has told `show_wait`, until it is done."""
        return "" if self.done() else self._message

    def finishes_soon(self) -> bool:
        """Waits for it, unless it is held up."""
        while not (self.done() or self.held_by):
            wait([self], _POLL_SECONDS)
        return self.done()

    def _run(self, work: Callable[[], T]) -> None:
        try:
            with waits_shown(self._note):
                self.set_result(work())
        except BaseException as error:
            self.set_exception(error)

    def _note(self, message: str, done: float) -> None:
        self._message = message


def _discard(start: Future[FullRenderer]) -> None:
    if start.exception() is None:
        start.result().close()


class RaytracePreview:
    """A window's frames, as it draws them itself or traced in one of the modes."""

    def __init__(self, window: FullWindow) -> None:
        self._window = window
        self._options: dict[str, object] = {}
        self.mode = "off"
        """Or `"ray"` or `"path"`."""
        if isinstance(window, BorrowedWindow) and window.backend == _BACKEND:
            self._options = dict(window.options)
            self.mode = str(window.options.get("mode", "ray"))
        self._modes = [self.mode, *(mode for mode in ("ray", "path") if mode != self.mode)]
        self._start: _Job[FullRenderer] | None = None
        self._started_at = 0.0
        self._picture: _Job[Bytes] | None = None
        self._failure = ""
        self.seconds = 0.0
        """How long the last picture took on the other thread."""

    @property
    def switched(self) -> bool:
        """Whether frames are traced in another way than the window was opened with."""
        return self.mode != self._modes[0]

    @property
    def _starting(self) -> bool:
        return self._start is not None and not self._start.done()

    @property
    def waiting_for(self) -> str:
        """Why the window draws its frames itself for now, if it does."""
        if self._starting and time.perf_counter() - self._started_at > _QUICK_START_SECONDS:
            return _STARTING
        return self._picture.held_by if self._picture else ""

    @property
    def busy(self) -> bool:
        """Whether a new frame would be wasted."""
        working = self._starting or (self._picture is not None and not self._picture.done())
        return working and not self.waiting_for

    @property
    def memory(self) -> Memory | None:
        return (self._renderer() or self._window).memory

    def next_mode(self) -> None:
        index = self._modes.index(self.mode) + 1
        self.close()
        if index < len(self._modes):
            self.mode = self._modes[index]
            options = self._options | {"mode": self.mode}
            if self.mode != "path":
                options.pop("denoise", None)
            self._started_at = time.perf_counter()
            self._start = _Job(lambda: open_preview(_BACKEND, options))

    def take_failure(self) -> str:
        """Why tracing has ended by itself since the last call, if it has."""
        failure, self._failure = self._failure, ""
        return failure

    def show(self, frame: Frame) -> None:
        """Start on this frame, and show the one before. Not while `busy`."""
        pixels = self._finished()
        renderer = self._renderer()
        if renderer is None or self._picture is not None:
            self._window.show(frame)
            return
        self._begin(renderer, frame)
        # The window may have been resized since.
        if pixels is not None and pixels.shape[1::-1] == frame.size:
            self._window.show_pixels(pixels)

    def render(self, frame: Frame) -> Bytes:
        """The frame as it is shown, with all the refinement so far."""
        self._finished()
        if (renderer := self._renderer()) and self._picture is None:
            self._begin(renderer, frame)
        pixels = self._finished()
        return self._window.render(frame) if pixels is None else pixels

    def close(self) -> None:
        """Go back to the window's own drawing. It does not wait for kernels to compile."""
        start, picture, self._start, self._picture = self._start, self._picture, None, None
        self.mode, self.seconds = self._modes[0], 0.0
        if start is None:
            return
        if picture is None or picture.finishes_soon():
            start.add_done_callback(_discard)
        else:
            picture.add_done_callback(lambda _: _discard(start))

    def _begin(self, renderer: FullRenderer, frame: Frame) -> None:
        def trace() -> Bytes:
            started = time.perf_counter()
            pixels = renderer.render(frame)
            self.seconds = time.perf_counter() - started
            return pixels

        self._picture = _Job(trace)

    def _renderer(self) -> FullRenderer | None:
        return self._outcome(self._start) if self._start is not None and self._start.done() else None

    def _finished(self) -> Bytes | None:
        """Takes the picture that was begun. One that is held up stays."""
        if self._picture is None or not self._picture.finishes_soon():
            return None
        picture, self._picture = self._picture, None
        return self._outcome(picture)

    def _outcome(self, future: Future[T]) -> T | None:
        """A failure turns tracing off and is reported, but does not end the game."""
        error = future.exception()
        if error is None:
            return future.result()
        cause = error if isinstance(error, BackendUnavailable) else f"{type(error).__name__}: {error}"
        self._failure = f"Can't ray trace: {cause}"
        print(f"p3d: can't ray trace: {cause}", file=sys.stderr)
        self.close()
        return None
