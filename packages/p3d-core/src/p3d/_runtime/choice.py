"""Choosing a backend, and starting its renderer or its window."""

import contextlib
import heapq
import os
from collections.abc import Callable, Mapping
from typing import TypeVar

from p3d import _checks
from p3d._errors import BackendUnavailable
from p3d._runtime.compose import BorrowedWindow, Checked, Composer
from p3d.backend import Renderer, Window, WindowSpec
from p3d.backend._discovery import Loaded, Plugin, backends, plugins

T = TypeVar("T")

VARIABLE = "P3D_BACKEND"
_DRAW = "draw"
# Each of these is the package p3d-NAME in the workspace.
_OWN_BACKENDS = ("gl", "raytrace", "software", "svg")


class _NoLender(BackendUnavailable):
    """A backend has no window of its own, and no other could open one."""


def open_renderer(name: str | None, options: Mapping[str, object]) -> tuple[Renderer, frozenset[str]]:
    """A renderer that draws whole frames, and its backend's features.

    With no name, the backend is `P3D_BACKEND`, or else the best that works.
    """

    def start(backend: Loaded) -> tuple[Renderer, frozenset[str]]:
        started = backend.start("renderer", options=options)
        declined = () if getattr(started, "antialiases", True) else ("antialias",)
        return _whole(backend, started), backend.features.difference(declined)

    return _start(name, start, _DRAW)


def chosen_name(name: str | None) -> str:
    """The backend that `open_renderer` would try first."""
    return _start(name, lambda backend: backend.name, _DRAW)


def open_window(name: str | None, spec: WindowSpec, options: Mapping[str, object]) -> Window:
    """A window that shows whole frames, drawn by the backend that `open_renderer` would choose."""
    return _start(name, lambda backend: _window(backend, spec, options), "open a window")


def open_preview(name: str, options: Mapping[str, object]) -> Renderer:
    """A renderer that is quick enough for a window."""
    backend = named(name, plugins()).load()
    backend.probe()
    return _live_renderer(backend, options)


def none_installed() -> str:
    return f"no backend is installed, so {how_to_install('software')}"


def named(name: object, installed: list[Plugin], source: str = "") -> Plugin:
    """`source` tells where the name came from, if not from an argument."""
    if not isinstance(name, str):
        raise TypeError(f"backend must be a name, such as 'software', or None, got {_checks.describe(name)}")
    plugin = next((plugin for plugin in installed if plugin.name == name), None)
    if plugin is None:
        raise BackendUnavailable(f"the backend {name!r}{source} is not installed{_mend(name, installed)}")
    return plugin


def _live_renderer(backend: Loaded, options: Mapping[str, object]) -> Renderer:
    started = backend.start("renderer", options=options)
    return _whole(
        backend, backend.start("preview", started, options={}) if backend.has("preview") else started
    )


def _whole(backend: Loaded, started: Renderer) -> Renderer:
    renderer = Checked(backend.name, started)
    return renderer if "compose" in backend.features else Composer(renderer)


def _window(backend: Loaded, spec: WindowSpec, options: Mapping[str, object]) -> Window:
    def own_window(lender: Loaded, options: Mapping[str, object]) -> Window:
        window: Window = lender.start("window", spec, options=options)
        return window

    if backend.has("window") and "compose" in backend.features:
        return own_window(backend, options)
    with contextlib.ExitStack() as on_failure:
        renderer = on_failure.enter_context(contextlib.closing(_live_renderer(backend, options)))
        if backend.has("window"):
            window = own_window(backend, {})
        else:
            window = _best(lambda lender: own_window(lender, {}), "lend it a window", lending=True)
        on_failure.pop_all()
    return BorrowedWindow(window, renderer, backend.name, options)


def _start(name: str | None, start: Callable[[Loaded], T], purpose: str) -> T:
    source = ""
    if name is None:
        name, source = os.environ.get(VARIABLE, "").strip(), f" (from {VARIABLE})"
        if not name:
            return _best(start, purpose)
    installed = plugins()
    plugin = named(name, installed, source)
    try:
        backend = plugin.load()
        backend.probe()
        return start(backend)
    except BackendUnavailable as error:
        message = f"the backend {name!r}{source} can't {purpose} here: {str(error).rstrip('.')}"
        raise BackendUnavailable(message + _instead(name, installed, purpose == _DRAW)) from error


def _instead(name: str, installed: list[Plugin], drawing: bool) -> str:
    """Advice for when the backend `name` fails."""
    working = [info.name for info in backends() if info.available]
    # One that draws but opens no window mostly lacks a display, which the others would lack too.
    if name in working and not drawing:
        return ""
    if other := next((each for each in working if each != name), None):
        return f". The backend {other!r} works here: use backend={other!r} or --backend {other}"
    return _without_gpu(installed)


def _without_gpu(installed: list[Plugin]) -> str:
    if any(plugin.name == "software" for plugin in installed):
        return ""
    return f". For one that needs no GPU, {how_to_install('software')}"


def _best(start: Callable[[Loaded], T], purpose: str, lending: bool = False) -> T:
    """Start the highest in rank that works. A probe only lowers a rank, so those below are never probed."""
    installed, failures = plugins(), []
    queue: list[tuple[float, str, bool, Loaded]] = []
    for plugin in installed:
        try:
            backend = plugin.load()
        except BackendUnavailable as error:
            failures.append(f"{plugin.name}: {error}")
            continue
        if lending and not backend.has("window"):
            continue
        if backend.priority is None and not lending:
            failures.append(f"{plugin.name}: used only by name, as backend={plugin.name!r}")
        else:
            heapq.heappush(queue, (-(backend.priority or 0), backend.name, False, backend))
    while queue:
        _, name, probed, backend = heapq.heappop(queue)
        try:
            if probed:
                return start(backend)
            heapq.heappush(queue, (-backend.probe(), name, True, backend))
        except _NoLender as error:
            # The lenders' own failures are mostly in the list already.
            failures.append(f"{name}: {'it has no window of its own' if failures else error}")
        except BackendUnavailable as error:
            failures.append(f"{name}: {error}")
    if not installed:
        raise BackendUnavailable(none_installed())
    message = f"no backend can {purpose} here" + (f". Tried {'; '.join(failures)}" if failures else "")
    if lending:
        raise _NoLender(message + _without_gpu(installed))
    advice = _without_gpu(installed)
    raise BackendUnavailable(message if advice in message else message + advice)


def _mend(name: str, installed: list[Plugin]) -> str:
    names = sorted({plugin.name for plugin in installed})
    listed = f" (installed: {', '.join(names) or 'none'})"
    if name in _OWN_BACKENDS:
        return f"{listed}: {how_to_install(name)}"
    close = _checks.suggestion(name.lower(), {*names, *_OWN_BACKENDS})
    return listed + (close or ("" if names else f": {how_to_install('software')}"))


def how_to_install(name: str) -> str:
    # By path, since a bare name could fetch a stranger's package from the index.
    command = f"pip install ./packages/p3d-core ./packages/p3d-{name}"
    return f"install p3d-{name}: in a clone of p3d, run `{command}`"
