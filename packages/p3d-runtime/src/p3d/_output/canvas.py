"""Drawing many frames into arrays, with no window."""

import threading
import weakref
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from p3d._assets.loading import LoadedAssets
from p3d._output.arguments import Drawable, rendering_of, views_of
from p3d._output.supersampling import reduce, sample_count
from p3d._plugins.selection import open_renderer
from p3d._system.heap import keep_freed_memory
from p3d_core import checks
from p3d_core._app.apps import window_size
from p3d_core._errors import InvalidState
from p3d_core._frame.compiler import FrameCompiler
from p3d_core._frame.stats import Stats, frame_stats
from p3d_core._geometry.arrays import Bytes
from p3d_core._geometry.camera import Camera
from p3d_core._scene.rendering import Rendering
from p3d_core._scene.view import View


class Canvas:
    """Draws frames of one size into arrays, and keeps its caches from each frame to the next.

    `options` go to the backend. Threads that share a canvas take turns.

    >>> with Canvas((64, 48)) as canvas:
    ...     canvas.draw(p3d.cube(p3d.red, 1)).shape
    (48, 64, 4)
    """

    def __init__(
        self, size: Sequence[int], backend: str | None = None, *, antialias: bool = False, **options: object
    ) -> None:
        self._size = window_size("Canvas", size)
        antialias = checks.flag("Canvas", "antialias", antialias)
        self._lock = threading.Lock()
        self._assets = LoadedAssets()
        self._renderer, features = open_renderer(backend, options)
        keep_freed_memory()
        self._compiler = FrameCompiler(self._assets, features)
        self._backend_smooths = antialias and "antialias" in features
        self._samples = sample_count(self._size) if antialias and not self._backend_smooths else 1
        self._close_renderer = weakref.finalize(self, self._renderer.close)
        self._close_renderer.atexit = False
        self._stats = Stats()

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""
        return self._size

    @property
    def stats(self) -> Stats:
        """The last frame's `triangles`, `draw_calls` and `uploaded_bytes`, and the `resident_bytes` held."""
        return self._stats

    def draw(
        self, what: Drawable, camera: Camera | None = None, *, rendering: Rendering | None = None
    ) -> Bytes:
        """A new uint8 array (height, width, 4), with row 0 on top and straight alpha.

        `what` is shapes, a list of `View`, or an app as it starts. With shapes and no camera, one is fitted.
        """
        rendering = rendering_of("draw", what, rendering)
        return self._draw_views(views_of("draw", what, camera, self._size), rendering)

    def close(self) -> None:
        """Free the backend and the caches, as the end of a `with` block does. A second call does nothing."""
        with self._lock:
            if self._close_renderer.alive:
                del self._assets, self._compiler, self._renderer
                self._close_renderer()

    def __enter__(self) -> Self:
        self._check_open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _draw_views(self, views: tuple[View, ...], rendering: Rendering) -> Bytes:
        with self._lock:
            self._check_open()
            try:
                frame = self._compiler.compile(
                    views, self._size, rendering, samples=self._samples, antialias=self._backend_smooths
                )
                pixels = self._renderer.render(frame)
            finally:
                self._assets.end_frame()
            self._stats = frame_stats(frame, self._renderer.memory)
        return pixels if self._samples == 1 else reduce(pixels, self._samples)

    def _check_open(self) -> None:
        if not self._close_renderer.alive:
            raise InvalidState("this Canvas is closed: draw inside its `with` block, or make a new one")


class CanvasSettings(NamedTuple):
    """How to draw a picture, or every frame of a recording."""

    size: tuple[int, int]
    backend: str | None
    rendering: Rendering
    antialias: bool
    options: Mapping[str, object]

    def canvas(self) -> Canvas:
        return Canvas(self.size, self.backend, antialias=self.antialias, **self.options)
