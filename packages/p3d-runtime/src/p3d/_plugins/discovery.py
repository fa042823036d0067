"""Finding the installed backends. Whatever one of them does wrong becomes its own `BackendUnavailable`."""

import contextlib
import functools
import inspect
import numbers
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from p3d_core import checks
from p3d_core._contract.backend import API_VERSION, Backend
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
    """The package that has this name, if it is another."""

    def load(self) -> "Loaded":
        if self.taken_by is not None:
            raise BackendUnavailable(
                f"{self.package} also takes the name {self.name!r}, which {self.taken_by} has: uninstall one"
            )
        with blamed(f"{self.package} fails on import"):
            backend = self.entry.load()
            version = getattr(backend, "api_version", None)
            if version != API_VERSION:
                raise BackendUnavailable(
                    f"{self.package} has api_version {version!r}, but this p3d-core needs {API_VERSION}: "
                    "install versions that match"
                )
            if not callable(getattr(backend, "renderer", None)):
                raise BackendUnavailable(f"{self.entry.value} has no function renderer(**options)")
            priority = getattr(backend, "priority", None)
            priority = None if priority is None else checks.finite(self.name, "priority", priority)
            suffixes = getattr(backend, "suffixes", ())
            if not all(re.fullmatch(r"\.[a-z0-9]+", suffix) for suffix in suffixes):
                raise BackendUnavailable(f"its suffixes must be a set such as {{'.svg'}}, got {suffixes!r}")
            if suffixes and not callable(getattr(backend, "export", None)):
                raise BackendUnavailable(
                    f"{self.entry.value} has suffixes but no function export(frame, suffix)"
                )
            features = frozenset(getattr(backend, "features", ()))
            return Loaded(self.name, backend, features, priority, frozenset(suffixes))


@dataclass(frozen=True, slots=True)
class Loaded:
    """A backend that keeps the contract, with its optional parts filled in."""

    name: str
    backend: Backend
    features: frozenset[str]
    priority: float | None
    suffixes: frozenset[str]

    def has(self, function: str) -> bool:
        return callable(getattr(self.backend, function, None))

    @property
    def page(self) -> frozenset[str] | None:
        """If its window is a page in a browser, the suffixes of the files that the page can show."""
        suffixes = getattr(self.backend, "page", None)
        return None if suffixes is None or not self.has("window") else frozenset(suffixes)

    def option_names(self, function: str, skipped: int) -> list[str] | None:
        """The keywords of a function after its first `skipped` parameters, or `None` if it takes any."""
        parameters = list(inspect.signature(getattr(self.backend, function)).parameters.values())
        if any(item.kind is item.VAR_KEYWORD for item in parameters):
            return None
        named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
        return [item.name for item in parameters[skipped:] if item.kind in named]

    def probe(self) -> float:
        """Its rank on this machine."""
        priority = self.priority or 0.0
        if not self.has("probe"):
            return priority
        if id(self.backend) not in _probed:
            with blamed("its probe fails"):
                _probed[id(self.backend)] = self.backend, self.backend.probe()  # type: ignore[attr-defined]
        rank = _probed[id(self.backend)][1]
        if isinstance(rank, numbers.Real) and not isinstance(rank, bool):
            return min(priority, float(rank))
        return priority

    def start(self, function: str, *arguments: object, options: Mapping[str, object]) -> Any:
        """Call `renderer` or `window`. Given options, its `TypeError` or `ValueError` is about them."""
        start = getattr(self.backend, function)
        self._check_options(function, len(arguments), options)
        with blamed("it fails to start", *((TypeError, ValueError) if options else ())):
            return start(*arguments, **options)

    def exporter(
        self, suffix: str, options: Mapping[str, object], clip: bool = False
    ) -> Callable[..., bytes]:
        """Its `export` or `export_clip`, with the names of the options checked now and the result at each call."""
        function = "export_clip" if clip else "export"
        self._check_options(function, 2 + clip, options)

        def checked(*arguments: object) -> bytes:
            contents = getattr(self.backend, function)(*arguments, suffix, **options)
            if not isinstance(contents, bytes):
                raise BackendUnavailable(
                    f"the backend {self.name!r} is faulty: {function} must return bytes, "
                    f"but returned {checks.describe(contents)}"
                )
            return contents

        return checked

    def _check_options(self, function: str, skipped: int, options: Mapping[str, object]) -> None:
        if not options or (known := self.option_names(function, skipped)) is None:
            return
        for option in options:
            if option not in known:
                listed = f"its options: {', '.join(known)}" if known else "it has no options"
                mend = checks.suggestion(option, known) or _owner_of(option, self.name)
                raise TypeError(f"the {self.name} backend has no option {option!r} ({listed}){mend}")


def _owner_of(option: str, refuser: str) -> str:
    """The advice to name another backend, if one draws with this option."""
    for other in loadable():
        if other.name != refuser and option in (other.option_names("renderer", 0) or ()):
            return f": it is one of backend={other.name!r}"
    return ""


# By the identity of each backend, which is held here so that no other object can get the same.
_probed: dict[int, tuple[Backend, object]] = {}


@contextlib.contextmanager
def blamed(doing: str, *passing: type[Exception]) -> Iterator[None]:
    """Turn what a plugin raises into `BackendUnavailable`, except the `passing` types."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, (BackendUnavailable, *passing)):
            raise
        raise BackendUnavailable(f"{doing} with {type(error).__name__}: {error}") from error


def plugins() -> list[Plugin]:
    """Every entry point, by name. Of two with one name, the package called `p3d-NAME` has it."""
    return list(_scan(tuple((folder, _changed(folder)) for folder in sys.path)))


def loadable() -> Iterator[Loaded]:
    for plugin in plugins():
        with contextlib.suppress(BackendUnavailable):
            yield plugin.load()


def _changed(folder: str) -> int | None:
    try:
        return os.stat(folder or ".").st_mtime_ns  # noqa: PTH116
    except OSError:
        return None


@functools.lru_cache(maxsize=1)
def _scan(_folders: object) -> list[Plugin]:
    """Slow, so it is kept until a folder on the path changes, as one does when a package comes or goes."""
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
            if not loaded.has("probe"):
                with blamed("it fails to start"):
                    loaded.backend.renderer().close()
        except BackendUnavailable as error:
            listed.append(((2, 0.0), BackendInfo(plugin.name, False, str(error))))
        else:
            listed.append(((int(loaded.priority is None), -rank), BackendInfo(plugin.name, True, "")))
    return [info for _, info in sorted(listed, key=lambda item: item[0])]
