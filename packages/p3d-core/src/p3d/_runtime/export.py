"""Choosing the backend that writes a kind of file itself, such as SVG."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from p3d._errors import BackendUnavailable
from p3d._runtime.choice import VARIABLE, how_to_install, named
from p3d.backend import Frame
from p3d.backend._discovery import Loaded, plugins

# The backends of the workspace that write files, so that a missing one can be named.
_OWN_SUFFIXES = {".svg": "svg"}


def exporter(
    file: Path, name: str | None, options: Mapping[str, object], pixel_suffixes: Iterable[str]
) -> Callable[[Frame], bytes]:
    """What makes the contents of `file`. `P3D_BACKEND` counts only where it names one that can."""
    suffix, installed = file.suffix.lower(), plugins()
    loaded: list[Loaded] = []
    failures: dict[str, BackendUnavailable] = {}
    for plugin in installed:
        try:
            loaded.append(plugin.load())
        except BackendUnavailable as error:
            failures.setdefault(plugin.name, error)
    writers = [backend for backend in loaded if suffix in backend.suffixes]
    expected = _OWN_SUFFIXES.get(suffix) if name is None else named(name, installed).name
    if name is not None:
        writers = [backend for backend in writers if backend.name == name]
    if writers:
        preferred = os.environ.get(VARIABLE, "").strip()
        best = max(writers, key=lambda backend: (backend.name == preferred, backend.priority or 0))
        return best.exporter(suffix, options)

    if expected in failures:
        cause = failures[expected]
        raise BackendUnavailable(f"the backend {expected!r} can't write {file} here: {cause}") from cause
    known = sorted({*_OWN_SUFFIXES, *(each for backend in loaded for each in backend.suffixes)})
    if suffix not in known:
        listed = ", ".join([*pixel_suffixes, *known])
        raise ValueError(f"save: path {str(file)!r} must end in one of {listed}")
    if any(suffix in backend.suffixes for backend in loaded):
        raise ValueError(
            f"save: the backend {name!r} can't write {suffix} files: name no backend, and the suffix chooses one"
        )
    raise BackendUnavailable(f"no backend writes {suffix} files, so {how_to_install(_OWN_SUFFIXES[suffix])}")
