"""One picture, as an image or a file."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from p3d import _checks
from p3d._files.atomic import check_size, check_writable, replacing
from p3d._geometry.camera import Camera
from p3d._runtime.canvas import Canvas
from p3d._runtime.export import frames_for, writer_of
from p3d._runtime.subject import Subject, rendering_of, size_of, title_of, views_of
from p3d._scene.pixels import on_white
from p3d._scene.rendering import Rendering

if TYPE_CHECKING:
    from PIL.Image import Image


class _Format(NamedTuple):
    name: str
    settings: Mapping[str, Any]
    has_alpha: bool = True


_JPEG = _Format("JPEG", {"quality": 95, "subsampling": 0}, has_alpha=False)
_FORMATS = {
    ".png": _Format("PNG", {}),
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".webp": _Format("WEBP", {"lossless": True}),
}


def render(
    what: Subject,
    camera: Camera | None = None,
    *,
    size: Sequence[int] | None = None,
    backend: str | None = None,
    rendering: Rendering | None = None,
    at: float = 0,
    antialias: bool = True,
    **options: object,
) -> "Image":
    """A picture as a Pillow image, RGBA, with no window.

    `what` is shapes, a list of `View`, or an app after `at` seconds with no input. With shapes and no camera,
    one is fitted to them. `size` defaults to the app's, or (1000, 700). `options` go to the backend.

    >>> render(p3d.cube(p3d.red, 1), size=(64, 48)).size
    (64, 48)
    """
    size = size_of("render", what, size)
    return _picture("render", what, camera, size, backend, rendering, at, antialias, options)


def save(
    path: str | os.PathLike[str],
    what: Subject,
    camera: Camera | None = None,
    *,
    size: Sequence[int] | None = None,
    backend: str | None = None,
    rendering: Rendering | None = None,
    at: float = 0,
    antialias: bool = True,
    **options: object,
) -> None:
    """Write the picture that `render` makes to a `.png`, `.jpg` or `.webp` file, or the scene to `.svg` or `.html`.

    JPEG has no alpha, so there the picture lies on white. Any suffix but those of pixels chooses the backend
    that writes it: `.svg` needs the package p3d-svg, and `.html`, a page on which the scene can be turned,
    needs p3d-web. If anything fails, an old file stays as it was.

        p3d.save("cube.png", p3d.cube(p3d.red, 1))
    """
    if not isinstance(path, str | os.PathLike):
        got = _checks.describe(path)
        raise TypeError(f"save: path must be a file name, got {got}: write save('picture.png', shapes)")
    file, size = Path(path).expanduser(), size_of("save", what, size)
    kind = _FORMATS.get(file.suffix.lower())
    if kind is None:
        writer = writer_of("save", file, backend, _FORMATS)
        export = writer.exporter(file.suffix.lower(), options)
        check_writable("save", file)
        rendering = rendering_of("save", what, rendering)
        at, antialias = _checks.within("save", "at", at, 0), _checks.flag("save", "antialias", antialias)
        views = views_of("save", what, camera, size, at)
        contents = export(*frames_for(writer, [views], size, rendering, antialias, title_of(what)))
        with replacing(file) as stream:
            stream.write(contents)
        return
    check_size("save", file, size)
    check_writable("save", file)
    image = _picture("save", what, camera, size, backend, rendering, at, antialias, options)
    with replacing(file) as stream:
        (image if kind.has_alpha else on_white(image)).save(stream, kind.name, **kind.settings)


def _picture(
    function: str,
    what: Subject,
    camera: Camera | None,
    size: tuple[int, int],
    backend: str | None,
    rendering: Rendering | None,
    at: float,
    antialias: bool,
    options: Mapping[str, object],
) -> "Image":
    from PIL import Image

    rendering = rendering_of(function, what, rendering)
    at, antialias = _checks.within(function, "at", at, 0), _checks.flag(function, "antialias", antialias)
    with Canvas(size, backend, antialias=antialias, **options) as canvas:
        pixels = canvas._draw_views(views_of(function, what, camera, size, at), rendering)
    # A copy, since an image that shares an array's memory is read-only.
    return Image.fromarray(pixels).copy()
