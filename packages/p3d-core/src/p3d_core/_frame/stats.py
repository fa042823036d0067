"""What a frame cost."""

from dataclasses import dataclass

from p3d_core._frame.frame import Frame


@dataclass(frozen=True, slots=True)
class Memory:
    """What a renderer copied for its last frame, and what it holds for the next, in bytes."""

    uploaded_bytes: int = 0
    resident_bytes: int = 0


@dataclass(frozen=True, slots=True)
class Stats:
    """Counts for the last frame. A batch in one view is a draw call, and so is a leaf of the HUD.

    A point or a line that is drawn as such counts as one triangle.
    """

    triangles: int = 0
    draw_calls: int = 0
    uploaded_bytes: int = 0
    resident_bytes: int = 0


def frame_stats(frame: Frame, memory: Memory | None) -> Stats:
    memory = memory or Memory()
    return Stats(
        sum([batch.mark_count or batch.triangle_count for view in frame.views for batch in view.batches]),
        sum([len(view.batches) + len(view.sprites) for view in frame.views]),
        memory.uploaded_bytes,
        memory.resident_bytes,
    )
