"""Scattered rays down one mesh's tree, many steps side by side.

One ray alone waits at each step, for memory and for a branch that can't be foreseen. Steps of several rays and
branches don't wait for each other, which is worth the few more that are taken for want of an order.
"""

from p3d_cpu.compiler import float32, inline
from p3d_cpu.memory import (
    Pointer,
    address_of,
    as_ints,
    load,
    load8,
    offset,
    prefetch,
    store,
    store_rows,
)
from p3d_cpu.records import LANES
from p3d_cpu.triples import along, load_triple, repeated
from p3d_cpu.vector import (
    Vec,
    absolute,
    bits,
    count_bits,
    floats,
    ints,
    lane,
    lowest_bit,
    maximum,
    minimum,
    packed,
    where,
)
from p3d_raytrace._kernels.layout import (
    ABREAST,
    FACE,
    LEAF,
    LINKS,
    NODE,
    SEEN,
    TIE,
    WIDTH,
    Instance,
    Rays,
    Worker,
)
from p3d_raytrace._kernels.leaves import Shear, corners_seen, to_planes
from p3d_raytrace._kernels.quads import mapped_rows, of_lane
from p3d_raytrace._kernels.readers import draw_at, instance_at, rays_at, view_at, worker_at
from p3d_raytrace._kernels.walk import SLACK, inside, inverse_of, weights

# Rows of `Worker.courses`. For each axis, the four numbers of `Slabs` and the row to enter by.
_AXIS = 5 * LANES
# The origin and the direction. Then for the axes of a triangle's test their rows, the origin, and two slopes.
_ORIGIN, _DIRECTION, _ROWS, _START, _SLOPES = (row * LANES for row in (15, 18, 21, 24, 27))


@inline
def _chart_axis(courses: Pointer, axis: int) -> None:
    start, inverse = (
        load(courses, _ORIGIN + axis * LANES),
        inverse_of(load(courses, _DIRECTION + axis * LANES)),
    )
    entering, leaving = inverse * (1 - SLACK), inverse * (1 + SLACK)
    before, after, rows = start * entering, start * leaving, offset(courses, axis * _AXIS)
    store_rows(rows, (entering, before + absolute(before) * SLACK, leaving, after - absolute(after) * SLACK))
    store(as_ints(rows), 4 * LANES, where(inverse < 0, ints(WIDTH), 0) + 2 * WIDTH * axis)


@inline
def _turned(x: Vec, y: Vec, z: Vec, along_y: Vec, along_z: Vec) -> tuple[Vec, Vec, Vec]:
    """In the order of `axes_of`."""
    return (
        where(along_z, x, where(along_y, z, y)),
        where(along_z, y, where(along_y, x, z)),
        where(along_z, z, where(along_y, y, x)),
    )


@inline
def _chart(courses: Pointer, rays: Rays, instance: Instance) -> None:
    origin = mapped_rows(
        instance.inverse, along(load_triple(rays.origin), repeated(instance.place), floats(-1))
    )
    x, y, z = mapped_rows(instance.inverse, load_triple(rays.direction))
    store_rows(offset(courses, _ORIGIN), (*origin, x, y, z))
    for axis in range(3):
        _chart_axis(courses, axis)
    along_y, along_z = absolute(y) > absolute(x), absolute(z) > maximum(absolute(x), absolute(y))
    store_rows(
        as_ints(offset(courses, _ROWS)), _turned(ints(0), ints(WIDTH), ints(2 * WIDTH), along_y, along_z)
    )
    store_rows(offset(courses, _START), _turned(origin[0], origin[1], origin[2], along_y, along_z))
    x, y, z = _turned(x, y, z, along_y, along_z)
    store_rows(offset(courses, _SLOPES), (x * (-1 / z), y * (-1 / z)))


@inline
def _slab(node: Pointer, course: Pointer) -> tuple[Vec, Vec]:
    row = as_ints(course)[4 * LANES]
    enters = load8(node, row) * course[0] - course[LANES]
    return enters, load8(node, row ^ WIDTH) * course[2 * LANES] - course[3 * LANES]


@inline
def _children_hit(node: Pointer, course: Pointer, far: float) -> int:
    x, y, z = _slab(node, course), _slab(node, offset(course, _AXIS)), _slab(node, offset(course, 2 * _AXIS))
    enters, leaves = (
        maximum(maximum(x[0], y[0]), maximum(z[0], 0)),
        minimum(minimum(x[1], y[1]), minimum(z[1], far)),
    )
    hits: int = bits(enters <= leaves)
    return hits


@inline
def _shear(course: Pointer) -> Shear:
    rows, start = as_ints(offset(course, _ROWS)), offset(course, _START)
    return (
        rows[0], rows[LANES], rows[2 * LANES],
        start[0], start[LANES], start[2 * LANES],
        course[_SLOPES], course[_SLOPES + LANES],
    )  # fmt: skip


@inline
def _planes(leaf: Pointer, course: Pointer) -> tuple[Vec, Vec]:
    return to_planes(leaf, of_lane(course, _ORIGIN), of_lane(course, _DIRECTION))


@inline
def _meet(worker: Worker, rays: Rays, instance: Instance, owner: int, step: int, back: float) -> None:
    """A ray that is known to hit a triangle of a leaf. It misses those whose normal · the ray × `back` is positive."""
    k, leaf = step & LANES - 1, offset(instance.leaves, (step >> 6) * LEAF)
    course = offset(worker.courses, k)
    (a, b, c), (distances, slopes) = corners_seen(leaf, _shear(course)), _planes(leaf, course)
    hits = (
        inside(a, b, c) & bits(distances > rays.near[k]) & ~bits(slopes * (back * (rays.state[k] < 256)) > 0)
    )
    u, v = weights(a, b, c)
    while hits:
        slot = lowest_bit(hits)
        hits &= hits - 1
        distance, face, far, other = (
            lane(distances, slot),
            as_ints(leaf)[FACE + slot],
            worker.limits[k],
            rays.owner[k],
        )
        if distance >= far * float32(1 - 2 * TIE) and (
            distance > far or (0 <= other < owner) or (other == owner and rays.face[k] < face)
        ):
            continue
        rays.distance[k], rays.owner[k], rays.face[k] = distance, owner, face
        prefetch(offset(draw_at(instance.draw).planes, 4 * face))
        rays.u[k], rays.v[k], worker.limits[k] = lane(u, slot), lane(v, slot), distance * float32(1 + TIE)


def flood(view_address: int, worker_address: int, lanes: int, wanted: int, only: int) -> None:
    """Do what `nearest` or `shadow` does for one instance, which is neither sheer nor glass."""
    view, worker = view_at(view_address), worker_at(worker_address)
    rays, instance = (
        rays_at(address_of(worker.rays if wanted == SEEN else worker.probes)),
        instance_at(view.instances)[only],
    )
    courses, limits, steps, arrivals = worker.courses, worker.limits, worker.steps, worker.arrivals
    nodes, leaves, found, top, arrived = instance.nodes, instance.leaves, worker.found, 0, 0
    _chart(courses, rays, instance)
    for k in range(LANES):
        steps[top] = k
        top += lanes >> k & 1
    while top:
        count, earlier = min(top, ABREAST), arrived
        top -= count
        store(worker.abreast, 0, load(steps, top))
        # Each loop that waits for memory stores only to places that are known beforehand, so its turns overlap.
        for n in range(count):
            k, node = worker.abreast[n] & LANES - 1, offset(nodes, (worker.abreast[n] >> 6) * NODE)
            found[n] = _children_hit(node, offset(courses, k), limits[k])
        for n in range(count):
            k, links = (
                worker.abreast[n] & LANES - 1,
                load8(as_ints(nodes), (worker.abreast[n] >> 6) * NODE + LINKS),
            )
            ends = found[n] & bits(links << 31 < 0)
            store(steps, top, packed(links << 4 | k, found[n] ^ ends))
            store(arrivals, arrived, packed(links << 4 | k, ends))
            top, arrived = top + count_bits(found[n] ^ ends), arrived + count_bits(ends)
        for n in range(max(top - ABREAST, 0), top):
            for line in range(0, NODE, LANES):
                prefetch(offset(nodes, (steps[n] >> 6) * NODE + line))
        for n in range(earlier, arrived):
            for line in range(0, LEAF, LANES):
                prefetch(offset(leaves, (arrivals[n] >> 6) * LEAF + line))
        if top and arrived < ABREAST:
            continue
        for n in range(arrived):
            k, leaf = arrivals[n] & LANES - 1, offset(leaves, (arrivals[n] >> 6) * LEAF)
            (a, b, c), distances = (
                corners_seen(leaf, _shear(offset(courses, k))),
                _planes(leaf, offset(courses, k))[0],
            )
            found[n] = inside(a, b, c) & bits((distances > 0) & (distances <= limits[k]))
        met = 0
        for n in range(arrived):
            arrivals[met] = arrivals[n]
            met += found[n] != 0
        for n in range(met):
            if wanted == SEEN:
                _meet(worker, rays, instance, only, arrivals[n], instance.back * (view.culling != 0))
            else:
                rays.distance[arrivals[n] & LANES - 1], limits[arrivals[n] & LANES - 1] = 0, -1
        arrived = 0
