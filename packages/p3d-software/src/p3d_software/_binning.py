"""Sorting points, lines or billboards into tiles, on several threads."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d_cpu import run_on_threads
from p3d_cpu.records import LANES, address
from p3d_software._kernels import layout
from p3d_software._passes import JOB, Buffer

_THINGS_FOR_A_THREAD = 4096


class Bins:
    """The lists of what lies in each tile. They are valid until the next call of `jobs`."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._spans, self._starts, self._items = Buffer(), Buffer(), Buffer()
        self._item_room = 0
        self._kept: list[NDArray[Any]] = []

    def jobs(self, first: int, end: int, tile_count: int) -> tuple[NDArray[Any], int]:
        """A `layout.Job` for each thread's share of the things with these numbers, and the size of a share."""
        count = min(self._threads, 1 + (end - first) // _THINGS_FOR_A_THREAD)
        each, numbers = -(-(end - first) // count), np.arange(count, dtype=np.int64)
        jobs, starts = np.zeros(count, JOB), tile_count + 2 + LANES
        jobs["first_block"] = np.minimum(first + numbers * each, end)
        jobs["end_block"] = np.minimum(jobs["first_block"] + each, end)
        jobs["spans"] = self._spans.of(8 * each * count) + 8 * each * numbers
        jobs["starts"] = self._starts.of(4 * starts * count) + 4 * starts * numbers
        jobs["item_room"] = max(self._item_room // count, 2 * each)
        return jobs, each

    def fill(
        self,
        jobs: NDArray[Any],
        set_up: Callable[[int], None],
        fields: dict[str, Any],
        name: str,
        record: bytes,
        most_items: int,
    ) -> tuple[int, int] | None:
        """Runs `set_up` on a `layout.View` whose field `name` points to `record`, until the lists have room.

        Returns the addresses of the view and the record, or `None` if the lists need more than `most_items`.
        """
        count = len(jobs)
        while True:
            room = jobs["item_room"].item(0)
            jobs["items"] = self._items.of(4 * room * count) + 4 * room * np.arange(count, dtype=np.int64)
            # A new copy, since the threads count their tickets in it.
            shared = np.frombuffer(bytearray(record), np.uint8)
            view = np.frombuffer(layout.View.pack(**fields, **{name: address(shared)}), np.uint8)
            self._kept = [jobs, shared, view]
            run_on_threads(lambda thread: set_up(address(self._kept[-1])), count)
            if (needed := int(jobs["items_needed"].max())) <= room:
                return address(view), address(shared)
            if needed * count > most_items:
                return None
            jobs["item_room"] = needed * 5 // 4
            self._item_room = int(jobs["item_room"].sum())
