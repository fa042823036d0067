"""Views to a `Frame`."""

import math
import uuid
import warnings
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from p3d_core._errors import (
    MAX_LAMPS,
    MAX_MANY_LAMPS,
    MAX_SHADOWED_LAMPS,
    MAX_UNROLLED_TRIANGLES,
    MAX_VIEW_NESTING,
    LimitExceeded,
    P3dWarning,
)
from p3d_core._frame.assets import Assets
from p3d_core._frame.batch import Batch
from p3d_core._frame.batch_cache import BatchCache, RenderQueue
from p3d_core._frame.bitmap import Bitmap
from p3d_core._frame.clip_planes import with_clip_planes
from p3d_core._frame.culling import Planes, boxes_of, cull, frustum
from p3d_core._frame.expand_instances import Expanded, alike
from p3d_core._frame.frame import Frame, FrameView
from p3d_core._frame.marks.queue import MarkBatches, need_order
from p3d_core._frame.memo import Memo
from p3d_core._frame.pbr_fallback.materials import classic_batch, mean_material
from p3d_core._frame.pbr_fallback.panoramas import sky_gradient, with_classic_lights
from p3d_core._frame.settings import DARK, NOT_FINITE, environment_of, lights_of, settings_of
from p3d_core._frame.shadows import Shadows, VisibleVolume
from p3d_core._frame.translucency import Translucent, are_particles, far_to_near
from p3d_core._frame.wireframe import wireframe
from p3d_core._geometry.area import Rect, Screen, pixel_rect, uncovered
from p3d_core._geometry.arrays import Doubles, sealed
from p3d_core._geometry.camera import Camera, camera_axes, projection_matrix, view_matrix
from p3d_core._geometry.vec import Vec3
from p3d_core._scene.nodes import check_scenes
from p3d_core._scene.rendering import Rendering, Shading
from p3d_core._scene.view import View
from p3d_core._surface.texture import ViewSource

_PBR = frozenset({"pbr", "pbr_by_face"})
_NEEDS_METALLIC = "material: {} has no effect without metallic: add metallic=0, or 1 for bare metal"


class _Drawn(NamedTuple):
    batches: list[Batch]
    culled: list[Batch]
    whole: list[Batch]
    """`batches`, before the translucent ones were cut into runs."""
    is_sorted: bool


class FrameCompiler:
    """Compiles one frame after another, and keeps from each what the next may need."""

    def __init__(
        self, assets: Assets, features: Set[str] = frozenset(), outer: "FrameCompiler | None" = None
    ) -> None:
        """`features` are those of the backend. `outer` is the compiler whose view textures this one draws."""
        self._assets, self._features = assets, features
        fewest_layers = "coplanar" in features and "free_layers" not in features
        self._batches = BatchCache(assets, fewest_layers=fewest_layers)
        self._expanded, self._shadows = Expanded(), Shadows()
        self._marks = MarkBatches(features)
        self._translucent: Memo[tuple[Batch, ...], Translucent] = Memo()
        self._particles: Memo[tuple[tuple[Batch, ...], Vec3], Batch] = Memo()
        self._warned: set[str] = set() if outer is None else outer._warned
        self._nesting: int = 0 if outer is None else outer._nesting + 1
        self._inner_views: Memo[tuple[ViewSource, Rendering], tuple[Bitmap, Frame]] = Memo()
        self._inner_compilers: Memo[int, FrameCompiler] = Memo()
        self._inner_count = 0
        self._stand_ins: Memo[object, Batch] = Memo()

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
        check_scenes(scenes, "crowds" not in self._features)
        self._inner_count = 0
        queues = self._batches.of_views(scenes, rendering, self._inner_view)
        compiled = tuple(
            self._view(view, rect, queue, rendering, scale * samples, samples > 1 or antialias)
            for (view, rect), queue in zip(placed, queues, strict=True)
        )
        for kept in (
            self._expanded,
            self._marks,
            self._translucent,
            self._particles,
            self._shadows,
            self._stand_ins,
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
        screen, aspect = Screen(rect.width / scale, rect.height / scale), rect.width / rect.height
        settings, to_camera = settings_of(view.shapes), view_matrix(view.camera)
        marks: list[Batch] = []
        mirrored: list[Batch] = []
        for batch_for_view in queue.view_dependent:
            if batch := batch_for_view(view.camera, screen):
                (marks if batch.marks else getattr(queue, batch.blend)).append(batch)
        if marks:
            marks, mirrored = self._marks.for_view(marks, queue.batches, view.camera, screen, scale)
        if not self._features & _PBR:
            for batches in (queue.opaque, queue.cutout, queue.blend, queue.add):
                batches[:] = [self._without_pbr(batch, rendering) for batch in batches]
        solids: list[Batch] = []
        if rendering.wireframe:
            sets = alike([*queue.opaque, *queue.cutout, *queue.blend, *queue.add], "wireframe")
            solids = [self._unmapped(self._expanded.in_world(each)) for each in sets]
            camera = with_clip_planes(view.camera, aspect, boxes_of([*solids, *marks]))
            edges = [wireframe(each, camera, rendering, scale / rect.height) for each in solids]
            drawn = _Drawn(sorted(filter(None, [*edges, *marks]), key=_blend_order), [], solids, True)
            # The ribbons carry the normals to light them by, and are plain triangles to the backend.
            shading = Shading.SMOOTH if rendering.shading is Shading.FLAT else rendering.shading
            rendering = replace(rendering, shading=shading)
        else:
            for batch in marks:
                getattr(queue, batch.blend).append(batch)
            # A mark that lies outside the view may reach into it.
            widest = max([batch.marks.size + 1 for batch in marks if batch.marks], default=0)
            planes = frustum(view.camera, aspect, to_camera, widest / screen.height)
            drawn = self._in_order(queue, view.camera, planes, settings.fog is not None)
            camera = with_clip_planes(view.camera, aspect, boxes_of(drawn.whole))

        def receivers() -> Doubles:
            return boxes_of([batch for batch in drawn.whole if not batch.material.glow])

        lights = lights_of(settings, self._most_lamps, camera, aspect, receivers)
        shadowed = sum([light.shadows for light in lights if light.kind != "sun"])
        if shadowed > MAX_SHADOWED_LAMPS and "all_lamps" not in self._features:
            settings.left_out.append(
                f"only the {MAX_SHADOWED_LAMPS} lamps that add most to a view cast shadows"
            )
        is_lit = not rendering.wireframe and rendering.shading is not Shading.NO_LIGHTING
        if is_lit and any(light.shadows for light in lights):
            reach = camera.far if settings.fog is None else min(camera.far, settings.fog.end)
            visible = VisibleVolume(camera, screen, reach, receivers(), antialiased)
            lights = self._shadows.fitted(lights, [*queue.opaque, *queue.cutout, *queue.blend], visible)
        self._warn([*settings.left_out, *[NOT_FINITE] * queue.skipped])
        self._warn(map(_NEEDS_METALLIC.format, sorted(queue.ignored)))
        hud = settings.hud
        environment = environment_of(settings, self._assets, chain(drawn.whole, drawn.culled))
        compiled = FrameView(
            rect,
            screen,
            camera,
            to_camera,
            projection_matrix(camera, aspect),
            rendering,
            settings.background,
            settings.ambient,
            tuple(lights),
            tuple(drawn.batches),
            (*drawn.culled, *mirrored),
            settings.fog,
            self._assets.sprites(hud, rect[2:], scale, rendering.smooth_textures) if hud else (),
            tuple(hud),
            DARK if environment and environment.implied else settings.linear_ambient,
            tuple(solids),
            is_sorted=drawn.is_sorted,
            given_camera=view.camera,
            default_light=not (settings.suns or settings.lamps or settings.environment),
            environment=environment,
        )
        if environment and environment.show and "pbr" not in self._features:
            compiled = replace(compiled, background=sky_gradient(compiled))
        return compiled if self._features & _PBR else with_classic_lights(compiled)

    def _without_pbr(self, batch: Batch, rendering: Rendering) -> Batch:
        if batch.material.metallic is None:
            return batch
        return self._stand_ins.get((batch, rendering), lambda _: classic_batch(batch, rendering))

    def _unmapped(self, batch: Batch) -> Batch:
        """For the lines of a wireframe, which have no maps, and are never glass."""
        if batch.material.metallic is None:
            return batch
        return self._stand_ins.get(
            batch,
            lambda _: replace(
                batch, material=replace(mean_material(batch), transmission=0), material_maps=()
            ),
        )

    @property
    def _most_lamps(self) -> float:
        if "all_lamps" in self._features:
            return math.inf
        return MAX_MANY_LAMPS if "many_lamps" in self._features else MAX_LAMPS

    def _in_order(self, queue: RenderQueue, camera: Camera, planes: Planes, fogged: bool) -> _Drawn:
        solid, culled = cull([*queue.opaque, *queue.cutout], planes)
        added, unseen = cull(queue.add, planes)
        is_sorted = True
        if are_particles(queue.blend):
            translucent, hidden = cull(queue.blend, planes)
            key = tuple(translucent), camera_axes(camera)[2]
            runs = [self._particles.get(key, lambda key: far_to_near(*key))] if translucent else []
            if runs and "crowds" in self._features and runs[0].triangle_count <= MAX_UNROLLED_TRIANGLES:
                # Such a backend searches a tree, and entering an instance costs more than its two triangles do.
                runs = [self._expanded.single(tuple(runs))]
        elif "pixel_order" not in self._features:
            sets = [self._expanded.single(each) for each in alike(queue.blend, "translucent")]
            translucent, hidden = cull(sets, planes)
            runs = (
                self._translucent.get(tuple(translucent), Translucent).batches(camera) if translucent else []
            )
        else:
            translucent, hidden = cull(queue.blend, planes)
            runs = translucent
            is_sorted = any(batch.marks for batch in translucent) and not need_order(translucent, fogged)
        return _Drawn(
            [*solid, *runs, *added], [*culled, *hidden, *unseen], [*solid, *translucent, *added], is_sorted
        )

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
                self._inner_count, lambda _: FrameCompiler(self._assets, self._features, self)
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


def _blend_order(batch: Batch) -> int:
    return ("opaque", "blend", "add").index(batch.blend)
