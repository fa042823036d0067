"""Adapts a plugin's window to `FullWindow`, for its own backend or for one that borrows it."""

from collections.abc import Callable, Sequence, Set
from typing import cast

from p3d._plugins.checked_renderer import memory_of
from p3d._plugins.loaded_backend import LoadedBackend, Options
from p3d_core._app.events import Event
from p3d_core._contract.backend import Renderer
from p3d_core._contract.typing_areas import TypingArea
from p3d_core._contract.window import PageWindow, Window
from p3d_core._frame.frame import Frame
from p3d_core._frame.stats import Memory
from p3d_core._geometry.arrays import Bytes


class PluginWindow:
    """A plugin's window with its optional members filled in."""

    def __init__(self, window: Window, features: Set[str] = frozenset()) -> None:
        """`features` are those of the backend that draws in it."""
        self._window, self.features = window, features
        self._renderer: Renderer = window
        self.trace_key: str = getattr(window, "trace_key", "")
        self.play_sound = getattr(window, "play_sound", None)

    @property
    def size(self) -> tuple[int, int]:
        return self._window.size

    @property
    def pixel_size(self) -> tuple[int, int]:
        return self._window.pixel_size

    @property
    def closed(self) -> bool:
        return self._window.closed

    @property
    def vsync(self) -> bool:
        return self._window.vsync

    @property
    def memory(self) -> Memory | None:
        return memory_of(self._renderer)

    def poll(self) -> Sequence[Event]:
        return self._window.poll()

    def show(self, frame: Frame) -> None:
        self._window.show(frame)

    def show_pixels(self, pixels: Bytes) -> None:
        self._window.show_pixels(pixels)

    def render(self, frame: Frame) -> Bytes:
        return self._renderer.render(frame)

    def capture_mouse(self, captured: bool) -> None:
        self._window.capture_mouse(captured)

    def wait_until_open(self) -> None:
        if wait := getattr(self._window, "wait_until_open", None):
            wait()

    def expect_typing(self, areas: Sequence[TypingArea]) -> None:
        if expect := getattr(self._window, "expect_typing", None):
            expect(areas)

    def show_error(self, error: Exception) -> None:
        if show := getattr(self._window, "show_error", None):
            show(error)

    def close(self) -> None:
        self._window.close()


class BorrowedWindow(PluginWindow):
    """One backend's window, showing the pixels that `backend` draws with `options`."""

    def __init__(self, window: Window, renderer: Renderer, backend: LoadedBackend, options: Options) -> None:
        super().__init__(window, backend.features)
        self._renderer, self.backend, self.options = renderer, backend.name, options
        self.trace_key, self._open = "", True

    def show(self, frame: Frame) -> None:
        size = self.pixel_size
        pixels = self._renderer.render(frame)
        # The window takes events while a renderer calls `show_wait`.
        if self.pixel_size == size:
            self._window.show_pixels(pixels)

    def close(self) -> None:
        if self._open:
            self._open = False
            try:
                self._window.close()
            finally:
                self._renderer.close()


class FileWindow(PluginWindow):
    """A page that shows each frame as the file that another backend exports. It takes screenshots itself."""

    def __init__(
        self, page: Window, export: Callable[[Frame], bytes], suffix: str, features: Set[str]
    ) -> None:
        super().__init__(page, features)
        self._show_file, self._export, self._suffix = cast(PageWindow, page).show_file, export, suffix

    def show(self, frame: Frame) -> None:
        self._show_file(self._export(frame), self._suffix)
