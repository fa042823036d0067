"""Reads a plugin's backend into typed attributes, with a default for each optional member."""

import contextlib
import inspect
import numbers
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from p3d_core import checks
from p3d_core._contract.backend import API_VERSION, Renderer
from p3d_core._contract.options import Option
from p3d_core._contract.window import Window
from p3d_core._errors import BackendUnavailable

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

T = TypeVar("T")
Options = Mapping[str, object]

# The result of each probe, by the id of its backend. The backend is held too, so that the id is not reused.
_probed: dict[int, tuple[object, object]] = {}


@contextlib.contextmanager
def as_unavailable(doing: str, *passing: type[Exception]) -> Iterator[None]:
    """Turn what a plugin raises into `BackendUnavailable`, except the `passing` types."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, (BackendUnavailable, *passing)):
            raise
        raise BackendUnavailable(f"{doing} with {type(error).__name__}: {error}") from error


@dataclass(frozen=True, slots=True)
class Function(Generic[T]):
    """One function of a backend, which takes `positional` arguments and then its options."""

    call: Callable[..., T]
    positional: int
    declared: list[Option] | None

    def options(self) -> dict[str, Option] | None:
        """By name: those that are declared, or else its keyword parameters. `None` if it takes any."""
        if self.declared is not None:
            return {option.name: option for option in self.declared}
        parameters = list(inspect.signature(self.call).parameters.values())
        if any(each.kind is each.VAR_KEYWORD for each in parameters):
            return None
        return {
            each.name: Option(each.name, example=None if each.default is each.empty else each.default)
            for each in parameters[self.positional :]
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        }


class LoadedBackend:
    """A backend that keeps the contract. A function that it lacks is `None`.

    `installed` lists all backends, so that an error can name the one that a stray option belongs to.
    """

    def __init__(
        self, name: str, package: str, entry: "EntryPoint", installed: Callable[[], Iterable["LoadedBackend"]]
    ) -> None:
        self.name, self._installed = name, installed
        self._backend = backend = entry.load()
        if (version := getattr(backend, "api_version", None)) != API_VERSION:
            raise BackendUnavailable(
                f"{package} has api_version {version!r}, but this p3d-core needs {API_VERSION}: "
                "install versions that match"
            )
        if (renderer := _function(backend, "renderer", 0)) is None:
            raise BackendUnavailable(f"{entry.value} has no function renderer(**options)")
        self.renderer: Function[Renderer] = renderer
        self.window: Function[Window] | None = _function(backend, "window", 1)
        self.preview: Function[Renderer] | None = _function(backend, "preview", 1)
        self.export: Function[object] | None = _function(backend, "export", 2)
        self.export_clip: Function[object] | None = _function(backend, "export_clip", 3)
        self.has_probe = callable(getattr(backend, "probe", None))

        priority = getattr(backend, "priority", None)
        self.priority = None if priority is None else checks.finite(name, "priority", priority)
        suffixes = getattr(backend, "suffixes", ())
        if not all(re.fullmatch(r"\.[a-z0-9]+", suffix) for suffix in suffixes):
            raise BackendUnavailable(f"its suffixes must be a set such as {{'.svg'}}, got {suffixes!r}")
        if suffixes and self.export is None:
            raise BackendUnavailable(f"{entry.value} has suffixes but no function export(frame, suffix)")
        self.suffixes: frozenset[str] = frozenset(suffixes)
        self.features: frozenset[str] = frozenset(getattr(backend, "features", ()))
        self.export_scale: int = getattr(backend, "export_scale", 1)
        page = getattr(backend, "page", None) if self.window else None
        self.page: frozenset[str] | None = None if page is None else frozenset(page)

    def probe(self) -> float:
        """Its rank on this machine."""
        priority, key = self.priority or 0.0, id(self._backend)
        if key not in _probed:
            with as_unavailable("its probe fails"):
                _probed[key] = self._backend, self._backend.probe() if self.has_probe else None
        rank = _probed[key][1]
        if isinstance(rank, numbers.Real) and not isinstance(rank, bool):
            return min(priority, float(rank))
        return priority

    def start(self, function: Function[T], *arguments: object, options: Options) -> T:
        """Probe, and call one of its functions. Given options, a `TypeError` or `ValueError` is about them."""
        self.probe()
        options = self._checked(function, options)
        with as_unavailable("it fails to start", *((TypeError, ValueError) if options else ())):
            return function.call(*arguments, **options)

    def exporter(self, suffix: str, options: Options, clip: bool = False) -> Callable[..., bytes]:
        """Its `export` or `export_clip`, with the options checked now and the result at each call."""
        name, function = ("export_clip", self.export_clip) if clip else ("export", self.export)
        assert function is not None
        options = self._checked(function, options)

        def export(*arguments: object) -> bytes:
            contents = function.call(*arguments, suffix, **options)
            if not isinstance(contents, bytes):
                raise BackendUnavailable(
                    f"the backend {self.name!r} is faulty: {name} must return bytes, "
                    f"but returned {checks.describe(contents)}"
                )
            return contents

        return export

    def _checked(self, function: Function[T], options: Options) -> Options:
        if not options or (known := function.options()) is None:
            return options
        for name in options:
            if name not in known:
                listed = f"its options: {', '.join(known)}" if known else "it has no options"
                fix = checks.suggestion(name, known) or self._other_owner(name)
                raise TypeError(f"the {self.name} backend has no option {name!r} ({listed}){fix}")
        return {name: known[name].check(name, value) for name, value in options.items()}

    def _other_owner(self, option: str) -> str:
        """The advice to name another backend, if one draws with this option."""
        for other in self._installed():
            if other.name != self.name and option in (other.renderer.options() or ()):
                return f": it is one of backend={other.name!r}"
        return ""


def _function(backend: object, name: str, positional: int) -> Function[Any] | None:
    if not callable(call := getattr(backend, name, None)):
        return None
    options = getattr(backend, "options", None)
    # A plugin that declares none may use the name `options` for something of its own.
    if not (isinstance(options, tuple | list) and options and all(type(each) is Option for each in options)):
        return Function(call, positional, None)
    scopes = ("export",) if name.startswith("export") else (name, None)
    return Function(call, positional, [option for option in options if option.only in scopes])
