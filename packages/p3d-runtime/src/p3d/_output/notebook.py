"""Shapes and apps in a notebook: as pictures, and in a viewer."""

import base64
import html
import io
import math
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from p3d._output.canvas import Canvas
from p3d._output.export import frames_for
from p3d._output.frame_source import played
from p3d._output.render import render
from p3d._plugins.discovery import loadable
from p3d_core import _hooks
from p3d_core._app.apps import App
from p3d_core._app.simulation import views_at
from p3d_core._errors import BackendUnavailable
from p3d_core._geometry.camera import camera
from p3d_core._scene import measure
from p3d_core._scene.atmosphere import background, hud
from p3d_core._scene.shape3d import Shape3d
from p3d_core._scene2d.primitives import Shape2d

if TYPE_CHECKING:
    from PIL.Image import Image

_SIZE = (480, 336)
_LONGEST_SIDE = 640
_SECONDS, _FPS = 4, 15
_TIME_LIMIT_SECONDS = 5


def show_in_notebooks() -> None:
    _hooks.notebook_bundle = _bundle


def show_inline(app: App[Any], size: tuple[int, int], backend: str | None) -> bool:
    """Put a viewer of the app's first frame under the running cell, if there is a cell and a backend for pages."""
    ipython = sys.modules.get("IPython")
    if ipython is None or not _may_show_html(ipython.get_ipython()):
        return False
    writer = next(
        (each for each in loadable() if ".html" in each.suffixes and backend in (None, each.name)), None
    )
    if writer is None:
        return False
    [frame] = frames_for(writer, [views_at(app, 0, size)], size, app.rendering, True, app.title)
    page = html.escape(writer.exporter(".html", {})(frame).decode())
    style = f"width:100%;max-width:{size[0]}px;aspect-ratio:{size[0]}/{size[1]};border:0"
    viewer = (
        f'<iframe title="{html.escape(app.title)}" sandbox="allow-scripts" style="{style}" srcdoc="{page}">'
    )
    text = f"<{app.title}: a 3D viewer, in HTML. For a window, give show a backend, such as 'software'>"
    forms = {"text/html": f"{viewer}</iframe>", "text/plain": text}
    ipython.display.display(forms, raw=True)
    return True


def _may_show_html(shell: object) -> bool:
    """A kernel is not told what its front end shows. Only Spyder's console has a shell of its own."""
    return hasattr(shell, "kernel") and not type(shell).__module__.startswith("spyder_kernels.")


def _bundle(value: Shape3d | Shape2d | App[Any]) -> dict[str, str]:
    """The value's MIME bundle. With nothing to draw, or nothing to draw with, there is only text."""
    text = {"text/plain": repr(value)}
    try:
        if isinstance(value, App):
            return text | _app(value)
        return text | _png(_picture_3d(value) if isinstance(value, Shape3d) else _picture_2d(value))
    except BackendUnavailable as error:
        return {"text/plain": f"{value!r}\nNo picture: {error}"}


def _picture_3d(shape: Shape3d) -> "Image | None":
    return render(shape, size=_SIZE) if measure.bounds((shape,)) else None


def _picture_2d(shape: Shape2d) -> "Image | None":
    """As on the HUD of a window of the default size, cut down to what is drawn."""
    image = render([hud(shape), background(None)], camera((0, 0, 1), (0, 0, 0)), antialias=False)
    drawn = image.getbbox()
    return image.crop(drawn) if drawn else None


def _app(app: App[Any]) -> dict[str, str]:
    """The still is for viewers that show no HTML."""
    first, *rest = _frames(app)
    if not rest:
        return _png(first)
    # Lossy, since a notebook keeps its outputs in its file.
    clip = _encoded(first, "WEBP", save_all=True, append_images=rest, duration=round(1000 / _FPS), method=0)
    image = f'<img src="data:image/webp;base64,{clip}" alt="{html.escape(app.title)}">'
    return _png(first) | {"text/html": image}


def _frames(app: App[Any]) -> Iterator["Image"]:
    """Drawn at the app's own size, which its HUD is laid out for, and then shrunk."""
    from PIL import Image

    count = 1 if app.kind == "picture3d" else _SECONDS * _FPS
    factor = math.ceil(max(app.size) / _LONGEST_SIDE)
    deadline = None
    with Canvas(app.size, antialias=factor == 1) as canvas:
        for views in played(app, app.size, count, _FPS, {}):
            yield Image.fromarray(canvas._draw_views(views, app.rendering)).reduce(factor)
            # Counted from the first frame, which may have had to load textures and compile kernels.
            deadline = deadline or time.monotonic() + _TIME_LIMIT_SECONDS
            if time.monotonic() > deadline:
                return


def _png(image: "Image | None") -> dict[str, str]:
    return {"image/png": _encoded(image, "PNG")} if image else {}


def _encoded(image: "Image", kind: str, **settings: Any) -> str:
    file = io.BytesIO()
    image.save(file, kind, **settings)
    return base64.b64encode(file.getvalue()).decode()
