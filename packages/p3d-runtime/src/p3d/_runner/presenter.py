"""Drawing views in a window, under whatever the debug keys show."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from p3d._assets.loading import LoadedAssets
from p3d._devtools.debug_keys import DebugKeys
from p3d._devtools.frame_stats import Timing
from p3d._plugins.window_adapters import PluginWindow
from p3d._system.clock import Clock
from p3d._system.heap import keep_freed_memory
from p3d_core._contract.typing_areas import TypingArea, typing_areas
from p3d_core._contract.window import FullWindow
from p3d_core._frame.compiler import FrameCompiler
from p3d_core._frame.frame import Frame
from p3d_core._frame.stats import frame_stats
from p3d_core._geometry.area import Screen
from p3d_core._scene.view import View
from p3d_core._scene2d.primitives import Shape2d


class Presenter:
    """Draws the frames of one window, and keeps its caches from each to the next."""

    def __init__(
        self, window: FullWindow, debug: DebugKeys, clock: Clock, pause_panel: Callable[[Screen], Shape2d]
    ) -> None:
        self._window, self._debug, self._clock = window, debug, clock
        keep_freed_memory()
        self._assets = LoadedAssets(forgiving=True)
        features = window.features if isinstance(window, PluginWindow) else frozenset()
        # A window always limits its triangles, since F7 may hand its frames to another backend.
        self._compiler = FrameCompiler(self._assets, features - {"crowds"})
        self._pause_panel = pause_panel
        self._typing: tuple[TypingArea, ...] | None = None

    @property
    def ready(self) -> bool:
        """Whether a frame would be seen: not while the window is minimised, or the last is being traced."""
        return all(self._window.pixel_size) and not self._debug.preview.busy

    def draw(self, views: Sequence[View], screen: Screen, update_seconds: float, view_seconds: float) -> None:
        """Only when `ready`. The seconds that the program's own functions took are for the statistics."""
        debug, now = self._debug, self._clock.perf_counter
        started, size = now(), self._window.pixel_size
        # It may have been minimised since, if the program's `view` had to wait for kernels.
        if not all(size):
            return
        if debug.wants_screenshot:
            debug.save_screenshot(self._compile(views, screen, size), views)
        overlay = debug.overlay(screen, self._pause_panel)
        frame = self._compile((*views, *overlay), screen, size)
        if (typing := typing_areas(frame)) != self._typing:
            self._typing = typing
            self._window.expect_typing(typing)
        compiled = now()
        debug.preview.show(frame)
        self._assets.end_frame()
        if debug.stats:
            drawing = now() - compiled + debug.preview.seconds
            timing = Timing(update_seconds, view_seconds, compiled - started, drawing)
            apps_own = replace(frame, views=frame.views[: len(frame.views) - len(overlay)])
            debug.stats.measure(timing, frame_stats(apps_own, debug.preview.memory), frame.size)

    def _compile(self, views: Sequence[View], screen: Screen, size: tuple[int, int]) -> Frame:
        return self._compiler.compile(views, size, self._debug.rendering, scale=size[1] / screen.height)
