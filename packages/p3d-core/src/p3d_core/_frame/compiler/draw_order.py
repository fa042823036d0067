"""Which batches a view draws, and in what order: solid, then translucent, then additive."""

from collections.abc import Set
from typing import NamedTuple

from p3d_core._errors import (
    MAX_UNROLLED_TRIANGLES,
)
from p3d_core._frame.batch import Batch
from p3d_core._frame.batch_cache import RenderQueue
from p3d_core._frame.culling import Planes, cull
from p3d_core._frame.expand_instances import Expanded, alike
from p3d_core._frame.marks.queue import need_order
from p3d_core._frame.memo import Memo
from p3d_core._frame.translucency import Translucent, are_particles, far_to_near
from p3d_core._geometry.camera import Camera, camera_axes
from p3d_core._geometry.vec import Vec3


class Drawn(NamedTuple):
    batches: list[Batch]
    culled: list[Batch]
    whole: list[Batch]
    """`batches`, before the translucent ones were cut into runs."""
    is_sorted: bool


class DrawOrder:
    """Sorts the translucent faces only as far as a backend with these features needs."""

    def __init__(self, features: Set[str], expanded: Expanded) -> None:
        self._features, self._expanded = features, expanded
        self._translucent: Memo[tuple[Batch, ...], Translucent] = Memo()
        self._particles: Memo[tuple[tuple[Batch, ...], Vec3], Batch] = Memo()

    def of(self, queue: RenderQueue, camera: Camera, planes: Planes, fogged: bool) -> Drawn:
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
        return Drawn(
            [*solid, *runs, *added], [*culled, *hidden, *unseen], [*solid, *translucent, *added], is_sorted
        )

    def end_frame(self) -> None:
        self._translucent.end_frame()
        self._particles.end_frame()
