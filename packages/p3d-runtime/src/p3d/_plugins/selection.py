"""Choosing a backend, and starting its renderer."""

import heapq
import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TypeVar

from p3d._plugins.checked_renderer import Checked
from p3d._plugins.compositor import Composer
from p3d._plugins.discovery import Loaded, Plugin, backends, loadable, plugins
from p3d_core import checks
from p3d_core._contract.backend import Renderer
from p3d_core._errors import BackendUnavailable

T = TypeVar("T")

_VARIABLE = "P3D_BACKEND"
_DRAW, _NO_WINDOW = "draw", "no window of its own"
# Each of these is the package p3d-NAME in the workspace.
_OWN_BACKENDS = ("gl", "raytrace", "software", "svg", "web")


class NoLender(BackendUnavailable):
    """A backend has no window of its own, and no other could open one."""


def open_renderer(name: str | None, options: Mapping[str, object]) -> tuple[Renderer, frozenset[str]]:
    """A renderer that draws whole frames, and its backend's features.

    With no name, the backend is `P3D_BACKEND`, or else the best that works.
    """

    def start(backend: Loaded) -> tuple[Renderer, frozenset[str]]:
        backend.probe()
        started = backend.start("renderer", options=options)
        declined = () if getattr(started, "antialiases", True) else ("antialias",)
        return _whole(backend, started), backend.features.difference(declined)

    return start_chosen(name, start, _DRAW)


def preferred() -> str:
    """The backend that the environment names, if any."""
    return os.environ.get(_VARIABLE, "").strip()


def chosen_name(name: str | None) -> str:
    """The backend that `open_renderer` would try first."""

    def probed(backend: Loaded) -> str:
        backend.probe()
        return backend.name

    return start_chosen(name, probed, _DRAW)


def open_preview(name: str, options: Mapping[str, object]) -> Renderer:
    """A renderer that is quick enough for a window."""
    return live_renderer(named(name, plugins()).load(), options)


def none_installed() -> str:
    return f"no backend is installed, so {how_to_install('software')}"


def named(name: object, installed: list[Plugin], source: str = "") -> Plugin:
    """`source` tells where the name came from, if not from an argument."""
    if not isinstance(name, str):
        raise TypeError(f"backend must be a name, such as 'software', or None, got {checks.describe(name)}")
    plugin = next((plugin for plugin in installed if plugin.name == name), None)
    if plugin is None:
        raise BackendUnavailable(f"the backend {name!r}{source} is not installed{_mend(name, installed)}")
    return plugin


def live_renderer(backend: Loaded, options: Mapping[str, object]) -> Renderer:
    backend.probe()
    started = backend.start("renderer", options=options)
    return _whole(
        backend, backend.start("preview", started, options={}) if backend.has("preview") else started
    )


def _whole(backend: Loaded, started: Renderer) -> Renderer:
    renderer = Checked(backend.name, started)
    return renderer if "compose" in backend.features else Composer(renderer)


def start_chosen(name: str | None, start: Callable[[Loaded], T], purpose: str) -> T:
    """`start` probes the backend, if it needs more of it than `export`."""
    source = ""
    if name is None:
        name, source = preferred(), f" (from {_VARIABLE})"
        if not name:
            return start_best(start, purpose)
    installed = plugins()
    plugin = named(name, installed, source)
    try:
        return start(plugin.load())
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


def start_best(start: Callable[[Loaded], T], purpose: str, lending: bool = False) -> T:
    """Start the highest in rank that works. A probe only lowers a rank, so those below are never probed."""
    installed, pages = plugins(), []
    failures: dict[str, list[str]] = defaultdict(list)
    queue: list[tuple[float, str, bool, Loaded]] = []
    for plugin in installed:
        try:
            backend = plugin.load()
        except BackendUnavailable as error:
            failures[str(error)].append(plugin.name)
            continue
        unasked_page = purpose != _DRAW and backend.page is not None and has_desktop_window()
        if lending and (unasked_page or not backend.has("window")):
            continue
        if unasked_page:
            pages.append(backend.name)
        elif backend.priority is None and not lending:
            failures[f"used only by name, as backend={plugin.name!r}"].append(plugin.name)
        else:
            heapq.heappush(queue, (-(backend.priority or 0), backend.name, False, backend))
    lenders = (
        set() if purpose == _DRAW else {each.name for each in loadable() if each.has("window")} - {*pages}
    )
    while queue:
        _, name, probed, backend = heapq.heappop(queue)
        failed = {each for names in failures.values() for each in names}
        if not backend.has("window") and lenders and lenders <= failed:
            # Starting its renderer, only to find no window for it, might mean compiling it.
            failures[_NO_WINDOW].append(name)
            continue
        try:
            if probed:
                return start(backend)
            heapq.heappush(queue, (-backend.probe(), name, True, backend))
        except NoLender as error:
            # The lenders' own failures are mostly in the list already.
            failures[_NO_WINDOW if failures else str(error)].append(name)
        except BackendUnavailable as error:
            failures[str(error)].append(name)
    if not installed:
        raise BackendUnavailable(none_installed())
    tried = "; ".join(f"{' and '.join(names)}: {reason}" for reason, names in failures.items())
    message = f"no backend can {purpose} here" + (f". Tried {tried}" if tried else "")
    if pages:
        message += f". To play in a browser, use backend={pages[0]!r} or --backend {pages[0]}"
    if lending:
        raise NoLender(message + _without_gpu(installed))
    advice = _without_gpu(installed)
    raise BackendUnavailable(message if advice in message else message + advice)


def has_desktop_window() -> bool:
    """Whether some backend is installed whose window is no page. It may yet lack a display."""
    return any(backend.has("window") and backend.page is None for backend in loadable())


def _mend(name: str, installed: list[Plugin]) -> str:
    names = sorted({plugin.name for plugin in installed})
    listed = f" (installed: {', '.join(names) or 'none'})"
    if name in _OWN_BACKENDS:
        return f"{listed}: {how_to_install(name)}"
    close = checks.suggestion(name.lower(), {*names, *_OWN_BACKENDS})
    return listed + (close or ("" if names else f": {how_to_install('software')}"))


def how_to_install(name: str) -> str:
    # By path, since a bare name could fetch a stranger's package from the index.
    command = f"pip install ./packages/p3d-core ./packages/p3d-{name}"
    return f"install p3d-{name}: in a clone of p3d, run `{command}`"
