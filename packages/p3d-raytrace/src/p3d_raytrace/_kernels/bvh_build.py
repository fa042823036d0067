"""Builds an 8-wide bounding volume hierarchy (BVH). Any number of threads share each step, and make the same tree."""

import math

from p3d_cpu.compiler import float32, inline
from p3d_cpu.memory import (
    Pointer,
    address_of,
    as_ints,
    load,
    load8,
    offset,
    prefetch,
    reader,
    store,
    take_ticket,
)
from p3d_cpu.vec4 import dot3, load_point, with_w
from p3d_cpu.vector import Vec, absolute, clamp, floats8, lane, maximum, minimum, to_double, vec4, where
from p3d_raytrace._kernels.bvh_layout import (
    DEEPEST_SAH,
    FACE,
    FAR,
    IN_MESH,
    LEAF,
    LINE,
    LINKS,
    NODE,
    NORMAL,
    NUMBERED,
    OWNER,
    SHARE,
    TO_INSTANCE,
    TO_LEAF,
    TO_NODE,
    WIDTH,
    Build,
    Splitter,
)
from p3d_raytrace._kernels.bvh_split import enclosing, split

_build_at, _splitter_at = reader(Build), reader(Splitter)

# Boxes are widened by this share of their coordinates, for the rounding in the tests of boxes and triangles.
_PADDING = 2.0**-21
# The box of a cluster has less than this share of the areas of its triangles' boxes.
_CLOSE = 0.8


@inline
def _take(job: Build, count: int) -> int:
    """The first of so many tasks, which are now this thread's. If the build is stopped, it is beyond them all."""
    return NUMBERED if job.stop[0] else count * take_ticket(job.ticket)


@inline
def _measure(job: Build, k: int) -> tuple[Vec, Vec]:
    """Fills in a triangle's plane, and returns the two halves of its box."""
    a = load_point(job.positions, job.corners[3 * k])
    b = load_point(job.positions, job.corners[3 * k + 1])
    c = load_point(job.positions, job.corners[3 * k + 2])
    low, high = minimum(minimum(a, b), c), maximum(maximum(a, b), c)
    reach = maximum(absolute(low), absolute(high))
    # In float32, the normal of a sliver would lean enough for it to shade its neighbour.
    e, f = to_double(b) - to_double(a), to_double(c) - to_double(a)
    x = lane(e, 1) * lane(f, 2) - lane(e, 2) * lane(f, 1)
    y = lane(e, 2) * lane(f, 0) - lane(e, 0) * lane(f, 2)
    z = lane(e, 0) * lane(f, 1) - lane(e, 1) * lane(f, 0)
    scale = 1 / max(math.sqrt(x * x + y * y + z * z), 1e-300)
    normal = vec4(x * scale, y * scale, z * scale, 0)
    store(job.planes, 4 * k, with_w(normal, dot3(absolute(normal), reach)))
    return clamp(low - reach * _PADDING, -FAR, FAR), clamp(0 - high - reach * _PADDING, -FAR, FAR)


@inline
def _area(extent: Vec) -> float:
    area: float = dot3(extent, vec4(lane(extent, 1), lane(extent, 2), lane(extent, 0), 0))
    return area


@inline
def _cluster(job: Build, start: int, end: int) -> int:
    """Lists these triangles as items, and returns how many they make. Few items are quicker to sort into a tree."""
    item, size, areas = start - 1, job.largest_cluster, float32(0)
    low = high = vec4(0, 0, 0, 0)
    for k in range(start, end):
        own_low, own_high = _measure(job, k)
        area, low, high = _area(own_low + own_high), minimum(low, own_low), minimum(high, own_high)
        size, areas = size + 1, areas + area
        if size > job.largest_cluster or not _area(low + high) < areas * float32(_CLOSE):
            item, size, areas, low, high = item + 1, 1, area, own_low, own_high
        store(job.boxes, 8 * item, low)
        store(job.boxes, 8 * item + 4, with_w(high, size))
        as_ints(job.boxes)[8 * item + 3] = NUMBERED + k + 1 - size
    return item + 1 - start


def measure_triangles(job_address: int, scratch_address: int) -> None:
    """Fills in their planes, and the boxes of their clusters."""
    job = _build_at(job_address)
    while True:
        first = _take(job, SHARE)
        if first >= job.triangle_count:
            break
        job.cluster_counts[first // SHARE] = _cluster(job, first, min(first + SHARE, job.triangle_count))


@inline
def _item(job: Build, k: int) -> int:
    number: int = as_ints(job.boxes)[8 * k + 3] - NUMBERED
    return number


@inline
def _set_child(scratch: Splitter, child: int, start: int, end: int, box: Vec) -> None:
    wide = to_double(box)
    x, y, z = lane(wide, 0) + lane(wide, 4), lane(wide, 1) + lane(wide, 5), lane(wide, 2) + lane(wide, 6)
    scratch.spans[2 * child], scratch.spans[2 * child + 1] = start, end
    scratch.areas[child] = x * y + y * z + z * x if lane(box, 7) > WIDTH else -1
    store(scratch.children, 8 * child, box)


@inline
def _link(job: Build, scratch: Splitter, child: int) -> int:
    start, end = scratch.spans[2 * child], scratch.spans[2 * child + 1]
    if start == end:
        return TO_LEAF
    if scratch.areas[child] >= 0:
        node: int = take_ticket(job.node_count)
        job.node_spans[2 * node], job.node_spans[2 * node + 1] = start, end
        return 8 * node + TO_NODE
    if _item(job, start) >= job.triangle_count:
        instance: int = job.owners[_item(job, start)]
        return 8 * instance + TO_INSTANCE
    leaf: int = take_ticket(job.leaf_count)
    job.leaf_spans[2 * leaf], job.leaf_spans[2 * leaf + 1] = start, end
    return 8 * leaf + TO_LEAF


@inline
def _build_node(job: Build, scratch: Splitter, number: int) -> None:
    start, end = job.node_spans[2 * number], job.node_spans[2 * number + 1]
    for child in range(1, WIDTH):
        _set_child(scratch, child, start, start, enclosing(scratch, job.boxes, start, start))
    _set_child(scratch, 0, start, end, enclosing(scratch, job.boxes, start, end))
    for child in range(1, WIDTH):
        largest = 0
        for other in range(child):
            if scratch.areas[other] > scratch.areas[largest]:
                largest = other
        if scratch.areas[largest] < 0:
            break
        middle, first, second = split(scratch, job.boxes, largest, job.depth < DEEPEST_SAH)
        _set_child(scratch, child, middle, scratch.spans[2 * largest + 1], second)
        _set_child(scratch, largest, scratch.spans[2 * largest], middle, first)
    node = offset(job.nodes, number * NODE)
    for child in range(WIDTH):
        for axis in range(3):
            node[2 * axis * WIDTH + child] = scratch.children[8 * child + axis]
            node[(2 * axis + 1) * WIDTH + child] = -scratch.children[8 * child + 4 + axis]
        as_ints(node)[LINKS + child] = _link(job, scratch, child)


def build_level(job_address: int, scratch_address: int) -> None:
    """Fills in the nodes of one depth, and lists their children. Each splits its largest child until it has eight."""
    job, scratch = _build_at(job_address), _splitter_at(scratch_address)
    store(scratch.empty, 0, vec4(FAR, FAR, FAR, 0))
    store(scratch.empty, 4, vec4(FAR, FAR, FAR, -1))
    while True:
        number = _take(job, 1)
        if number >= job.level_end:
            break
        _build_node(job, scratch, number)


@inline
def _copy_node(job: Build, number: int) -> None:
    source, node = offset(job.nodes, number * NODE), offset(job.tree, number * NODE)
    for at in range(0, LINKS, LINE):
        store(node, at, load(source, at))
    links = load8(as_ints(source), LINKS)
    kinds, index = links & 3, links >> 3
    to_leaf = index * (LEAF // LINE) + job.node_count[0] * (NODE // LINE)
    index = where(kinds == TO_NODE, index * (NODE // LINE), where(kinds == TO_LEAF, to_leaf, index))
    store(as_ints(node), LINKS, index << 3 | kinds | (0 if address_of(job.owners) else IN_MESH))


@inline
def _copy_triangle(job: Build, number: int, place: Pointer) -> None:
    for corner in range(3):
        point = offset(job.positions, 3 * job.corners[3 * number + corner])
        for axis in range(3):
            place[(3 * corner + axis) * WIDTH] = point[axis]
    for axis in range(3):
        place[NORMAL + axis * WIDTH] = job.planes[4 * number + axis]
    as_ints(place)[FACE] = job.faces[number] if address_of(job.faces) else number
    as_ints(place)[OWNER] = job.owners[number] if address_of(job.owners) else -1


@inline
def _fill_leaf(job: Build, number: int) -> None:
    """Places left over hold NaN, which no ray hits."""
    place = offset(job.tree, job.node_count[0] * NODE + number * LEAF)
    for row in range(LEAF // WIDTH):
        store(place, row * WIDTH, floats8(math.nan))
    for k in range(job.leaf_spans[2 * number], job.leaf_spans[2 * number + 1]):
        for member in range(min(int(job.boxes[8 * k + 7]), job.largest_cluster)):
            _copy_triangle(job, _item(job, k) + member, place)
            place = offset(place, 1)


@inline
def _fetch_leaf(job: Build, number: int) -> None:
    """Starts to load what a later leaf is made of, which may lie anywhere in the mesh."""
    for k in range(job.leaf_spans[2 * number], job.leaf_spans[2 * number + 1]):
        item = _item(job, k)
        prefetch(offset(job.planes, 4 * item))
        prefetch(offset(job.planes, 4 * item + LINE - 1))
        point = offset(job.positions, 3 * job.corners[3 * item])
        for at in range(0, 3 * LINE, LINE):
            prefetch(offset(point, at))


def fill_tree(job_address: int, scratch_address: int) -> None:
    """Copies the nodes and the triangles to their places."""
    job = _build_at(job_address)
    nodes, leaves = job.node_count[0], job.leaf_count[0]
    while True:
        first = _take(job, SHARE)
        if first >= max(nodes, leaves):
            break
        for number in range(first, min(first + SHARE, nodes)):
            _copy_node(job, number)
        for number in range(first, min(first + SHARE, leaves)):
            _fetch_leaf(job, min(number + 8, leaves - 1))
            _fill_leaf(job, number)
