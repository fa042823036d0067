"""Views to a `Frame`."""

import uuid
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from p3d_core._errors import MAX_VIEW_NESTING, LimitExceeded, P3dWarning
from p3d_core._frame.assets import Assets
from p3d_core._frame.batch import Batch
from p3d_core._frame.batch_cache import BatchCache, RenderQueue
from p3d_core._frame.bitmap import Bitmap
from p3d_core._frame.culling import boxes_of, cull, frustum
from p3d_core._frame.expand_instances import Expanded, alike
from p3d_core._frame.flatten import check_scenes
from p3d_core._frame.frame import Frame, FrameView
from p3d_core._frame.memo import Memo
from p3d_core._frame.settings import NOT_FINITE, settings_of
from p3d_core._frame.shadows import Shadows, VisibleVolume
from p3d_core._frame.translucency import Translucent
from p3d_core._frame.wireframe import wireframe
from p3d_core._geometry.area import Rect, Screen, pixel_rect, uncovered
from p3d_core._geometry.arrays import Doubles, sealed
from p3d_core._geometry.camera import Camera, projection_matrix, view_matrix
from p3d_core._scene.rendering import Rendering, Shading
from p3d_core._scene.view import View
from p3d_core._surface.texture import ViewSource


class FrameCompiler:
    """Compiles one frame after another, and keeps from each what the next may need."""

    def __init__(
        self, assets: Assets, outer: "FrameCompiler | None" = None, counts_triangles: bool = True
    ) -> None:
        """`outer` is the compiler whose view textures this one draws."""
        self._assets, self._counts_triangles = assets, counts_triangles
        self._batches, self._expanded, self._shadows = BatchCache(assets), Expanded(), Shadows()
        self._translucent: Memo[tuple[Batch, ...], Translucent] = Memo()
        self._warned: set[str] = set() if outer is None else outer._warned
        self._nesting: int = 0 if outer is None else outer._nesting + 1
        self._inner_views: Memo[tuple[ViewSource, Rendering], tuple[Bitmap, Frame]] = Memo()
        self._inner_compilers: Memo[int, FrameCompiler] = Memo()
        self._inner_count = 0

    def compile(
        self,
        views: Sequence[View],
        size: tuple[int, int],
        rendering: Rendering,
        *,
        scale: float = 1.0,
        samples: int = 1,
        antialias: bool = False,
    ) -> Frame:
        """`size` is in pixels, `scale` of them to a logical one. The frame is `samples` times as large.

        With `antialias`, it asks the backend to smooth the edges.
        """
        placed = [(view, pixel_rect(view.area, *size)) for view in views]
        placed = [(view, Rect._make(samples * n for n in rect)) for view, rect in placed if min(rect[2:]) > 0]
        scenes = [view.shapes for view, _ in placed]
        check_scenes(scenes, self._counts_triangles)
        self._inner_count = 0
        queues = self._batches.of_views(scenes, rendering, self._inner_view)
        compiled = tuple(
            self._view(view, rect, queue, rendering, scale * samples, samples > 1 or antialias)
            for (view, rect), queue in zip(placed, queues, strict=True)
        )
        for kept in (
            self._expanded,
            self._translucent,
            self._shadows,
            self._inner_views,
            self._inner_compilers,
        ):
            kept.end_frame()
        full = size[0] * samples, size[1] * samples
        return Frame(
            full, scale * samples, compiled, uncovered(full, [rect for _, rect in placed]), antialias
        )

    def _view(
        self,
        view: View,
        rect: Rect,
        queue: RenderQueue,
        rendering: Rendering,
        scale: float,
        antialiased: bool,
    ) -> FrameView:
        camera, screen = view.camera, Screen(rect.width / scale, rect.height / scale)
        to_camera, to_clip = view_matrix(camera), projection_matrix(camera, rect.width / rect.height)
        settings = settings_of(view.shapes, camera.eye)
        self._warn([*settings.left_out, *[NOT_FINITE] * queue.skipped])
        for batch_for_view in queue.view_dependent:
            batch = batch_for_view(camera, screen)
            getattr(queue, batch.blend).append(batch)
        with np.errstate(all="ignore"):
            planes = frustum(to_clip @ to_camera)
        lights = settings.lights
        culled: list[Batch] = []
        solids: list[Batch] = []
        if rendering.wireframe:
            sets = alike([*queue.opaque, *queue.cutout, *queue.blend, *queue.add], "wireframe")
            solids = [self._expanded.in_world(each) for each in sets]
            batches = _edges(solids, camera, rendering, scale / rect.height)
            # The ribbons carry the normals to light them by, and are plain triangles to the backend.
            shading = Shading.SMOOTH if rendering.shading is Shading.FLAT else rendering.shading
            rendering = replace(rendering, shading=shading)
        else:
            batches, culled, whole = self._in_order(queue, camera, planes)
            if rendering.shading is not Shading.NO_LIGHTING and any(light.shadows for light in lights):
                reach = camera.far if settings.fog is None else min(camera.far, settings.fog.end)
                receivers = boxes_of([batch for batch in whole if not batch.material.glow])
                scene = [*queue.opaque, *queue.cutout, *queue.blend]
                lights = self._shadows.fitted(
                    lights, scene, VisibleVolume(camera, screen, reach, receivers, antialiased)
                )
        return FrameView(
            rect,
            screen,
            camera,
            to_camera,
            to_clip,
            rendering,
            settings.background,
            settings.ambient,
            tuple(lights),
            tuple(batches),
            tuple(culled),
            settings.fog,
            self._assets.sprites(settings.hud, rect[2:], scale, rendering.smooth_textures)
            if settings.hud
            else (),
            tuple(settings.hud),
            settings.linear_ambient,
            tuple(solids),
        )

    def _in_order(
        self, queue: RenderQueue, camera: Camera, planes: Doubles
    ) -> tuple[list[Batch], list[Batch], list[Batch]]:
        """What to draw; what is culled; and the first again, with translucent batches not yet cut into runs."""
        solid, culled = cull([*queue.opaque, *queue.cutout], planes)
        added, unseen = cull(queue.add, planes)
        sets = tuple([self._expanded.single(each) for each in alike(queue.blend, "translucent")])
        translucent, hidden = cull(sets, planes)
        runs = self._translucent.get(tuple(translucent), Translucent).batches(camera) if translucent else []
        return [*solid, *runs, *added], [*culled, *hidden, *unseen], [*solid, *translucent, *added]

    def _inner_view(self, source: ViewSource, rendering: Rendering) -> tuple[Bitmap, Frame]:
        """The frame of a view texture, and the bitmap that stands in for it."""
        if self._nesting == MAX_VIEW_NESTING:
            raise LimitExceeded(
                f"view textures are nested more than {MAX_VIEW_NESTING} deep, which is the limit"
            )

        def compiled(_: object) -> tuple[Bitmap, Frame]:
            # A program mostly makes its view textures in the same order, so each meets its own caches again.
            self._inner_count += 1
            compiler = self._inner_compilers.get(
                self._inner_count, lambda _: FrameCompiler(self._assets, self, self._counts_triangles)
            )
            frame = compiler.compile([source.view], source.size, replace(rendering, wireframe=False))
            alpha = 128 if frame.views[0].background.color is None else 255
            return Bitmap(sealed(np.array([[(128, 128, 128, alpha)]]), np.uint8), uuid.uuid4().hex), frame

        return self._inner_views.get((source, rendering), compiled)

    def _warn(self, left_out: Iterable[str]) -> None:
        for message in left_out:
            if message not in self._warned:
                self._warned.add(message)
                warnings.warn(message, P3dWarning, stacklevel=2)


def _edges(solids: list[Batch], camera: Camera, rendering: Rendering, thickness: float) -> list[Batch]:
    edges = [wireframe(each, camera, rendering, thickness) for each in solids]
    return sorted(filter(None, edges), key=lambda batch: ("opaque", "blend", "add").index(batch.blend))
