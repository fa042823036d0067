"""Opening a window: the backend's own, or one that another backend lends it."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from p3d._plugins.checked_renderer import memory_of
from p3d._plugins.discovery import Loaded, loadable
from p3d._plugins.selection import (
    NoLender,
    has_desktop_window,
    live_renderer,
    preferred,
    start_best,
    start_chosen,
)
from p3d_core._app.events import Event
from p3d_core._contract.backend import Renderer
from p3d_core._contract.window import Window, WindowSpec
from p3d_core._errors import BackendUnavailable
from p3d_core._frame.frame import Frame
from p3d_core._frame.stats import Memory
from p3d_core._geometry.arrays import Bytes

_Options = Mapping[str, object]


def open_window(name: str | None, spec: WindowSpec, options: _Options) -> Window:
    """A window that shows whole frames, drawn by the backend that `open_renderer` would choose."""
    by_name = bool(name or preferred())
    return start_chosen(name, lambda backend: _window(backend, spec, options, by_name), "open a window")


def wait_until_open(window: Window) -> None:
    """Hold the game until its player can see it: a page opens some time after its window is made."""
    if wait := getattr(window, "wait_until_open", None):
        wait()


@contextlib.contextmanager
def closing_window(window: Window) -> Iterator[Window]:
    """Closes the window at the end. One that outlasts its program, as a page does, first gets any error."""
    with contextlib.closing(window):
        try:
            yield window
        except Exception as error:
            _show_error(window, error)
            raise


def _show_error(window: Window, error: Exception) -> None:
    if show := getattr(window, "show_error", None):
        show(error)


def _window(backend: Loaded, spec: WindowSpec, options: _Options, by_name: bool) -> Window:
    if backend.has("window"):
        if "compose" in backend.features:
            return _own(backend, spec, options)
        return _borrowed(backend, options, lambda: _own(backend, spec, {}))

    def lent() -> Window:
        return start_best(lambda lender: _own(lender, spec, {}), "lend it a window", lending=True)

    page = next((each for each in loadable() if each.page is not None), None)
    if page is None or not by_name:
        return _borrowed(backend, options, lent)
    # An option that only the page knows, such as `port`, asks for the page.
    known = backend.option_names("renderer", 0) or ()
    page_options = page.option_names("window", 1) or ()
    theirs = {key: value for key, value in options.items() if key in page_options and key not in known}
    rest = {key: value for key, value in options.items() if key not in theirs}
    suffix = min(backend.suffixes.intersection(page.page or ()), default=None)
    if suffix is None:
        try:
            return _borrowed(backend, rest, (lambda: _own(page, spec, theirs)) if theirs else lent)
        except NoLender as error:
            if "port" not in page_options or "port" in known:
                raise
            raise NoLender(f"{error}. To see it in a browser, add port=0 or -O port=0") from error
    if not theirs and has_desktop_window():
        with contextlib.suppress(BackendUnavailable):
            return _borrowed(backend, options, lent)
    export = backend.exporter(suffix, rest)
    return _FileWindow(_own(page, spec, theirs), export, suffix, backend.name, rest)


def _own(backend: Loaded, spec: WindowSpec, options: _Options) -> Window:
    backend.probe()
    window: Window = backend.start("window", spec, options=options)
    return window


def _borrowed(backend: Loaded, options: _Options, lend: Callable[[], Window]) -> Window:
    with contextlib.ExitStack() as on_failure:
        renderer = on_failure.enter_context(contextlib.closing(live_renderer(backend, options)))
        window = BorrowedWindow(lend(), renderer, backend.name, options)
        on_failure.pop_all()
    return window


class BorrowedWindow:
    """One backend's window, showing what another draws."""

    def __init__(
        self, window: Window, renderer: Renderer, backend: str, options: Mapping[str, object]
    ) -> None:
        self._window, self._renderer = window, renderer
        self.backend, self.options = backend, options
        self._open = True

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
        self._window.show_pixels(self._renderer.render(frame))

    def show_pixels(self, pixels: Bytes) -> None:
        self._window.show_pixels(pixels)

    def render(self, frame: Frame) -> Bytes:
        return self._renderer.render(frame)

    def capture_mouse(self, captured: bool) -> None:
        self._window.capture_mouse(captured)

    def wait_until_open(self) -> None:
        wait_until_open(self._window)

    def show_error(self, error: Exception) -> None:
        _show_error(self._window, error)

    def close(self) -> None:
        if self._open:
            self._open = False
            try:
                self._window.close()
            finally:
                self._renderer.close()


class _FileWindow(BorrowedWindow):
    """A page that shows each frame as the file that another backend exports. It takes screenshots itself."""

    def __init__(
        self, page: Any, export: Callable[[Frame], bytes], suffix: str, backend: str, options: _Options
    ) -> None:
        super().__init__(page, page, backend, options)
        self._show_file, self._export, self._suffix = page.show_file, export, suffix

    def show(self, frame: Frame) -> None:
        self._show_file(self._export(frame), self._suffix)
