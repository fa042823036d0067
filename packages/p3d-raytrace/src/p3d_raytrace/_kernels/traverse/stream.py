"""Stream traversal: incoherent rays go down one mesh's BVH, with many steps interleaved.

A single ray stalls at each step, on memory and on mispredicted branches. Independent steps overlap those stalls,
which outweighs the extra nodes that are visited for lack of a front-to-back order.
"""

from p3d_cpu.compiler import float32, inline
from p3d_cpu.memory import Pointer, as_ints, load, load8, offset, prefetch, store, store_rows
from p3d_cpu.records import LANES
from p3d_cpu.triples import along, load_triple, repeated
from p3d_cpu.vec4 import from_lane, transform_rows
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
    FACE,
    LEAF,
    LINKS,
    NODE,
    STREAM_WIDTH,
    TIE,
    VISIBLE,
    WIDTH,
    Instance,
    Rays,
    Worker,
)
from p3d_raytrace._kernels.readers import view_at, worker_at
from p3d_raytrace._kernels.traverse.leaves import Shear, projected_corners, to_planes
from p3d_raytrace._kernels.traverse.nodes import SLACK, inside, inverse_of, weights

# Rows of `Worker.stream_rays`. For each axis, the four numbers of `Slabs` and the row to enter by.
_AXIS = 5 * LANES
# The origin and the direction. Then for the axes of a triangle's test their rows, the origin, and two slopes.
_ORIGIN, _DIRECTION, _ROWS, _START, _SLOPES = (row * LANES for row in (15, 18, 21, 24, 27))


@inline
def _prepare_axis(stream_rays: Pointer, axis: int) -> None:
    start = load(stream_rays, _ORIGIN + axis * LANES)
    inverse = inverse_of(load(stream_rays, _DIRECTION + axis * LANES))
    entering, leaving = inverse * (1 - SLACK), inverse * (1 + SLACK)
    before, after, rows = start * entering, start * leaving, offset(stream_rays, axis * _AXIS)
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
def _prepare_rays(stream_rays: Pointer, rays: Rays, instance: Instance) -> None:
    origin = transform_rows(
        instance.inverse, along(load_triple(rays.origin), repeated(instance.place), floats(-1))
    )
    x, y, z = transform_rows(instance.inverse, load_triple(rays.direction))
    store_rows(offset(stream_rays, _ORIGIN), (*origin, x, y, z))
    for axis in range(3):
        _prepare_axis(stream_rays, axis)
    along_y, along_z = absolute(y) > absolute(x), absolute(z) > maximum(absolute(x), absolute(y))
    store_rows(
        as_ints(offset(stream_rays, _ROWS)), _turned(ints(0), ints(WIDTH), ints(2 * WIDTH), along_y, along_z)
    )
    store_rows(offset(stream_rays, _START), _turned(origin[0], origin[1], origin[2], along_y, along_z))
    x, y, z = _turned(x, y, z, along_y, along_z)
    store_rows(offset(stream_rays, _SLOPES), (x * (-1 / z), y * (-1 / z)))


@inline
def _slab(node: Pointer, ray: Pointer) -> tuple[Vec, Vec]:
    row = as_ints(ray)[4 * LANES]
    enters = load8(node, row) * ray[0] - ray[LANES]
    return enters, load8(node, row ^ WIDTH) * ray[2 * LANES] - ray[3 * LANES]


@inline
def _children_hit(node: Pointer, ray: Pointer, far: float) -> int:
    x, y, z = _slab(node, ray), _slab(node, offset(ray, _AXIS)), _slab(node, offset(ray, 2 * _AXIS))
    enters = maximum(maximum(x[0], y[0]), maximum(z[0], 0))
    leaves = minimum(minimum(x[1], y[1]), minimum(z[1], far))
    return bits(enters <= leaves)


@inline
def _shear(ray: Pointer) -> Shear:
    rows, start = as_ints(offset(ray, _ROWS)), offset(ray, _START)
    return (
        rows[0], rows[LANES], rows[2 * LANES],
        start[0], start[LANES], start[2 * LANES],
        ray[_SLOPES], ray[_SLOPES + LANES],
    )  # fmt: skip


@inline
def _planes(leaf: Pointer, ray: Pointer) -> tuple[Vec, Vec]:
    return to_planes(leaf, from_lane(ray, _ORIGIN), from_lane(ray, _DIRECTION))


@inline
def _record_hit(worker: Worker, rays: Rays, instance: Instance, owner: int, step: int, back: float) -> None:
    """A ray that is known to hit a triangle of a leaf. It misses those whose normal · the ray × `back` is positive."""
    k, leaf = step & LANES - 1, offset(instance.leaves, (step >> 6) * LEAF)
    ray = offset(worker.stream_rays, k)
    (a, b, c), (distances, slopes) = projected_corners(leaf, _shear(ray)), _planes(leaf, ray)
    hits = (
        inside(a, b, c) & bits(distances > rays.near[k]) & ~bits(slopes * (back * (rays.state[k] < 256)) > 0)
    )
    u, v = weights(a, b, c)
    while hits:
        slot = lowest_bit(hits)
        hits &= hits - 1
        distance = lane(distances, slot)
        face = as_ints(leaf)[FACE + slot]
        far = worker.limits[k]
        other = rays.owner[k]
        if distance >= far * float32(1 - 2 * TIE) and (
            distance > far or (0 <= other < owner) or (other == owner and rays.face[k] < face)
        ):
            continue
        rays.distance[k], rays.owner[k], rays.face[k] = distance, owner, face
        prefetch(offset(instance.draw.planes, 4 * face))
        rays.u[k], rays.v[k], worker.limits[k] = lane(u, slot), lane(v, slot), distance * float32(1 + TIE)


def stream(view_address: int, worker_address: int, lanes: int, wanted: int, only: int) -> None:
    """Does the work of `closest_hit` or `shadow` for one instance, which is opaque and not glass."""
    view, worker = view_at(view_address), worker_at(worker_address)
    rays = worker.rays if wanted == VISIBLE else worker.shadow_rays
    instance = view.instances[only]
    stream_rays, limits, steps, arrivals = worker.stream_rays, worker.limits, worker.steps, worker.arrivals
    nodes, leaves, found, top, arrived = instance.nodes, instance.leaves, worker.found, 0, 0
    _prepare_rays(stream_rays, rays, instance)
    for k in range(LANES):
        steps[top] = k
        top += lanes >> k & 1
    while top:
        count, earlier = min(top, STREAM_WIDTH), arrived
        top -= count
        store(worker.active, 0, load(steps, top))
        # Each loop that waits for memory stores only to places that are known beforehand, so its turns overlap.
        for n in range(count):
            k, node = worker.active[n] & LANES - 1, offset(nodes, (worker.active[n] >> 6) * NODE)
            found[n] = _children_hit(node, offset(stream_rays, k), limits[k])
        for n in range(count):
            k = worker.active[n] & LANES - 1
            links = load8(as_ints(nodes), (worker.active[n] >> 6) * NODE + LINKS)
            ends = found[n] & bits(links << 31 < 0)
            store(steps, top, packed(links << 4 | k, found[n] ^ ends))
            store(arrivals, arrived, packed(links << 4 | k, ends))
            top, arrived = top + count_bits(found[n] ^ ends), arrived + count_bits(ends)
        for n in range(max(top - STREAM_WIDTH, 0), top):
            for line in range(0, NODE, LANES):
                prefetch(offset(nodes, (steps[n] >> 6) * NODE + line))
        for n in range(earlier, arrived):
            for line in range(0, LEAF, LANES):
                prefetch(offset(leaves, (arrivals[n] >> 6) * LEAF + line))
        if top and arrived < STREAM_WIDTH:
            continue
        for n in range(arrived):
            k, leaf = arrivals[n] & LANES - 1, offset(leaves, (arrivals[n] >> 6) * LEAF)
            a, b, c = projected_corners(leaf, _shear(offset(stream_rays, k)))
            distances = _planes(leaf, offset(stream_rays, k))[0]
            found[n] = inside(a, b, c) & bits((distances > 0) & (distances <= limits[k]))
        met = 0
        for n in range(arrived):
            arrivals[met] = arrivals[n]
            met += found[n] != 0
        for n in range(met):
            if wanted == VISIBLE:
                _record_hit(worker, rays, instance, only, arrivals[n], instance.back * (view.culling != 0))
            else:
                rays.distance[arrivals[n] & LANES - 1], limits[arrivals[n] & LANES - 1] = 0, -1
        arrived = 0
