"""Drawing a frame on other threads while Python builds the next, in a game that has fallen behind.

A frame is immutable, so the game may go on meanwhile. Its picture is then shown up to a frame later, which is why a
game that keeps up draws each frame at once.
"""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Frame
from p3d_cpu import without_compiling
from p3d_cpu.records import aligned

if TYPE_CHECKING:
    from p3d_software._renderer import SoftwareRenderer

_STEP = 1 / 60
_LATE_FRAMES = 6
# Shares of a frame's time. A smaller saving is not worth the delay, and a shorter rest is only tidying up.
_LEAST_SAVING, _LEAST_REST = 0.08, 0.1
# The weight of the newest frame in a running mean. On Windows, a thread's time comes in steps of 16 ms.
_NEWEST = 1 / 8


class Pace:
    """Decides whether overlapping pays: if frames take longer than a step, and neither part is nearly all of it."""

    def __init__(self) -> None:
        self.overlaps, self._late = False, 0
        self._building = self._drawing = self._drawing_at_once = 0.0

    def note(self, rest: float, building: float, drawing: float) -> None:
        """The seconds that the game waited, that Python then took to build a frame, and that a frame took to draw."""
        # The first frames of a run may have loaded kernels or textures.
        weight = 1 if self._late < _LATE_FRAMES // 2 else _NEWEST
        self._building += (building - self._building) * weight
        self._drawing += (drawing - self._drawing) * weight
        if not self.overlaps:
            self._drawing_at_once = self._drawing
        # Beside Python a frame gets fewer cores, so it takes longer than it would at once.
        drawing = min(self._drawing, self._drawing_at_once)
        whole, spare = self._building + drawing, rest - (drawing if self.overlaps else 0)
        self._late = 0 if spare > _LEAST_REST * whole else self._late + 1
        pays = whole > _STEP and min(self._building, drawing) > _LEAST_SAVING * whole
        if self.overlaps and not pays:
            self._late = 0
        self.overlaps = pays and self._late >= _LATE_FRAMES


class BackBuffer:
    """One frame at a time is drawn into it. The window's surface can't serve, since a resize frees that."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "p3d-draw")
        self._pixels = np.empty((0, 0, 4), np.uint8)
        self._job: Future[None] | None = None
        self.seconds = 0.0
        """What the last frame took to draw."""

    @property
    def is_ready(self) -> bool:
        return self._job is not None and self._job.done() and self._job.exception() is None

    def begin(self, renderer: "SoftwareRenderer", frame: Frame) -> None:
        width, height = frame.size
        if self._pixels.shape[:2] != (height, width):
            self._pixels = aligned(height * width * 4).reshape(height, width, 4)

        def draw(pixels: NDArray[np.uint8]) -> None:
            # Not the time on the wall, most of which this thread spends waiting for the GIL.
            started = time.thread_time()
            with without_compiling():
                renderer.render_into(frame, pixels, bgra=True)
            self.seconds = time.thread_time() - started

        self._job = self._thread.submit(draw, self._pixels)

    def take(self) -> NDArray[np.uint8] | None:
        """Waits for the BGRA pixels of the frame that was begun, if any, or raises what drawing it raised."""
        job, self._job = self._job, None
        if job is None:
            return None
        job.result()
        return self._pixels

    def close(self) -> None:
        self._thread.shutdown()
