"""One view's batches, camera, lights and HUD, to a `FrameView`."""

import math
import warnings
from collections.abc import Iterable, Set
from dataclasses import replace
from itertools import chain

from p3d_core._errors import (
    MAX_LAMPS,
    MAX_MANY_LAMPS,
    MAX_SHADOWED_LAMPS,
    P3dWarning,
)
from p3d_core._frame.assets import Assets
from p3d_core._frame.batch import Batch
from p3d_core._frame.batch_cache import RenderQueue
from p3d_core._frame.clip_planes import with_clip_planes
from p3d_core._frame.compiler.draw_order import Drawn, DrawOrder
from p3d_core._frame.culling import boxes_of, frustum
from p3d_core._frame.expand_instances import Expanded, alike
from p3d_core._frame.frame import FrameView
from p3d_core._frame.marks.queue import MarkBatches
from p3d_core._frame.memo import Memo
from p3d_core._frame.pbr_fallback.materials import classic_batch, mean_material
from p3d_core._frame.pbr_fallback.panoramas import sky_gradient, with_classic_lights
from p3d_core._frame.settings import DARK, NOT_FINITE, environment_of, lights_of, settings_of
from p3d_core._frame.shadows import Shadows, VisibleVolume
from p3d_core._frame.wireframe import wireframe
from p3d_core._geometry.area import Rect, Screen
from p3d_core._geometry.arrays import Doubles
from p3d_core._geometry.camera import projection_matrix, view_matrix
from p3d_core._scene.rendering import Rendering, Shading
from p3d_core._scene.view import View

_PBR = frozenset({"pbr", "pbr_by_face"})
_NEEDS_METALLIC = "material: {} has no effect without metallic: add metallic=0, or 1 for bare metal"


class ViewCompiler:
    """Compiles the views of one frame after another, and keeps from each frame what the next may need."""

    def __init__(self, assets: Assets, features: Set[str], warned: set[str]) -> None:
        """`warned` gathers the warnings that have been given, since each is given once."""
        self._assets, self._features, self._warned = assets, features, warned
        self._expanded, self._shadows, self._marks = Expanded(), Shadows(), MarkBatches(features)
        self._order = DrawOrder(features, self._expanded)
        self._stand_ins: Memo[object, Batch] = Memo()

    def end_frame(self) -> None:
        for kept in (self._expanded, self._marks, self._order, self._shadows, self._stand_ins):
            kept.end_frame()

    def compile(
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
            drawn = Drawn(sorted(filter(None, [*edges, *marks]), key=_blend_order), [], solids, True)
            # The ribbons carry the normals to light them by, and are plain triangles to the backend.
            shading = Shading.SMOOTH if rendering.shading is Shading.FLAT else rendering.shading
            rendering = replace(rendering, shading=shading)
        else:
            for batch in marks:
                getattr(queue, batch.blend).append(batch)
            # A mark that lies outside the view may reach into it.
            widest = max([batch.marks.size + 1 for batch in marks if batch.marks], default=0)
            planes = frustum(view.camera, aspect, to_camera, widest / screen.height)
            drawn = self._order.of(queue, view.camera, planes, settings.fog is not None)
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

    def _warn(self, left_out: Iterable[str]) -> None:
        for message in left_out:
            if message not in self._warned:
                self._warned.add(message)
                warnings.warn(message, P3dWarning, stacklevel=2)


def _blend_order(batch: Batch) -> int:
    return ("opaque", "blend", "add").index(batch.blend)
