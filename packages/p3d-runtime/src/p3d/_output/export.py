"""Files that a backend writes itself, such as SVG and HTML: choosing the backend, and making its frames."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from p3d._assets.loading import LoadedAssets
from p3d._plugins.discovery import plugins
from p3d._plugins.loaded_backend import LoadedBackend
from p3d._plugins.selection import named, preferred
from p3d._system.install_advice import OWN_BACKENDS, OWN_EXPORTERS, backend_install_advice
from p3d_core._errors import BackendUnavailable
from p3d_core._frame.compiler import FrameCompiler
from p3d_core._frame.frame import Frame
from p3d_core._scene.rendering import Rendering
from p3d_core._scene.view import View


def writer_of(function: str, file: Path, name: str | None, own_suffixes: Iterable[str]) -> LoadedBackend:
    """The backend that writes `file` for `save` or `record`. `P3D_BACKEND` counts only if it names one that can."""
    suffix, installed, own = file.suffix.lower(), plugins(), OWN_EXPORTERS[function]
    loaded: list[LoadedBackend] = []
    failures: dict[str, BackendUnavailable] = {}
    for plugin in installed:
        try:
            loaded.append(plugin.load())
        except BackendUnavailable as error:
            failures.setdefault(plugin.name, error)
    loaded = [backend for backend in loaded if function == "save" or backend.export_clip]
    writers = [backend for backend in loaded if suffix in backend.suffixes]
    expected = own.get(suffix) if name is None else named(name, installed).name
    if name is not None:
        writers = [backend for backend in writers if backend.name == name]
    if writers:
        return max(writers, key=lambda backend: (backend.name == preferred(), backend.priority or 0))

    if expected in failures:
        cause = failures[expected]
        raise BackendUnavailable(f"the backend {expected!r} can't write {file} here: {cause}") from cause
    known = sorted({*own, *(each for backend in loaded for each in backend.suffixes)})
    if suffix not in known:
        listed = ", ".join([*own_suffixes, *known])
        numbered = ", or be like frames/%04d.png" if function == "record" else ""
        raise ValueError(f"{function}: path {str(file)!r} must end in one of {listed}{numbered}")
    if any(suffix in backend.suffixes for backend in loaded):
        raise ValueError(
            f"{function}: the backend {name!r} can't write {suffix} files: "
            "name no backend, and the suffix chooses one"
        )
    raise BackendUnavailable(f"no backend writes {suffix} files, so {backend_install_advice(own[suffix])}")


def plugin_writes(suffix: str, name: str | None) -> bool:
    """Whether a plugin exports one of p3d's own model formats, in which case it is the one to write it."""
    installed = plugins()
    for plugin in installed if name is None else [named(name, installed)]:
        with contextlib.suppress(BackendUnavailable):
            if plugin.name not in OWN_BACKENDS and suffix in plugin.load().suffixes:
                return True
    return False


def frames_for(
    writer: LoadedBackend,
    frame_views: Iterable[Sequence[View]],
    size: tuple[int, int],
    rendering: Rendering,
    antialias: bool,
    title: str,
) -> Iterator[Frame]:
    scale, assets = writer.export_scale if antialias else 1, LoadedAssets()
    compiler = FrameCompiler(assets, writer.features)
    for views in frame_views:
        frame = compiler.compile(
            views, (size[0] * scale, size[1] * scale), rendering, scale=scale, antialias=antialias
        )
        assets.end_frame()
        yield replace(frame, title=title)
