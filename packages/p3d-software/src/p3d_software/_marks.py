"""A view that has points or lines: they are drawn between its solid, translucent and additive faces."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d import LimitExceeded
from p3d.backend import Batch, FrameView, Marks
from p3d_cpu import run_on_threads
from p3d_cpu.records import address
from p3d_cpu.shading import ADD, BLEND, OPAQUE
from p3d_cpu.uploads import Upload
from p3d_software._binning import Bins
from p3d_software._kernels import layout, tile_layout
from p3d_software._kernels.marks.layout import END_WORDS, MarkDraw, MarkPass
from p3d_software._passes import Buffer
from p3d_software._stages import MARKS, load

Fields = dict[str, Any]

_STAGES = {"opaque": 0, "cutout": 0, "blend": 1, "add": 2}
# More marks than this are drawn in several passes, which bounds the memory, unless each pixel must sort them.
_MARKS_IN_A_PASS = 1 << 20
_MOST_ITEMS = 1 << 28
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
        self._depths, self._words, self._bins = Buffer(), Buffer(), Bins(threads)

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
        jobs, each = self._bins.jobs(first, end, fields["tile_count"])
        words = each * (1 + END_WORDS * int(draws["ends"].max()))
        jobs["first_record"] = np.arange(len(jobs), dtype=np.int64) * words
        record = MarkPass.pack(
            draws=address(draws),
            jobs=address(jobs),
            words=self._words.of(4 * words * len(jobs)),
            job_count=len(jobs),
            blend=blend,
        )
        if found := self._bins.fill(jobs, self._set_up, fields, "marks", record, _MOST_ITEMS):
            return found
        raise LimitExceeded(
            f"the view's points and lines cover more than {_MOST_ITEMS:,} tiles of {layout.TILE} pixels "
            "square, which is the limit: make them fewer or smaller"
        )

    def _paint(self, view_at: int, count: int) -> None:
        size = tile_layout.Tile.offsets["layers"][1]
        tiles = [each.of(size) for each in self._tiles[: 1 + count // 256]]
        run_on_threads(lambda k: self._draw(view_at, tiles[k], self._tile_marks.address), len(tiles))
