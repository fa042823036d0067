"""The marks of a view, as its backend takes them."""

from collections.abc import Sequence, Set

from p3d_core._errors import MAX_UNROLLED_TRIANGLES, LimitExceeded
from p3d_core._frame.batch import Batch
from p3d_core._frame.clip_planes import with_clip_planes
from p3d_core._frame.culling import boxes_of
from p3d_core._frame.marks.fallback import mark_triangles, mirror_images
from p3d_core._frame.marks.visible import Viewport
from p3d_core._frame.memo import Memo
from p3d_core._geometry.area import Screen
from p3d_core._geometry.camera import Camera


class MarkBatches:
    """Turns into triangles those that the backend can't draw, and keeps them while the view is still."""

    def __init__(self, features: Set[str]) -> None:
        blends = ("opaque", "add", "blend") if "pixel_order" in features else ("opaque", "add")
        self._native = blends if "marks" in features else ()
        self._triangles: Memo[tuple[Batch, Viewport], list[Batch]] = Memo()
        self._mirrored: Memo[tuple[Batch, Viewport], list[Batch]] = Memo()

    def for_view(
        self, marks: Sequence[Batch], scene: Sequence[Batch], camera: Camera, screen: Screen, scale: float
    ) -> tuple[list[Batch], list[Batch]]:
        """The batches to draw, and those that only the mirrors in `scene` show."""
        native = [batch for batch in marks if batch.blend in self._native]
        others = [batch for batch in reversed(marks) if batch.blend not in self._native]
        if not others:
            return native, []
        viewport = Viewport(
            with_clip_planes(camera, screen.width / screen.height, boxes_of(others)), screen, scale
        )
        keys = [(batch, viewport) for batch in others]
        drawn = [each for key in keys for each in self._triangles.get(key, lambda key: mark_triangles(*key))]
        if not any(
            each.shiny or each.glassy or each.metallic for each in (batch.material for batch in scene)
        ):
            return native + drawn, []
        images = [each for key in keys for each in self._mirrored.get(key, lambda key: mirror_images(*key))]
        return native + drawn, images

    def end_frame(self) -> None:
        self._triangles.end_frame()
        self._mirrored.end_frame()


def need_order(translucent: Sequence[Batch], fogged: bool) -> bool:
    """Whether each pixel must sort these. Marks of one colour, with no faces among them, blend alike in any order."""
    color = translucent[0].instances.colors[0, :3]

    def is_plain(batch: Batch) -> bool:
        return bool(
            batch.marks and batch.marks.colors is None and (batch.instances.colors[:, :3] == color).all()
        )

    if not fogged and all(map(is_plain, translucent)):
        return False
    count = sum([batch.mark_count for batch in translucent])
    if count > MAX_UNROLLED_TRIANGLES:
        raise LimitExceeded(
            f"the view has {count:,} translucent points and lines to sort; the limit is {MAX_UNROLLED_TRIANGLES:,}"
        )
    return True
