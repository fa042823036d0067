"""Choosing a backend, and starting its renderer."""

import heapq
import os
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from p3d._plugins.checked_renderer import CheckedRenderer
from p3d._plugins.compositor import Compositor
from p3d._plugins.discovery import Plugin, backends, loadable, plugins
from p3d._plugins.loaded_backend import LoadedBackend, Options
from p3d._system.install_advice import OWN_BACKENDS, PORTABLE_BACKEND, backend_install_advice
from p3d_core import checks
from p3d_core._contract.backend import FullRenderer, Renderer
from p3d_core._errors import BackendUnavailable

T = TypeVar("T")

_VARIABLE = "P3D_BACKEND"
_NO_WINDOW = "no window of its own"
# What a backend is chosen for, as an error message words it.
DRAW, OPEN_WINDOW, LEND_WINDOW = "draw", "open a window", "lend it a window"


class NoLender(BackendUnavailable):
    """A backend has no window of its own, and no other could open one."""


def open_renderer(name: str | None, options: Options) -> tuple[FullRenderer, frozenset[str]]:
    """A renderer that draws whole frames, and its backend's features."""

    def start(backend: LoadedBackend) -> tuple[FullRenderer, frozenset[str]]:
        renderer = _adapted(backend, backend.start(backend.renderer, options=options))
        return renderer, backend.features if renderer.antialiases else backend.features - {"antialias"}

    return start_chosen(name, start, DRAW)


def open_preview(name: str, options: Options) -> FullRenderer:
    """A renderer that is quick enough for a window."""
    return live_renderer(named(name, plugins()).load(), options)


def live_renderer(backend: LoadedBackend, options: Options) -> FullRenderer:
    renderer = backend.start(backend.renderer, options=options)
    if backend.preview:
        renderer = backend.start(backend.preview, renderer, options={})
    return _adapted(backend, renderer)


def _adapted(backend: LoadedBackend, renderer: Renderer) -> FullRenderer:
    checked = CheckedRenderer(backend.name, renderer)
    return checked if "compose" in backend.features else Compositor(checked)


def preferred() -> str:
    """The backend that the environment names, if any."""
    return os.environ.get(_VARIABLE, "").strip()


def chosen_name(name: str | None) -> str:
    """The backend that `open_renderer` would try first."""

    def probed(backend: LoadedBackend) -> str:
        backend.probe()
        return backend.name

    return start_chosen(name, probed, DRAW)


def named(name: object, installed: list[Plugin], source: str = "") -> Plugin:
    """The plugin with this name. `source` says where the name came from, if not from an argument."""
    if not isinstance(name, str):
        got = checks.describe(name)
        raise TypeError(f"backend must be a name, such as {PORTABLE_BACKEND!r}, or None, got {got}")
    if plugin := next((plugin for plugin in installed if plugin.name == name), None):
        return plugin
    names = sorted({plugin.name for plugin in installed})
    if name in OWN_BACKENDS:
        fix = f": {backend_install_advice(name)}"
    else:
        close = checks.suggestion(name.lower(), {*names, *OWN_BACKENDS})
        fix = close or ("" if names else f": {backend_install_advice()}")
    listed = ", ".join(names) or "none"
    raise BackendUnavailable(f"the backend {name!r}{source} is not installed (installed: {listed}){fix}")


def start_chosen(name: str | None, start: Callable[[LoadedBackend], T], purpose: str) -> T:
    """Call `start` with the named backend, or else that of `P3D_BACKEND`, or else the best that works."""
    source = ""
    if name is None:
        name, source = preferred(), f" (from {_VARIABLE})"
        if not name:
            return start_best(start, purpose)
    plugin = named(name, plugins(), source)
    try:
        return start(plugin.load())
    except BackendUnavailable as error:
        message = f"the backend {name!r}{source} can't {purpose} here: {str(error).rstrip('.')}"
        raise BackendUnavailable(message + _alternative_advice(name, purpose)) from error


def start_best(start: Callable[[LoadedBackend], T], purpose: str) -> T:
    """Start the highest in rank that works. A probe only lowers a rank, so those below are never probed."""
    if not (installed := plugins()):
        raise BackendUnavailable(none_installed())
    failures: dict[str, list[str]] = defaultdict(list)
    queue: list[tuple[float, str, bool, LoadedBackend]] = []
    lending, skip_pages = purpose == LEND_WINDOW, purpose != DRAW and has_desktop_window()
    pages, lenders = [], set()
    for plugin in installed:
        try:
            backend = plugin.load()
        except BackendUnavailable as error:
            failures[str(error)].append(plugin.name)
            continue
        if skip_pages and backend.page is not None:
            pages.append(backend.name)
            continue
        if backend.window and purpose != DRAW:
            lenders.add(backend.name)
        if backend.priority is None and not lending:
            failures[f"used only by name, as backend={plugin.name!r}"].append(plugin.name)
        elif backend.window or not lending:
            heapq.heappush(queue, (-(backend.priority or 0), backend.name, False, backend))
    while queue:
        _, name, probed, backend = heapq.heappop(queue)
        failed = {each for names in failures.values() for each in names}
        try:
            if not backend.window and lenders and lenders <= failed:
                # Starting its renderer might mean compiling it, only to find no window for it.
                failures[_NO_WINDOW].append(name)
            elif probed:
                return start(backend)
            else:
                heapq.heappush(queue, (-backend.probe(), name, True, backend))
        except BackendUnavailable as error:
            # The text of a `NoLender` mostly repeats failures that are listed already.
            failures[_NO_WINDOW if failures and isinstance(error, NoLender) else str(error)].append(name)

    tried = "; ".join(f"{' and '.join(names)}: {reason}" for reason, names in failures.items())
    message = f"no backend can {purpose} here" + (f". Tried {tried}" if tried else "")
    if pages and not lending:
        message += f". To play in a browser, use backend={pages[0]!r} or --backend {pages[0]}"
    if (advice := _no_gpu_advice()) not in message:
        message += advice
    raise NoLender(message) if lending else BackendUnavailable(message)


def has_desktop_window() -> bool:
    """Whether a backend is installed whose window is not a page in a browser. It may still lack a display."""
    return any(backend.window and backend.page is None for backend in loadable())


def none_installed() -> str:
    return f"no backend is installed, so {backend_install_advice()}"


def _alternative_advice(failed: str, purpose: str) -> str:
    working = [info.name for info in backends() if info.available]
    # A backend that draws but opens no window mostly lacks a display, which the others would lack too.
    if failed in working and purpose != DRAW:
        return ""
    if other := next((each for each in working if each != failed), None):
        return f". The backend {other!r} works here: use backend={other!r} or --backend {other}"
    return _no_gpu_advice()


def _no_gpu_advice() -> str:
    if any(plugin.name == PORTABLE_BACKEND for plugin in plugins()):
        return ""
    return f". For one that needs no GPU, {backend_install_advice()}"
