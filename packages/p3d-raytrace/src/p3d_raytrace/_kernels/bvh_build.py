"""Builds an 8-wide bounding volume hierarchy (BVH), split by the binned surface area heuristic (SAH)."""

import math

from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, as_ints, load4, load8, offset, store
from p3d_cpu.vec4 import dot3, load_point, with_w
from p3d_cpu.vector import Vec, absolute, clamp, floats8, lane, maximum, minimum, to_double, to_int, vec4
from p3d_raytrace._kernels.layout import (
    BINS,
    DEEPEST_SAH,
    FACE,
    FAR,
    LEAF,
    LINKS,
    NODE,
    NORMAL,
    OWNER,
    TO_INSTANCE,
    TO_LEAF,
    TO_NODE,
    WIDTH,
    Build,
)
from p3d_raytrace._kernels.readers import build_at

# Boxes are widened by this share of their coordinates, for the rounding in the test of a triangle.
_PADDING = 2.0**-21


@inline
def _measure(job: Build, k: int) -> None:
    a = load_point(job.corners, 3 * k)
    b = load_point(job.corners, 3 * k + 1)
    c = load_point(job.corners, 3 * k + 2)
    low, high = minimum(minimum(a, b), c), maximum(maximum(a, b), c)
    reach = maximum(absolute(low), absolute(high))
    store(job.boxes, 8 * k, clamp(low - reach * _PADDING, -FAR, FAR))
    store(job.boxes, 8 * k + 4, clamp(0 - high - reach * _PADDING, -FAR, FAR))
    # In float32, the normal of a sliver would lean enough for it to shade its neighbour.
    e, f = to_double(b) - to_double(a), to_double(c) - to_double(a)
    x = lane(e, 1) * lane(f, 2) - lane(e, 2) * lane(f, 1)
    y = lane(e, 2) * lane(f, 0) - lane(e, 0) * lane(f, 2)
    z = lane(e, 0) * lane(f, 1) - lane(e, 1) * lane(f, 0)
    scale = 1 / max(math.sqrt(x * x + y * y + z * z), 1e-300)
    normal = vec4(x * scale, y * scale, z * scale, 0)
    store(job.planes, 4 * k, with_w(normal, dot3(absolute(normal), reach)))


@inline
def _area(box: Vec) -> float:
    wide = to_double(box)
    x, y, z = lane(wide, 0) + lane(wide, 4), lane(wide, 1) + lane(wide, 5), lane(wide, 2) + lane(wide, 6)
    area: float = x * y + y * z + z * x
    return area


@inline
def _weight(job: Build, k: int) -> int:
    """How many of a leaf's places an item takes. An instance takes all."""
    return 1 if job.order[k] < job.triangle_count else WIDTH


@inline
def _centroid(job: Build, k: int) -> Vec:
    return load4(job.boxes, 8 * k) - load4(job.boxes, 8 * k + 4)


@inline
def _best_sah_split(job: Build, total: int) -> tuple[int, int]:
    """The axis, or −1, and the last bin before the cut. A leaf costs the same, full or not."""
    best, best_axis, best_bin = math.inf, -1, 0
    for axis in range(3):
        box, weight = floats8(FAR), 0
        for k in range(BINS - 1, 0, -1):
            box = minimum(box, load8(job.bins, 8 * (axis * BINS + k)))
            weight = weight + job.weights[axis * BINS + k]
            job.costs[k] = _area(box) * (weight + WIDTH - 1 >> 3)
        box, weight = floats8(FAR), 0
        for k in range(BINS - 1):
            box = minimum(box, load8(job.bins, 8 * (axis * BINS + k)))
            weight = weight + job.weights[axis * BINS + k]
            cost = _area(box) * (weight + WIDTH - 1 >> 3) + job.costs[k + 1]
            if 0 < weight < total and cost < best:
                best, best_axis, best_bin = cost, axis, k
    return best_axis, best_bin


@inline
def _partition(job: Build, start: int, end: int) -> int:
    """Partitions a range of items at the best split, and returns where the second half starts."""
    boxes, order = job.boxes, job.order
    low = high = _centroid(job, start)
    for k in range(start, end):
        low, high = minimum(low, _centroid(job, k)), maximum(high, _centroid(job, k))
    scale, total = BINS / maximum(high - low, 1e-30), 0
    for k in range(3 * BINS):
        store(job.bins, 8 * k, floats8(FAR))
        job.weights[k] = 0
    for k in range(start, end):
        bins = to_int(clamp((_centroid(job, k) - low) * scale, 0, BINS - 1))
        box = load8(boxes, 8 * k)
        weight = _weight(job, k)
        total += weight
        for each in range(3):
            at = each * BINS + lane(bins, each)
            store(job.bins, 8 * at, minimum(load8(job.bins, 8 * at), box))
            job.weights[at] += weight
    axis, last = _best_sah_split(job, total)
    middle = start
    for k in range(start, end if axis >= 0 else start):
        # Swapping always is cheaper than an unpredictable branch.
        goes_first = lane((_centroid(job, k) - low) * scale, axis) < last + 1
        box = load8(boxes, 8 * k)
        store(boxes, 8 * k, load8(boxes, 8 * middle))
        store(boxes, 8 * middle, box)
        order[k], order[middle] = order[middle], order[k]
        middle += goes_first
    return middle if start < middle < end else start + end >> 1


@inline
def _enclose(job: Build, node: int, child: int) -> None:
    box, weight = floats8(FAR), 0
    for k in range(job.children[2 * child], job.children[2 * child + 1]):
        box, weight = minimum(box, load8(job.boxes, 8 * k)), weight + _weight(job, k)
    job.areas[child] = _area(box) if weight > WIDTH else -1
    for axis in range(3):
        job.nodes[node * NODE + 2 * axis * WIDTH + child] = lane(box, axis)
        job.nodes[node * NODE + (2 * axis + 1) * WIDTH + child] = -lane(box, 4 + axis)


@inline
def _link(job: Build, child: int, depth: int) -> int:
    start, end = job.children[2 * child], job.children[2 * child + 1]
    if start == end:
        return TO_LEAF
    if job.areas[child] >= 0:
        node: int = job.node_count
        job.waiting[3 * node], job.waiting[3 * node + 1], job.waiting[3 * node + 2] = start, end, depth + 1
        job.node_count += 1
        return 4 * node + TO_NODE
    if job.order[start] >= job.triangle_count:
        instance: int = job.owners[job.order[start]]
        return 4 * instance + TO_INSTANCE
    job.spans[2 * job.leaf_count], job.spans[2 * job.leaf_count + 1] = start, end
    job.leaf_count += 1
    return 4 * (job.leaf_count - 1) + TO_LEAF


def build_nodes(job_address: int) -> None:
    """Fill in the planes and the nodes, and list the leaves."""
    job = build_at(job_address)
    for k in range(job.triangle_count):
        _measure(job, k)
    job.waiting[0], job.waiting[1], job.waiting[2] = 0, job.count, 0
    job.spans[0] = job.spans[1] = 0
    job.node_count, job.leaf_count, node = 1, 1, 0
    while node < job.node_count and not job.stop[0]:
        children, depth = job.children, job.waiting[3 * node + 2]
        for child in range(WIDTH):
            children[2 * child] = job.waiting[3 * node]
            children[2 * child + 1] = job.waiting[3 * node + (child == 0)]
        for child in range(WIDTH):
            # The largest child so far is split in two, and both get new boxes.
            largest = 0
            for other in range(child):
                if job.areas[other] > job.areas[largest]:
                    largest = other
            changed = 1
            if child and job.areas[largest] >= 0:
                start, end, changed = children[2 * largest], children[2 * largest + 1], 2
                middle = _partition(job, start, end) if depth < DEEPEST_SAH else start + end >> 1
                children[2 * largest + 1], children[2 * child], children[2 * child + 1] = middle, middle, end
            for k in range(changed):
                _enclose(job, node, largest if k else child)
        for child in range(WIDTH):
            as_ints(job.nodes)[node * NODE + LINKS + child] = _link(job, child, depth)
        node += 1


def fill_leaves(job_address: int) -> None:
    """Copy the triangles into the leaves. Places left over hold NaN, which no ray hits."""
    job = build_at(job_address)
    for index in range(job.leaf_count):
        leaf, start = offset(job.leaves, index * LEAF), job.spans[2 * index]
        for row in range(LEAF // WIDTH):
            store(leaf, row * WIDTH, floats8(math.nan))
        for k in range(job.spans[2 * index + 1] - start):
            item = job.order[start + k]
            for row in range(9):
                leaf[row * WIDTH + k] = job.corners[9 * item + row]
            for row in range(3):
                leaf[NORMAL + row * WIDTH + k] = job.planes[4 * item + row]
            as_ints(leaf)[FACE + k] = job.faces[item] if address_of(job.faces) else item
            as_ints(leaf)[OWNER + k] = job.owners[item] if address_of(job.owners) else -1
