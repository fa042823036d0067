"""A view that has points or lines: they are drawn between its solid, translucent and additive faces."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d import LimitExceeded
from p3d.backend import Batch, FrameView, Marks
from p3d_cpu import run_on_threads
from p3d_cpu.records import LANES, address
from p3d_cpu.shading import ADD, BLEND, OPAQUE
from p3d_cpu.uploads import Upload
from p3d_software._kernels import layout, tile_layout
from p3d_software._kernels.marks.layout import END_WORDS, MarkDraw, MarkPass
from p3d_software._passes import JOB, Buffer
from p3d_software._stages import MARKS, load

Fields = dict[str, Any]

_STAGES = {"opaque": 0, "cutout": 0, "blend": 1, "add": 2}
# More marks than this are drawn in several passes, which bounds the memory, unless each pixel must sort them.
_MARKS_IN_A_PASS = 1 << 20
_MARKS_FOR_A_THREAD, _MOST_ITEMS = 4096, 1 << 28
# A pixel whose centre lies exactly on a top or left edge is covered, as by a triangle.
_NUDGE = np.array([1 / 128, 1 / 256])
# Smoothing smaller points would let the background into a dense cloud.
_LEAST_SMOOTH_RADIUS = 2.5


def stages(batches: Sequence[Batch], of_marks: bool) -> list[list[Batch]]:
    """The faces or the marks that are solid, translucent and additive."""
    found: list[list[Batch]] = [[], [], []]
    for batch in batches:
        if (batch.marks is not None) == of_marks:
            found[_STAGES[batch.blend]].append(batch)
    return found


class MarkPasses:
    def __init__(self, threads: int, upload: Callable[[Marks], Upload]) -> None:
        self._tile_marks, self._set_up, self._draw, self._tile_copy = load(MARKS).values()
        self._threads, self._upload = threads, upload
        self._tiles = [Buffer() for _ in range(threads)]
        self._depths, self._words, self._spans, self._starts, self._items = (Buffer() for _ in range(5))
        self._item_room = 0
        self._kept: list[NDArray[Any]] = []

    def draw(
        self, view: FrameView, fields: Fields, draw_faces: Callable[[int, Fields], None], antialias: bool
    ) -> None:
        """`draw_faces` draws the faces of one of the `stages`, with some fields of the `layout.View` changed."""
        across, down = -(-fields["width"] // layout.TILE), -(-fields["height"] // layout.TILE)
        depths = {"depths": self._depths.of(4 * fields["width"] * fields["height"])}
        later = depths | {"clears": False, "continues": True}
        fields = fields | later | {"tiles_across": across, "tile_count": across * down}
        fields["tile_copy"] = self._tile_copy.address
        faces, marks = stages(view.batches, False), stages(view.batches, True)
        for stage, blend in enumerate((OPAQUE, BLEND, ADD)):
            draws = self._draws(marks[stage], view, fields, antialias)
            total = int(draws["end"][-1]) if len(draws) else 0
            if total and blend == BLEND and not view.is_sorted:
                _, marks_at = self._binned(fields, draws, blend, 0, total)
                draw_faces(stage, later | {"marks": marks_at, "blend_marks": self._tile_marks.address})
                continue
            if faces[stage] or not stage:
                draw_faces(stage, later if stage else depths)
            for first in range(0, total, _MARKS_IN_A_PASS):
                end = min(first + _MARKS_IN_A_PASS, total)
                self._paint(self._binned(fields, draws, blend, first, end)[0], end - first)

    def _draws(self, batches: list[Batch], view: FrameView, fields: Fields, antialias: bool) -> NDArray[Any]:
        """A `MarkDraw` for each instance."""
        to_pixels = np.reshape(fields["matrix"], (3, 4)) / [[layout.SUBPIXELS], [layout.SUBPIXELS], [1]]
        w = (0, 0, 0, 1) if view.camera.ortho else to_pixels[2]
        to_pixels[:2] += np.outer(np.subtract(view.rect[2:], 1) / 2 - _NUDGE, w)
        table, row = np.zeros(sum([len(batch.instances.colors) for batch in batches]), MarkDraw.dtype()), 0
        for batch in batches:
            marks, tints = batch.marks, batch.instances.colors
            assert marks is not None
            own, row = table[row : row + len(tints)], row + len(tints)
            with np.errstate(all="ignore"):
                matrices = to_pixels[:, :3] @ batch.matrices() + to_pixels * (0, 0, 0, 1)
            radius = max(marks.size * view.rect.height / view.screen.height, 1) / 2
            for name, value in {
                **self._upload(marks).fields,
                "matrix": matrices.reshape(-1, 12),
                "end": len(marks.positions),
                "lift": marks.lift(1 / view.projection_matrix.item(1, 1), bool(view.camera.ortho)),
                "tint": tints,
                "radius": radius,
                "ends": marks.ends,
                "is_tinted": (tints[:, :3] != 1).any(axis=1),
                "smooths": antialias and (marks.ends == 2 or radius >= _LEAST_SMOOTH_RADIUS),
            }.items():
                own[name] = value
        table["end"] = table["end"].cumsum()
        table["first"][1:] = table["end"][:-1]
        return table

    def _binned(
        self, fields: Fields, draws: NDArray[Any], blend: int, first: int, end: int
    ) -> tuple[int, int]:
        """Sorts these marks into tiles. Returns the addresses of a `layout.View` and its `MarkPass`."""
        count = min(self._threads, 1 + (end - first) // _MARKS_FOR_A_THREAD)
        each, numbers = -(-(end - first) // count), np.arange(count, dtype=np.int64)
        words, starts = each * (1 + END_WORDS * int(draws["ends"].max())), fields["tile_count"] + 2 + LANES
        jobs = np.zeros(count, JOB)
        jobs["first_block"] = np.minimum(first + numbers * each, end)
        jobs["end_block"], jobs["first_record"] = np.minimum(jobs["first_block"] + each, end), numbers * words
        jobs["spans"] = self._spans.of(8 * each * count) + 8 * each * numbers
        jobs["starts"] = self._starts.of(4 * starts * count) + 4 * starts * numbers
        record = MarkPass.pack(
            draws=address(draws),
            jobs=address(jobs),
            words=self._words.of(4 * words * count),
            job_count=count,
            blend=blend,
        )
        items = max(self._item_room // count, 2 * each)
        while True:
            jobs["items"] = self._items.of(4 * items * count) + 4 * items * numbers
            jobs["item_room"] = items
            marks = np.frombuffer(bytearray(record), np.uint8)
            view = np.frombuffer(layout.View.pack(**fields, marks=address(marks)), np.uint8)
            self._kept = [jobs, marks, view]
            run_on_threads(lambda thread: self._set_up(address(self._kept[-1])), count)
            if (needed := int(jobs["items_needed"].max())) <= items:
                return address(view), address(marks)
            if needed * count > _MOST_ITEMS:
                raise LimitExceeded(
                    f"the view's points and lines cover more than {_MOST_ITEMS:,} tiles of {layout.TILE} pixels "
                    "square, which is the limit: make them fewer or smaller"
                )
            items = needed * 5 // 4
            self._item_room = items * count

    def _paint(self, view_at: int, count: int) -> None:
        size = tile_layout.Tile.offsets["layers"][1]
        tiles = [each.of(size) for each in self._tiles[: 1 + count // 256]]
        run_on_threads(lambda k: self._draw(view_at, tiles[k], self._tile_marks.address), len(tiles))
