"""Views to a `Frame`."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from p3d._errors import P3dWarning
from p3d._frame.assets import Assets
from p3d._frame.batch import Batch
from p3d._frame.flatten import check_scenes
from p3d._frame.frame import Frame, FrameView, Light
from p3d._frame.layers import Layer, Layers
from p3d._frame.memo import Memo
from p3d._frame.translucency import Translucent
from p3d._frame.unroll import alike, unroll
from p3d._frame.wireframe import wireframe
from p3d._geometry.area import Rect, Screen, pixel_rect, uncovered
from p3d._geometry.camera import Camera, projection_matrix, view_matrix
from p3d._geometry.vec import Vec3
from p3d._scene.atmosphere import Background, Hud
from p3d._scene.palette import white
from p3d._scene.rendering import Rendering, Shading
from p3d._scene.view import View
from p3d._scene.walk import walk

_DEFAULT_SUN = Light((0.75, 0.75, 0.75), Vec3(1, 1.3, 0.6).normalized())
_DEFAULT_AMBIENT = (0.25, 0.25, 0.25)


class FrameCompiler:
    """Compiles one frame after another, and keeps from each what the next may need."""

    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._layers = Layers(assets)
        self._unrolled: Memo[tuple[Batch, ...], Batch] = Memo()
        self._translucent: Memo[tuple[Batch, ...], Translucent] = Memo()
        self._warned = False

    def compile(
        self,
        views: Sequence[View],
        size: tuple[int, int],
        rendering: Rendering,
        *,
        scale: float = 1.0,
        samples: int = 1,
    ) -> Frame:
        """`size` is in pixels, `scale` of them to a logical one. The frame is `samples` times as large."""
        placed = [(view, pixel_rect(view.area, *size)) for view in views]
        placed = [(view, Rect._make(samples * n for n in rect)) for view, rect in placed if min(rect[2:]) > 0]
        scenes = [view.shapes for view, _ in placed]
        check_scenes(scenes)
        layers = self._layers.of_views(scenes, rendering.smooth_textures)
        if not self._warned and any(layer.skipped for layer in layers):
            self._warned = True
            message = "some geometry has NaN or infinity in its points or its place, and is not drawn"
            warnings.warn(message, P3dWarning, stacklevel=3)
        compiled = tuple(
            self._view(view, rect, layer, rendering, scale * samples)
            for (view, rect), layer in zip(placed, layers, strict=True)
        )
        self._unrolled.end_frame()
        self._translucent.end_frame()
        full = size[0] * samples, size[1] * samples
        return Frame(full, scale * samples, compiled, uncovered(full, [rect for _, rect in placed]))

    def _view(self, view: View, rect: Rect, layer: Layer, rendering: Rendering, scale: float) -> FrameView:
        camera, background, hud = view.camera, Background(white), []
        for leaf in walk(view.shapes, settings=True):
            if isinstance(leaf.body, Background):
                background = leaf.body
            elif isinstance(leaf.body, Hud):
                shape = leaf.body.shape
                hud.append(shape if leaf.alpha is None else shape.fade(float(np.max(leaf.alpha))))
        if rendering.wireframe:
            batches = self._edges(layer, camera, rendering, scale / rect.height)
            # The ribbons carry the normals to light them by, and are plain triangles to the backend.
            shading = Shading.SMOOTH if rendering.shading is Shading.FLAT else rendering.shading
            rendering = replace(rendering, shading=shading, wireframe=False)
        else:
            batches = [*layer.opaque, *layer.cutout, *self._back_to_front(layer.blend, camera), *layer.add]
        return FrameView(
            rect,
            Screen(rect.width / scale, rect.height / scale),
            camera,
            view_matrix(camera),
            projection_matrix(camera, rect.width / rect.height),
            rendering,
            background,
            _DEFAULT_AMBIENT,
            (_DEFAULT_SUN,),
            tuple(batches),
            self._assets.sprites(hud, rect[2:], scale) if hud else (),
            tuple(hud),
        )

    def _back_to_front(self, batches: list[Batch], camera: Camera) -> list[Batch]:
        if not batches:
            return []
        unrolled = tuple([self._unrolled.get(each, unroll) for each in alike(batches, "translucent")])
        return self._translucent.get(unrolled, Translucent).batches(camera)

    def _edges(self, layer: Layer, camera: Camera, rendering: Rendering, thickness: float) -> list[Batch]:
        sets = alike([*layer.opaque, *layer.cutout, *layer.blend, *layer.add], "wireframe")
        edges = [wireframe(self._unrolled.get(each, unroll), camera, rendering, thickness) for each in sets]
        return sorted(filter(None, edges), key=lambda batch: ("opaque", "blend", "add").index(batch.blend))
