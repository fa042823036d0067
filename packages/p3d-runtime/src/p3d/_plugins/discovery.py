"""Finding the installed backends. Any fault of a plugin becomes a `BackendUnavailable` for that plugin alone."""

import contextlib
import functools
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from p3d._plugins.loaded_backend import LoadedBackend, as_unavailable
from p3d_core._errors import BackendUnavailable

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "p3d.backends"


@dataclass(frozen=True, slots=True)
class BackendInfo:
    """An installed backend, as `backends()` lists it."""

    name: str
    available: bool
    reason: str
    """Why it can't be used here, or `""` if it can."""


@dataclass(frozen=True, slots=True)
class Plugin:
    """An entry point, not yet imported."""

    name: str
    package: str
    entry: "EntryPoint"
    taken_by: str | None
    """The other package that owns this name, if there is one."""

    def load(self) -> LoadedBackend:
        if self.taken_by is not None:
            raise BackendUnavailable(
                f"{self.package} also takes the name {self.name!r}, which {self.taken_by} has: uninstall one"
            )
        with as_unavailable(f"{self.package} fails on import"):
            return LoadedBackend(self.name, self.package, self.entry, loadable)


def plugins() -> list[Plugin]:
    """Every entry point, by name. Of two with one name, the package called `p3d-NAME` has it."""
    return list(_scan(tuple((folder, _modified_time(folder)) for folder in sys.path)))


def loadable() -> Iterator[LoadedBackend]:
    for plugin in plugins():
        with contextlib.suppress(BackendUnavailable):
            yield plugin.load()


def _modified_time(folder: str) -> int | None:
    try:
        return os.stat(folder or ".").st_mtime_ns  # noqa: PTH116
    except OSError:
        return None


@functools.lru_cache(maxsize=1)
def _scan(_folders: object) -> list[Plugin]:
    """Scanning is slow, so it is cached until a folder on `sys.path` changes, as it does on an install."""
    from importlib import metadata

    found = []
    for entry in metadata.entry_points(group=GROUP):
        package = (entry.dist and entry.dist.name) or entry.value
        spelling = re.sub(r"[-_.]+", "-", package).lower()
        found.append(((entry.name, spelling != f"p3d-{entry.name}", spelling), package, entry))
    owners: dict[str, str] = {}
    result = []
    for _, package, entry in sorted(found, key=lambda item: item[0]):
        result.append(Plugin(entry.name, package, entry, owners.get(entry.name)))
        owners.setdefault(entry.name, package)
    return result


def backends() -> list[BackendInfo]:
    """The installed backends, each with its `name`, whether it is `available` here, and the `reason` if not.

    The one that `backend=None` would choose comes first, unless `P3D_BACKEND` names another.

    >>> usable = [backend.name for backend in backends() if backend.available]
    """
    listed = []
    for plugin in plugins():
        try:
            loaded = plugin.load()
            rank = loaded.probe()
            if not loaded.has_probe:
                with as_unavailable("it fails to start"):
                    loaded.renderer.call().close()
        except BackendUnavailable as error:
            listed.append(((2, 0.0), BackendInfo(plugin.name, False, str(error))))
        else:
            listed.append(((int(loaded.priority is None), -rank), BackendInfo(plugin.name, True, "")))
    return [info for _, info in sorted(listed, key=lambda item: item[0])]
