"""Checks and defaults for the arguments that `render`, `save` and `record` share."""

import os
from collections.abc import Iterable, Iterator, Sequence, Set, ValuesView
from pathlib import Path
from typing import Any, TypeAlias

from p3d_core import checks
from p3d_core._app.apps import DEFAULT_SIZE, DEFAULT_TITLE, App, window_size
from p3d_core._app.simulation import views_at
from p3d_core._errors import LimitExceeded
from p3d_core._geometry.area import whole
from p3d_core._geometry.camera import A_CAMERA, Camera
from p3d_core._scene.fit_camera import fit_camera
from p3d_core._scene.rendering import A_RENDERING, Rendering, default_rendering
from p3d_core._scene.shape3d import Shapes, shape_tuple
from p3d_core._scene.view import View

Drawable: TypeAlias = "Shapes | View | Iterable[View] | App[Any]"

_LONGEST_WEBP_SIDE = 16_383


def views_of(
    function: str, what: Any, camera: Camera | None, size: tuple[int, int], at: float = 0
) -> tuple[View, ...]:
    if isinstance(what, Camera):
        raise TypeError(f"{function}: the shapes come first, and then the camera: swap them")
    if camera is not None:
        checks.instance(function, "camera", camera, Camera, A_CAMERA)
    if isinstance(what, App):
        _refuse_camera(function, camera, "an app")
        return views_at(what, at, size)
    if isinstance(what, View):
        what = [what]
    elif isinstance(what, Iterator | ValuesView | Set):
        what = list(what)
    first = what[0] if isinstance(what, list | tuple) and what else None
    if isinstance(first, Camera):
        raise TypeError(f"{function}: got (camera, shapes) as one value: pass shapes, camera as two")
    if isinstance(first, View):
        _refuse_camera(function, camera, "each View")
        for item in what:
            checks.instance(function, "each item in a list of views", item, View, "a p3d.View")
        return tuple(what)
    shapes = shape_tuple(function, what)
    return (View(camera or fit_camera(shapes, size[0] / size[1]), whole, shapes),)


def rendering_of(function: str, what: object, rendering: Rendering | None) -> Rendering:
    if rendering is not None:
        return checks.instance(function, "rendering", rendering, Rendering, A_RENDERING)
    return what.rendering if isinstance(what, App) else default_rendering


def title_of(what: object) -> str:
    return what.title if isinstance(what, App) else DEFAULT_TITLE


def size_of(function: str, what: object, size: Sequence[int] | None) -> tuple[int, int]:
    if size is None:
        return what.size if isinstance(what, App) else DEFAULT_SIZE
    return window_size(function, size)


def file_of(function: str, path: object, example: str) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"{function}: path must be a file name, got {checks.describe(path)}: write {example}")
    return Path(path).expanduser()


def check_size(function: str, path: Path, size: tuple[int, int]) -> None:
    """Raise before drawing if the file's format can't hold a picture of this size."""
    if path.suffix.lower() == ".webp" and max(size) > _LONGEST_WEBP_SIDE:
        raise LimitExceeded(
            f"{function}: {path.suffix} has a limit of {_LONGEST_WEBP_SIDE:,} pixels a side: use .png"
        )


def _refuse_camera(function: str, camera: Camera | None, owner: str) -> None:
    if camera is not None:
        raise ValueError(f"{function}: {owner} has its own camera: leave the argument camera out")
