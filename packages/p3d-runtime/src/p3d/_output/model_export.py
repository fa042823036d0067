"""A scene as a model file. Unlike a picture, it has all of the scene, whether a camera sees it or not."""

import functools

import numpy as np

from p3d._assets.loading import LoadedAssets
from p3d._formats.export.glb import glb_pieces
from p3d._formats.export.stl import stl_pieces
from p3d._output.canvas import CanvasSettings
from p3d_core._errors import BackendUnavailable, warn
from p3d_core._frame.batch_cache import BatchCache
from p3d_core._frame.bitmap import Bitmap
from p3d_core._frame.clip_planes import with_clip_planes
from p3d_core._frame.culling import boxes_of
from p3d_core._frame.settings import NOT_FINITE, settings_of
from p3d_core._geometry.area import Screen
from p3d_core._scene.nodes import check_scenes
from p3d_core._scene.rendering import Rendering
from p3d_core._scene.view import View
from p3d_core._surface.texture import ViewSource


def model_pieces(
    suffix: str, view: View, settings: CanvasSettings, with_camera: bool
) -> list[bytes | memoryview]:
    """The contents of a `.glb` or `.stl` file, in order."""
    if suffix == ".stl":
        return stl_pieces(view.shapes)
    check_scenes([view.shapes], counts_triangles=False)
    inner_view = functools.cache(functools.partial(_drawn, settings))
    (queue,) = BatchCache(LoadedAssets()).of_views([view.shapes], settings.rendering, inner_view)
    screen, scene = Screen(*settings.size), settings_of(view.shapes)
    facing = [batch for for_view in queue.view_dependent if (batch := for_view(view.camera, screen))]
    with np.errstate(all="ignore"):
        batches = [*queue.batches, *facing]
        finite = [batch for batch in batches if np.isfinite(batch.matrices()).all()]
        lights = [light for placed in (*scene.suns, *scene.lamps) for light in placed.lights()]
        if queue.skipped or None in lights or len(finite) < len(batches):
            warn(NOT_FINITE)
        if not finite:
            raise ValueError("save: there are no shapes to write: a GLB file holds no HUD or background")
        aspect = screen.width / screen.height
        camera = with_clip_planes(view.camera, aspect, boxes_of(finite)) if with_camera else None
        return glb_pieces(finite, list(filter(None, lights)), settings.rendering, camera, aspect)


def _drawn(settings: CanvasSettings, source: ViewSource, rendering: Rendering) -> tuple[Bitmap, None]:
    """A view texture is the one thing that takes a backend."""
    try:
        with settings._replace(size=source.size).canvas() as canvas:
            return Bitmap.of(canvas._draw_views((source.view,), rendering)), None
    except BackendUnavailable as error:
        warn(f"save: a view_texture is written as plain gray, since {error}")
        return Bitmap.of(np.array([[(128, 128, 128, 255)]], np.uint8)), None
