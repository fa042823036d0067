"""Single-ray traversal of both BVH levels: one ray is tested against eight boxes or triangles at once."""

from p3d_cpu.compiler import float32, inline
from p3d_cpu.memory import address_of, as_ints, call, load4, store
from p3d_cpu.records import LANES
from p3d_cpu.vec4 import dot3, from_lane, transform
from p3d_cpu.vector import Vec, absolute, bits, lane, lowest_bit, maximum, minimum, vec4
from p3d_raytrace._kernels.bvh_layout import FACE, OWNER, TO_INSTANCE, TO_LEAF, TO_NODE, TO_WORLD, WIDTH
from p3d_raytrace._kernels.layout import (
    ALPHA_TESTED,
    GLASS,
    GLASS_BIAS,
    LAYERED,
    TIE,
    VISIBLE,
    Instance,
    View,
)
from p3d_raytrace._kernels.optics import STEP
from p3d_raytrace._kernels.ray_layout import Rays, Worker
from p3d_raytrace._kernels.readers import rays_at, view_at, worker_at
from p3d_raytrace._kernels.traverse.hits import see_through
from p3d_raytrace._kernels.traverse.leaves import Shear, projected_corners, to_planes
from p3d_raytrace._kernels.traverse.nodes import (
    NOWHERE,
    axes_of,
    covers,
    descend,
    edges,
    inverse_of,
    linked,
    resume,
    slabs,
    weights,
)

_LAST_RANK = 1 << 62
# As a share of a hit's distance.
_MOST_ROUNDING = 1e-3


@inline
def _shear(origin: Vec, direction: Vec, inverse: Vec) -> Shear:
    x, y, z = axes_of(direction)
    scale = -lane(inverse, z)
    return (
        x * WIDTH, y * WIDTH, z * WIDTH,
        lane(origin, x), lane(origin, y), lane(origin, z),
        lane(direction, x) * scale, lane(direction, y) * scale,
    )  # fmt: skip


@inline
def _transmitted(
    view: View, worker: Worker, rays: Rays, instance: Instance, face: int, k: int, at: Vec
) -> Vec:
    store(worker.crossing, 0, at)
    call(
        view.transmit,
        address_of(view),
        address_of(worker),
        address_of(rays),
        address_of(instance),
        face,
        k,
        rays.wanted,
    )
    return load4(worker.crossing, 0)


@inline
def _rounding(rays: Rays, k: int, instance: Instance, face: int, distance: float) -> tuple[float, bool]:
    """How far along the ray rounding may have moved a hit, and whether it is on the face's front."""
    plane, origin, direction = (
        load4(instance.draw.planes, 4 * face),
        from_lane(rays.origin, k),
        from_lane(rays.direction, k),
    )
    normal = transform(instance.normal_matrix, plane)
    reach = absolute(origin) + absolute(origin + direction * distance) + absolute(load4(instance.place, 0))
    if address_of(instance.loose):
        reach += instance.loose[4 * face + 3]
    error, slope = (
        dot3(absolute(normal), reach) + lane(plane, 3) * instance.thickness,
        dot3(normal, direction),
    )
    return error * float32(STEP) / abs(slope) + abs(distance) * float32(TIE), slope < 0


@inline
def _trace_ray(
    view: View, worker: Worker, rays: Rays, k: int, wanted: int, towards_light: bool, layered: bool
) -> None:
    """If `layered`, each hit is an interval as wide as its rounding error, and those that overlap are a tie."""
    near, far, after, culls = float32(0), rays.far[k], -1, False
    best = _LAST_RANK
    if towards_light:
        rays.distance[k] = 1
    else:
        near, rays.owner[k] = rays.near[k], -1
        culls = view.culling != 0 and rays.state[k] < 256
        if rays.after_owner[k] >= 0:
            near, after = near * float32(1 - TIE), rays.after_owner[k] << 32 | rays.after_face[k]
    start, end, margin = near, far, float32(0)
    if layered:
        if after >= 0:
            # A face may have been rounded to before the one that the ray has passed.
            start, margin = rays.near[k] - rays.margin[k], rays.margin[k]
            near = start - abs(start) * float32(_MOST_ROUNDING)
        rays.margin[k] = 0
    # Glass tints once, so its fronts and backs are kept apart, and the darker of the two counts.
    fronts = backs = vec4(1, 1, 1, 1)
    last_owner, last_distance = -1, float32(0)
    clearly_nearer = far
    instances, stack, top, link, entered = view.instances, worker.stack, 0, 0, -1
    while link != NOWHERE:
        origin = from_lane(rays.origin, k)
        direction = from_lane(rays.direction, k)
        tree = view.tree
        if entered >= 0:
            shape = instances[entered]
            origin = transform(shape.inverse, origin - load4(shape.place, 0))
            direction = transform(shape.inverse, direction)
            tree = shape.tree
        inverse = inverse_of(direction)
        boxes, shear = slabs(origin, inverse, origin, inverse), _shear(origin, direction, inverse)
        while True:
            if link & 3 == TO_NODE:
                link, top = descend(linked(tree, link), boxes, near, far, stack, top, not towards_light)
                if link != NOWHERE:
                    continue
            elif link & 3 == TO_LEAF:
                leaf = linked(tree, link)
                a, b, c = projected_corners(leaf, shear)
                hits = bits(covers(edges(a, b, c)))
                if hits:
                    distances, slopes = to_planes(leaf, origin, direction)
                    hits &= (
                        bits(distances <= end) if layered else bits((distances > near) & (distances <= far))
                    )
                while hits:
                    slot = lowest_bit(hits)
                    hits &= hits - 1
                    owner = entered if entered >= 0 else as_ints(leaf)[OWNER + slot]
                    instance, face = instances[owner], as_ints(leaf)[FACE + slot]
                    if towards_light:
                        if not instance.kind & wanted:
                            continue
                        passed = vec4(0, 0, 0, 0)
                        if instance.kind & see_through(wanted):
                            u, v = weights(a, b, c)
                            p, q, distance = lane(u, slot), lane(v, slot), lane(distances, slot)
                            # On an edge, the neighbour is hit too, and must not count again.
                            if owner == last_owner and abs(distance - last_distance) <= distance * TIE:
                                continue
                            if min(p, q, 1 - p - q) < 1e-6:
                                last_owner, last_distance = owner, distance
                            passed = _transmitted(
                                view, worker, rays, instance, face, k, vec4(p, q, distance, 0)
                            )
                        if not lane(passed, 3) > 0:
                            rays.distance[k] = 0
                            return
                        rays.distance[k] *= lane(passed, 3)
                        if instance.kind & GLASS:
                            before = minimum(fronts, backs)
                            if lane(slopes, slot) < 0:
                                fronts *= passed
                            else:
                                backs *= passed
                            passed = minimum(fronts, backs) / maximum(before, 1e-30)
                        for channel in range(3):
                            rays.weight[channel * LANES + k] *= lane(passed, channel)
                        continue
                    distance, rank = lane(distances, slot), owner << 32 | face ^ instance.flip
                    counted, error, on_top = distance, float32(0), False
                    if layered:
                        error, in_front = _rounding(rays, k, instance, face, distance)
                        on_top = in_front and instance.kind & LAYERED != 0
                        if not (distance + error if after >= 0 else distance) > start:
                            continue
                    if instance.kind & GLASS and rays.state[k] >= 256 and not on_top:
                        size = dot3(absolute(from_lane(rays.origin, k)), vec4(1, 1, 1, 0))
                        counted += size * float32(GLASS_BIAS)
                    nearest, farthest = (counted - error, counted + error) if layered else (counted, counted)
                    ties = farthest >= clearly_nearer and best != _LAST_RANK
                    if nearest > far or (ties and rank > best and not layered):
                        continue
                    if culls and lane(slopes, slot) * instance.back > 0:
                        continue
                    passed_by = rays.near[k] + margin + error if layered else rays.near[k] * float32(1 + TIE)
                    if rank <= after and not distance > passed_by:
                        continue
                    u, v = weights(a, b, c)
                    if instance.kind & ALPHA_TESTED:
                        at = vec4(lane(u, slot), lane(v, slot), distance, 0)
                        if lane(_transmitted(view, worker, rays, instance, face, k, at), 3) > 0:
                            continue
                    if layered:
                        span = max(far, farthest) - min(clearly_nearer, nearest)
                        rays.margin[k] = max(rays.margin[k], span) if ties else 0
                        if ties and rank > best:
                            continue
                    else:
                        nearest, farthest = counted * float32(1 - TIE), counted * float32(1 + TIE)
                    clearly_nearer, far, best = nearest, farthest, rank
                    rays.distance[k], rays.owner[k], rays.face[k] = distance, owner, face
                    rays.u[k], rays.v[k] = lane(u, slot), lane(v, slot)
            elif link & 3 == TO_INSTANCE:
                if instances[link >> 3].kind & wanted:
                    stack[top] = TO_WORLD
                    link, top, entered = 0, top + 1, link >> 3
                    break
            else:
                link, top = resume(stack, top, far)
                entered = -1
                break
            link, top = resume(stack, top, far)
            if link == NOWHERE:
                return


def closest_hit(view_address: int, worker_address: int, rays_address: int, lanes: int) -> None:
    """Find what these lanes hit."""
    view, worker, rays = view_at(view_address), worker_at(worker_address), rays_at(rays_address)
    while lanes:
        _trace_ray(view, worker, rays, lowest_bit(lanes), VISIBLE, False, False)
        lanes &= lanes - 1


def layered_hit(view_address: int, worker_address: int, rays_address: int, lanes: int) -> None:
    """`closest_hit` in a scene that has depth layers."""
    view, worker, rays = view_at(view_address), worker_at(worker_address), rays_at(rays_address)
    while lanes:
        _trace_ray(view, worker, rays, lowest_bit(lanes), VISIBLE, False, True)
        lanes &= lanes - 1


def shadow(view_address: int, worker_address: int, rays_address: int, lanes: int) -> None:
    """Finds how much light gets along these lanes of shadow rays."""
    view, worker, rays = view_at(view_address), worker_at(worker_address), rays_at(rays_address)
    while lanes:
        _trace_ray(view, worker, rays, lowest_bit(lanes), rays.wanted, True, False)
        lanes &= lanes - 1
