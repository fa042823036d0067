"""One picture, as an image or a file."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from p3d._formats.pillow_image import check_pillow, on_white
from p3d._output.arguments import Drawable, check_size, file_of, rendering_of, size_of, title_of, views_of
from p3d._output.canvas import CanvasSettings
from p3d._output.export import frames_for, plugin_writes, writer_of
from p3d._output.frame_source import Scene, scene_at, until_exit
from p3d._system.atomic import check_writable, replacing, writing
from p3d._system.inputs import FileSet, inputs_of
from p3d_core import checks
from p3d_core._app.apps import App
from p3d_core._app.simulation import checked_time
from p3d_core._geometry.camera import Camera
from p3d_core._scene.rendering import Rendering
from p3d_core._scene.view import View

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
_MODEL_SUFFIXES = (".glb", ".stl")


def render(
    what: Drawable,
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
    check_pillow("render")
    size = size_of("render", what, size)
    scenes = _scenes("render", what, camera, size, checked_time("render", "at", at))
    antialias = checks.flag("render", "antialias", antialias)
    rendering = rendering_of("render", what, rendering)
    return _image(CanvasSettings(size, backend, rendering, antialias, options), scenes)


def save(
    path: str | os.PathLike[str],
    what: Drawable,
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

    `.glb` and `.stl` write the shapes as a model, for other programs and for printing, with no camera or backend.
    JPEG has no alpha, so there the picture lies on white. Any other suffix chooses the backend
    that writes it: `.svg` needs the package p3d-svg, and `.html`, a page on which the scene can be turned,
    needs p3d-web. If anything fails, an old file stays as it was. A file that the scene is read from,
    such as a texture, is never replaced.

        p3d.save("cube.png", p3d.cube(p3d.red, 1))
    """
    file = file_of("save", path, "save('picture.png', shapes)")
    size = size_of("save", what, size)
    scenes = _scenes("save", what, camera, size, checked_time("save", "at", at))
    antialias = checks.flag("save", "antialias", antialias)
    rendering = rendering_of("save", what, rendering)
    suffix = file.suffix.lower()
    kind = _FORMATS.get(suffix)
    with inputs_of(file) as inputs, until_exit("save", scenes) as scenes:
        if suffix in _MODEL_SUFFIXES and not plugin_writes(suffix, backend):
            from p3d._output.model_export import model_pieces

            if options:
                raise TypeError(f"save: a {suffix} file has no options, got {', '.join(options)}")
            check_writable("save", file)
            (views,) = scenes
            if not views:
                raise ValueError("save: there are no shapes to write, since the app shows no view")
            settings = CanvasSettings(size, backend, rendering, antialias, options)
            pieces = model_pieces(suffix, views[0], settings, camera is not None or _has_camera(what))
            inputs.check("save", FileSet([file]))
            with replacing(file) as stream:
                stream.writelines(pieces)
            return
        check_pillow("save")
        if kind is None:
            writer = writer_of("save", file, backend, [*_FORMATS, *_MODEL_SUFFIXES])
            export = writer.exporter(suffix, options)
            check_writable("save", file)
            (frame,) = frames_for(writer, scenes, size, rendering, antialias, title_of(what))
            inputs.check("save", FileSet([file]))
            contents = export(frame)
            with replacing(file) as stream:
                stream.write(contents)
            return
        check_size("save", file, size)
        check_writable("save", file)
        image = _image(CanvasSettings(size, backend, rendering, antialias, options), scenes)
        inputs.check("save", FileSet([file]))
        with replacing(file) as stream, writing(file):
            (image if kind.has_alpha else on_white(image)).save(stream, kind.name, **kind.settings)


def _has_camera(what: Drawable) -> bool:
    return isinstance(what[0] if isinstance(what, list | tuple) and what else what, App | View)


def _scenes(
    function: str, what: Drawable, camera: Camera | None, size: tuple[int, int], at: float
) -> Iterator[Scene]:
    """Lazy, so that the file and the backend are checked before an app plays for long."""
    if isinstance(what, App) and camera is None:
        yield from scene_at(what, size, at)
    else:
        yield views_of(function, what, camera, size)


def _image(settings: CanvasSettings, scenes: Iterator[Scene]) -> "Image":
    from PIL import Image

    with settings.canvas() as canvas:
        (scene,) = scenes
        pixels = canvas._draw_views(scene, settings.rendering)
    # A copy, since an image that shares an array's memory is read-only.
    return Image.fromarray(pixels).copy()
