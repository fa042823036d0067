"""Opening a window: the backend's own, or one that another backend lends it."""

import contextlib
from collections.abc import Callable, Iterator

from p3d._plugins.discovery import loadable
from p3d._plugins.loaded_backend import LoadedBackend, Options
from p3d._plugins.selection import (
    LEND_WINDOW,
    OPEN_WINDOW,
    NoLender,
    has_desktop_window,
    live_renderer,
    preferred,
    start_best,
    start_chosen,
)
from p3d._plugins.window_adapters import BorrowedWindow, FileWindow, PluginWindow
from p3d_core._contract.window import FullWindow, Window, WindowSpec
from p3d_core._errors import BackendUnavailable


def open_window(name: str | None, spec: WindowSpec, options: Options) -> FullWindow:
    """A window that shows whole frames, drawn by the backend that `open_renderer` would choose."""

    def start(backend: LoadedBackend) -> FullWindow:
        if backend.window and "compose" in backend.features:
            return PluginWindow(_open(backend, spec, options), backend.features)
        if backend.window:
            return _borrowed(backend, options, lambda: _open(backend, spec, {}))
        page = next((each for each in loadable() if each.page is not None), None)
        if page and (name or preferred()):
            return _on_page_or_desktop(backend, page, spec, options)
        return _on_best_lender(backend, spec, options)

    return start_chosen(name, start, OPEN_WINDOW)


@contextlib.contextmanager
def closing_window(window: FullWindow) -> Iterator[FullWindow]:
    """Closes the window at the end. One that outlasts its program, as a page does, first gets any error."""
    with contextlib.closing(window):
        try:
            yield window
        except Exception as error:
            window.show_error(error)
            raise


def _on_page_or_desktop(
    backend: LoadedBackend, page: LoadedBackend, spec: WindowSpec, options: Options
) -> FullWindow:
    """The window of a backend that has none. An option that only the page takes asks for the page."""
    assert page.window is not None
    known = backend.renderer.options() or {}
    page_only = {name: each for name, each in (page.window.options() or {}).items() if name not in known}
    for_page = {name: value for name, value in options.items() if name in page_only}
    for_backend = {name: value for name, value in options.items() if name not in page_only}
    if suffix := min(backend.suffixes.intersection(page.page or ()), default=None):
        if not for_page and has_desktop_window():
            with contextlib.suppress(BackendUnavailable):
                return _on_best_lender(backend, spec, options)
        export = backend.exporter(suffix, for_backend)
        return FileWindow(_open(page, spec, for_page), export, suffix, backend.features)
    if for_page:
        return _borrowed(backend, for_backend, lambda: _open(page, spec, for_page))
    try:
        return _on_best_lender(backend, spec, options)
    except NoLender as error:
        examples = [f"{name}={each.example}" for name, each in page_only.items() if each.example is not None]
        if not examples:
            raise
        raise NoLender(f"{error}. To see it in a browser, add {examples[0]} or -O {examples[0]}") from error


def _on_best_lender(backend: LoadedBackend, spec: WindowSpec, options: Options) -> FullWindow:
    return _borrowed(backend, options, lambda: start_best(lambda each: _open(each, spec, {}), LEND_WINDOW))


def _borrowed(backend: LoadedBackend, options: Options, lend: Callable[[], Window]) -> FullWindow:
    with contextlib.ExitStack() as on_failure:
        renderer = on_failure.enter_context(contextlib.closing(live_renderer(backend, options)))
        window = BorrowedWindow(lend(), renderer, backend, options)
        on_failure.pop_all()
    return window


def _open(backend: LoadedBackend, spec: WindowSpec, options: Options) -> Window:
    assert backend.window is not None
    return backend.start(backend.window, spec, options=options)
