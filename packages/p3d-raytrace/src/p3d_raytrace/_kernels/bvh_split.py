"""Splits a range of boxes in two by the binned surface area heuristic (SAH).

A store whose address takes long to work out can hold up the loads after it. So each pass first decides about a run
of items, and then moves them.
"""

import math

from p3d_cpu.compiler import float32, inline
from p3d_cpu.memory import Pointer, address_of, load4, load8, offset, reader, store
from p3d_cpu.records import Float, Float3, Record
from p3d_cpu.vec4 import with_w
from p3d_cpu.vector import (
    Vec,
    bits,
    clamp,
    floor,
    lane,
    least,
    lowest_bit,
    maximum,
    minimum,
    to_int,
    vec4,
    where,
)
from p3d_raytrace._kernels.bvh_layout import BINS, RUN, WIDTH, Splitter


class _Extent(Record):
    sides: Float3
    places: Float


_extents_at = reader(_Extent, per_lane=True)


@inline
def _merged(empty: Vec, a: Vec, b: Vec) -> Vec:
    return where(empty < 0, a + b, minimum(a, b))


@inline
def _centroid(boxes: Pointer, k: int) -> Vec:
    return load4(boxes, 8 * k) - load4(boxes, 8 * k + 4)


@inline
def _extent(boxes: Pointer, k: int) -> Vec:
    """−(its size), and the places that its items take."""
    return load4(boxes, 8 * k) + load4(boxes, 8 * k + 4)


@inline
def enclosing(scratch: Splitter, boxes: Pointer, start: int, end: int) -> Vec:
    empty = load8(scratch.empty, 0)
    box = maximum(empty, 0)
    for k in range(start, end):
        box = _merged(empty, box, load8(boxes, 8 * k))
    return box


@inline
def _fill_bins(scratch: Splitter, boxes: Pointer, start: int, end: int, low: Vec, scale: Vec) -> None:
    bins, codes, empty = scratch.bins, scratch.codes, load8(scratch.empty, 0)
    for k in range(3 * BINS):
        store(bins, 8 * k, maximum(empty, 0))
    for first in range(start, end, RUN):
        run, count = offset(boxes, 8 * first), min(end - first, RUN)
        for k in range(count):
            store(codes, 4 * k, to_int(clamp((_centroid(run, k) - low) * scale, 0, BINS - 1)) << 3)
        for k in range(count):
            box, x, y, z = load8(run, 8 * k), codes[4 * k], codes[4 * k + 1], codes[4 * k + 2]
            y, z = y + 8 * BINS, z + 16 * BINS
            p, q, r = load8(bins, x), load8(bins, y), load8(bins, z)
            store(bins, x, _merged(empty, p, box))
            store(bins, y, _merged(empty, q, box))
            store(bins, z, _merged(empty, r, box))


@inline
def _side_costs(scratch: Splitter, side: int, scale: float) -> Vec:
    """Of each cut: the area × the leaves on one side, which cost the same full or not. With none, it is infinite."""
    extents = _extents_at(address_of(offset(scratch.extents, 4 * BINS * side)))
    (x, y, z), places = extents.sides, extents.places
    x, y, z = x * scale, y * scale, z * scale
    return where(places > 0, (x * y + y * z + z * x) * floor((places + (WIDTH - 1)) * (1 / WIDTH)), math.inf)


@inline
def _best_cut(scratch: Splitter, size: float) -> tuple[int, int]:
    """The axis, or −1, and the last bin before the cut. Areas are relative to `size`, so that they stay finite."""
    empty, sides = load8(scratch.empty, 0), scratch.sides
    for axis in range(3):
        before = behind = maximum(empty, 0)
        bins, own = offset(scratch.bins, 8 * BINS * axis), offset(sides, 16 * BINS * axis)
        for k in range(BINS):
            before = _merged(empty, before, load8(bins, 8 * k))
            store(own, 8 * k, before)
            store(own, 8 * (2 * BINS - 1 - k), behind)
            behind = _merged(empty, behind, load8(bins, 8 * (BINS - 1 - k)))
    for k in range(6 * BINS):
        store(scratch.extents, 4 * k, _extent(sides, k))
    best, cut, scale = float32(math.inf), -BINS, float32(1) / size
    for axis in range(3):
        costs = _side_costs(scratch, 2 * axis, scale) + _side_costs(scratch, 2 * axis + 1, scale)
        cost = least(costs)
        own_cut = BINS * axis + lowest_bit(bits(costs == cost) | 1 << BINS - 1)
        best, cut = min(best, cost), own_cut if cost < best else cut
    return cut // BINS, cut % BINS


@inline
def _partition(boxes: Pointer, start: int, end: int, axis: int, low: float, scale: float, cut: float) -> int:
    middle = start
    for first in range(start, end, RUN):
        run, count, goes_first = offset(boxes, 8 * first), min(end - first, RUN), 0
        for k in range(count):
            goes_first |= int((run[8 * k + axis] - run[8 * k + 4 + axis] - low) * scale < cut) << k
        for k in range(count):
            # Swapping always is cheaper than an unpredictable branch.
            box = load8(run, 8 * k)
            store(run, 8 * k, load8(boxes, 8 * middle))
            store(boxes, 8 * middle, box)
            middle += goes_first >> k & 1
    return middle


@inline
def split(scratch: Splitter, boxes: Pointer, child: int, by_sah: bool) -> tuple[int, Vec, Vec]:
    """Sorts a child's items into two halves. Returns where the second starts, and the box of each."""
    start, end = scratch.spans[2 * child], scratch.spans[2 * child + 1]
    low = high = _centroid(boxes, start)
    for k in range(start, end):
        low, high = minimum(low, _centroid(boxes, k)), maximum(high, _centroid(boxes, k))
    scale = with_w(BINS / maximum(high - low, 1e-30), 0)
    _fill_bins(scratch, boxes, start, end, low, scale)
    axis, last = _best_cut(scratch, least(minimum(_extent(scratch.children, child), vec4(0, 0, 0, -1e-30))))
    if axis < 0 or not by_sah:
        middle = start + end >> 1
        return middle, enclosing(scratch, boxes, start, middle), enclosing(scratch, boxes, middle, end)
    middle = _partition(boxes, start, end, axis, lane(low, axis), lane(scale, axis), float32(last + 1))
    sides = offset(scratch.sides, 8 * (2 * BINS * axis + last))
    return middle, load8(sides, 0), load8(sides, 8 * BINS)
