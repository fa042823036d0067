"""Packet traversal: 16 coherent rays go down the BVH together. They find the same hits as `single`."""

from p3d_cpu.compiler import float32, inline
from p3d_cpu.memory import Pointer, as_ints, load, offset, store_rows
from p3d_cpu.records import LANES
from p3d_cpu.triples import Triple, along, dot, load_triple, repeated
from p3d_cpu.vec4 import dot3, from_lane, transform_rows
from p3d_cpu.vector import (
    Vec,
    bits,
    count_bits,
    floats,
    greatest,
    lane,
    least,
    lowest_bit,
    mask_of,
    vec4,
    where,
)
from p3d_raytrace._kernels.bvh_layout import (
    FACE,
    NORMAL,
    OWNER,
    TO_INSTANCE,
    TO_LEAF,
    TO_NODE,
    TO_WORLD,
    WIDTH,
)
from p3d_raytrace._kernels.layout import VISIBLE, Instance, View
from p3d_raytrace._kernels.ray_layout import Rays, Worker
from p3d_raytrace._kernels.readers import rays_at, view_at, worker_at
from p3d_raytrace._kernels.traverse.beam import aim_beam, beam_edges, reached
from p3d_raytrace._kernels.traverse.hits import begin, in_reach, record, see_through
from p3d_raytrace._kernels.traverse.nodes import (
    NOWHERE,
    covers,
    descend,
    inverse_of,
    linked,
    resume,
    slabs,
)

# Rays are a packet if they part by at most this angle, and start at most so many pixels apart.
_WIDEST, _FARTHEST = 0.05, 40
# After so many leaves and triangles, single rays are the quicker way.
_BUDGET = 120


@inline
def _filled(rows: Pointer, lanes: int) -> Triple:
    """Idle lanes copy the first ray."""
    x, y, z = load_triple(rows)
    first, used = from_lane(rows, lowest_bit(lanes)), mask_of(lanes)
    return where(used, x, lane(first, 0)), where(used, y, lane(first, 1)), where(used, z, lane(first, 2))


@inline
def _within(rows: Pointer, lanes: int, reach: float) -> bool:
    first, (x, y, z) = from_lane(rows, lowest_bit(lanes)), load_triple(rows)
    gap = x - lane(first, 0), y - lane(first, 1), z - lane(first, 2)
    return not lanes & ~bits(dot(gap, gap) <= reach)


@inline
def _extremes(v: Triple) -> tuple[Vec, Vec]:
    return vec4(least(v[0]), least(v[1]), least(v[2]), 1), vec4(
        greatest(v[0]), greatest(v[1]), greatest(v[2]), 1
    )


@inline
def _plane(leaf: Pointer, slot: int, local: Pointer) -> tuple[Vec, Vec]:
    at = offset(leaf, slot)
    normal = floats(at[NORMAL]), floats(at[NORMAL + WIDTH]), floats(at[NORMAL + 2 * WIDTH])
    x, y, z = load_triple(local)
    slope = dot(normal, load_triple(offset(local, 3 * LANES)))
    return dot(normal, (at[0] - x, at[WIDTH] - y, at[2 * WIDTH] - z)) / slope, slope


@inline
def _ahead(worker: Worker, rays: Rays, leaf: Pointer, slots: int) -> int:
    """Those triangles whose plane a ray reaches. Shadow rays start among many that lie behind them."""
    kept = 0
    while slots:
        slot = lowest_bit(slots)
        slots &= slots - 1
        kept |= in_reach(worker, rays, _plane(leaf, slot, worker.local)[0]) + 0xFFFF >> LANES << slot
    return kept


@inline
def _enter(worker: Worker, rays: Rays, lanes: int, instance: Instance, moved: bool) -> None:
    origin, direction = _filled(rays.origin, lanes), _filled(rays.direction, lanes)
    if moved:
        origin = transform_rows(instance.inverse, along(origin, repeated(instance.place), floats(-1)))
        direction = transform_rows(instance.inverse, direction)
    store_rows(worker.local, origin)
    store_rows(offset(worker.local, 3 * LANES), direction)


@inline
def _is_coherent(view: View, rays: Rays, lanes: int) -> bool:
    start = from_lane(rays.origin, lowest_bit(lanes))
    reach = (view.pixel * _FARTHEST) ** 2 * (dot3(start, start) if view.perspective else 1)
    return _within(rays.direction, lanes, _WIDEST**2) and _within(rays.origin, lanes, reach)


def packet(view_address: int, worker_address: int, rays_address: int) -> None:
    """Does the work of `closest_hit` or `shadow` for the `scattered` lanes and clears those, unless it gives up."""
    view, worker, rays = view_at(view_address), worker_at(worker_address), rays_at(rays_address)
    lanes, wanted, towards_light = int(rays.scattered), rays.wanted, rays.wanted != VISIBLE
    if not _is_coherent(view, rays, lanes):
        return
    culled = begin(view, worker, rays, lanes, towards_light)
    far, open_lanes, translucent, budget = greatest(load(worker.limits, 0)), lanes, 0, _BUDGET
    instances, stack, top, link, entered = view.instances, worker.stack, 0, 0, -1
    local, beam = worker.local, worker.beam
    while link != NOWHERE:
        _enter(worker, rays, lanes, instances[entered], entered >= 0)
        tree = instances[entered].tree if entered >= 0 else view.tree
        low, high = _extremes(load_triple(offset(local, 3 * LANES)))
        slowest, fastest = inverse_of(high), inverse_of(low)
        backwards = slowest < 0
        if bits(backwards) != bits(fastest < 0):
            return
        low, high = _extremes(load_triple(local))
        boxes = slabs(
            where(backwards, low, high),
            where(backwards, fastest, slowest),
            where(backwards, high, low),
            where(backwards, slowest, fastest),
        )
        is_aimed = False
        while link != NOWHERE:
            if link & 3 == TO_NODE:
                link, top = descend(linked(tree, link), boxes, float32(0), far, stack, top, not towards_light)
                if link != NOWHERE:
                    continue
            elif link & 3 == TO_LEAF:
                leaf, budget = linked(tree, link), budget - 1
                if budget < 0:
                    return
                if not is_aimed:
                    aim_beam(beam, local)
                    is_aimed = True
                slots = reached(beam, leaf)
                budget -= count_bits(slots)
                if towards_light:
                    slots = _ahead(worker, rays, leaf, slots)
                while slots:
                    slot = lowest_bit(slots)
                    slots &= slots - 1
                    shares = beam_edges(beam, slot)
                    hits = bits(covers(shares)) & open_lanes
                    if not hits:
                        continue
                    distance, slope = _plane(leaf, slot, local)
                    hits &= in_reach(worker, rays, distance)
                    owner = entered if entered >= 0 else as_ints(leaf)[OWNER + slot]
                    hits &= ~(culled & bits(slope * instances[owner].back > 0))
                    if not hits or not instances[owner].kind & wanted:
                        continue
                    if instances[owner].kind & see_through(wanted):
                        translucent |= hits
                    face = as_ints(leaf)[FACE + slot]
                    open_lanes &= ~record(
                        view, worker, rays, hits, towards_light, distance, owner, face, shares
                    )
                    top = top if open_lanes else 0
                if not towards_light:
                    far = greatest(load(worker.limits, 0))
            elif link & 3 == TO_INSTANCE:
                if instances[link >> 3].kind & wanted:
                    stack[top] = TO_WORLD
                    link, top, entered, budget = 0, top + 1, link >> 3, budget - 2
                    break
            else:
                link, top = resume(stack, top, far)
                entered = -1
                break
            link, top = resume(stack, top, far)
    rays.scattered, rays.unsure = 0, rays.unsure | translucent
