"""Runs the stages over a view, and owns the memory between them."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d_cpu import Kernel, run_on_threads
from p3d_cpu.records import LANES, address, aligned
from p3d_software._draws import DrawTable
from p3d_software._kernels import layout, tile_layout
from p3d_software._kernels.physical.layout import WORKSPACE_AT, Workspace
from p3d_software._stages import ANTIALIASING, FACES, PHYSICAL, load

# More blocks than this are drawn in several passes, which bounds the memory whatever the scene.
_BLOCKS_IN_A_PASS = 1 << 16
# Pixels sort and smooth only the triangles of one pass, which may then grow to this.
_BLOCKS_IN_A_LONG_PASS = 1 << 19
# Waking a thread takes as long as about this much work.
_BLOCKS_FOR_A_THREAD, _TILES_FOR_A_THREAD = 256, 16
_JOBS_FOR_A_THREAD = 4
_MOST_ITEMS, _MOST_RECORDS = 1 << 26, 1 << 31 - layout.FLAG_BITS
JOB = np.dtype([(name, np.int64) for name in layout.Job.offsets])


class Buffer:
    """Memory that is kept between passes, and grows when asked for more."""

    def __init__(self) -> None:
        self._bytes, self._address = aligned(0), 0

    def of(self, size: int) -> int:
        if size > len(self._bytes):
            self._bytes = aligned(size + size // 4)
            self._address = address(self._bytes)
        return self._address

    def cleared(self, size: int) -> int:
        at = self.of(size)
        self._bytes[:size] = 0
        return at


def _end_of_pass(first: int, end: int, unsorted: range, longest: int) -> int:
    """Moves an end that would part the unsorted blocks to before or after them."""
    if end not in unsorted:
        return end
    return unsorted.start if unsorted.start > first else min(unsorted.stop, first + longest)


@functools.cache
def _physical_stages() -> dict[str, int]:
    """Their addresses. They are loaded only when a scene first needs them."""
    return {name: kernel.address for name, kernel in load(PHYSICAL).items()}


def _tile_size(view: dict[str, Any]) -> int:
    if view["physical"]:
        return WORKSPACE_AT + Workspace.size
    if view.get("lamps"):
        return tile_layout.Tile.size
    return tile_layout.Tile.offsets["clusters" if view["unsorted"] else "layers"][1]


class Passes:
    def __init__(self, threads: int, antialias: bool) -> None:
        kernels = load(FACES | ANTIALIASING if antialias else FACES)
        self._seams = kernels.pop("antialias_seams", None)
        self._geometry, self._scan = kernels.pop("geometry"), kernels.pop("tiles")
        self._addresses = {name: kernel.address for name, kernel in kernels.items()}
        self._threads = threads
        self._stages, self._tiles = [Buffer() for _ in range(threads)], [Buffer() for _ in range(threads)]
        self._triangles, self._spans, self._starts, self._items = Buffer(), Buffer(), Buffer(), Buffer()
        self._depths, self._borders = Buffer(), Buffer()
        self._items_for_a_job = 1 << 14

    def draw(self, table: DrawTable, view: dict[str, Any], antialias: bool = False) -> None:
        """`view` has the fields of a `layout.View` that say what to draw, and where."""
        across, down = -(-view["width"] // layout.TILE), -(-view["height"] // layout.TILE)
        view = view | self._addresses | {"tiles_across": across, "tile_count": across * down}
        view |= {"draws": address(table.records), "block_ends": address(table.block_ends)}
        blend_marks, billboards = view.get("blend_marks", 0), view.get("billboards", 0)
        view |= {"unsorted": bool(table.unsorted or blend_marks), "physical": table.physical}
        if table.physical or view.get("environment"):
            view |= _physical_stages()
        first, total, longest = 0, int(table.block_ends[-1]), _BLOCKS_IN_A_LONG_PASS
        step = longest if antialias else _BLOCKS_IN_A_PASS
        while True:
            end = _end_of_pass(first, min(first + step, total), table.unsorted, longest)
            view["blend_marks"] = blend_marks if end == total else 0
            view["billboards"] = billboards if end == total else 0
            if antialias:
                # An earlier pass would mix its edges with a background that a later one may cover.
                view["borders"] = self._borders.cleared(across * down * layout.Border.size) * (end == total)
            if end < total and not view.get("depths"):
                view["depths"] = self._depths.of(4 * view["width"] * view["height"])
            if not self._pass(view, first, end):
                step = longest = (end - first) // 2
            elif end == total:
                return
            else:
                first = end
                view |= {"clears": False, "continues": True}

    def _pass(self, view: dict[str, Any], first: int, end: int) -> bool:
        """False if these blocks fill too many tiles to be binned at once."""
        threads = min(self._threads, 1 + (end - first) // _BLOCKS_FOR_A_THREAD)
        records_for_a_block = LANES + 1
        while True:
            jobs = self._jobs(
                view, first, end, 1 if threads == 1 else threads * _JOBS_FOR_A_THREAD, records_for_a_block
            )
            records = jobs["end_record"].item(-1)
            if records > _MOST_RECORDS:
                return False
            triangles = self._triangles.of(records * layout.Triangle.size)
            record = layout.View.pack(jobs=address(jobs), job_count=len(jobs), triangles=triangles, **view)
            shared = np.frombuffer(bytearray(record), np.uint8)
            at = address(shared)
            self._run(self._geometry, at, self._stages[:threads], layout.Stage.size)
            needed = jobs["items_needed"].tolist()
            if min(needed) < 0:
                records_for_a_block *= 2
            elif max(needed) * len(jobs) > _MOST_ITEMS:
                return False
            elif max(needed) > jobs["item_room"].item(0):
                self._items_for_a_job = max(needed) * 3 // 2
            else:
                break
        threads = min(self._threads, max(threads, 1 + view["tile_count"] // _TILES_FOR_A_THREAD))
        self._run(self._scan, at, self._tiles[:threads], _tile_size(view))
        if self._seams and view.get("borders"):
            self._run(self._seams, at, self._tiles[:1], _tile_size(view))
        return True

    def _jobs(
        self, view: dict[str, Any], first: int, end: int, count: int, records_for_a_block: int
    ) -> NDArray[Any]:
        blocks = -(-(end - first) // count)
        records, starts = blocks * records_for_a_block + 4 * layout.STAGED, view["tile_count"] + 2 + LANES
        items = max(min(self._items_for_a_job, _MOST_ITEMS // count), records)
        spans_at, starts_at = self._spans.of(8 * records * count), self._starts.of(4 * starts * count)
        items_at = self._items.of(4 * (items * count + LANES))
        rows = [
            (
                min(first + k * blocks, end), min(first + (k + 1) * blocks, end), k * records,
                (k + 1) * records, spans_at + 8 * records * k, starts_at + 4 * starts * k,
                items_at + 4 * items * k, items, 0,
            )
            for k in range(count)
        ]  # fmt: skip
        return np.array(rows, JOB)

    @staticmethod
    def _run(stage: Kernel, view_at: int, scratch: list[Buffer], size: int) -> None:
        own = [buffer.of(size) for buffer in scratch]
        run_on_threads(lambda thread: stage(view_at, own[thread]), len(own))
