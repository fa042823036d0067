"""Single-ray traversal of both BVH levels: one ray is tested against eight boxes or triangles at once."""

from p3d_cpu.compiler import float32, inline
from p3d_cpu.memory import address_of, as_ints, call, load4, offset
from p3d_cpu.vec4 import dot3, from_lane, transform
from p3d_cpu.vector import Vec, absolute, bits, lane, lowest_bit, vec4
from p3d_raytrace._kernels.layout import (
    ALPHA_TESTED,
    FACE,
    GLASS,
    GLASS_BIAS,
    LEAF,
    NODE,
    OWNER,
    TIE,
    TO_INSTANCE,
    TO_LEAF,
    TO_NODE,
    TO_WORLD,
    TRANSLUCENT,
    VISIBLE,
    WIDTH,
    Instance,
    Rays,
    View,
    Worker,
)
from p3d_raytrace._kernels.readers import view_at, worker_at
from p3d_raytrace._kernels.traverse.leaves import Shear, projected_corners, to_planes
from p3d_raytrace._kernels.traverse.nodes import (
    NOWHERE,
    axes_of,
    descend,
    inside,
    inverse_of,
    resume,
    slabs,
    weights,
)

_LAST_RANK = 1 << 62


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
def _alpha(view: View, worker: Worker, instance: Instance, face: int, u: float, v: float) -> float:
    worker.weights[0], worker.weights[1] = u, v
    call(view.alpha_at, address_of(instance), face, address_of(worker))
    alpha: float = worker.weights[2]
    return alpha


@inline
def _trace_ray(
    view: View, worker: Worker, rays: Rays, k: int, wanted: int, towards_light: bool, only: int
) -> None:
    """If `only` is an instance's number, it searches that alone, for a hit nearer than the ray's best so far."""
    near, far, after, culls = float32(0), rays.far[k], -1, False
    best = _LAST_RANK
    if towards_light:
        rays.distance[k] = 1 if only < 0 else rays.distance[k]
    else:
        near, rays.owner[k] = rays.near[k], -1 if only < 0 else rays.owner[k]
        culls = view.culling != 0 and rays.state[k] < 256
        if rays.after_owner[k] >= 0:
            near, after = near * float32(1 - TIE), rays.after_owner[k] << 32 | rays.after_face[k]
    clearly_nearer = far
    if only >= 0:
        far = worker.limits[k]
        clearly_nearer = far * float32(1 - 2 * TIE)
        best = _LAST_RANK if rays.owner[k] < 0 else rays.owner[k] << 32
    instances, stack, top, link, entered = view.instances, worker.stack, 0, 0, only
    while link != NOWHERE:
        origin = from_lane(rays.origin, k)
        direction = from_lane(rays.direction, k)
        nodes = view.nodes
        leaves = view.leaves
        if entered >= 0:
            shape = instances[entered]
            origin = transform(shape.inverse, origin - load4(shape.place, 0))
            direction = transform(shape.inverse, direction)
            nodes, leaves = shape.nodes, shape.leaves
        inverse = inverse_of(direction)
        boxes, shear = slabs(origin, inverse, origin, inverse), _shear(origin, direction, inverse)
        while True:
            if link & 3 == TO_NODE:
                link, top = descend(
                    offset(nodes, link * (NODE // 4)), boxes, near, far, stack, top, not towards_light
                )
                if link != NOWHERE:
                    continue
            elif link & 3 == TO_LEAF:
                leaf = offset(leaves, (link >> 2) * LEAF)
                a, b, c = projected_corners(leaf, shear)
                hits = inside(a, b, c)
                if hits:
                    distances, slopes = to_planes(leaf, origin, direction)
                    hits &= bits((distances > near) & (distances <= far))
                while hits:
                    slot = lowest_bit(hits)
                    hits &= hits - 1
                    owner = entered if entered >= 0 else as_ints(leaf)[OWNER + slot]
                    instance, face = instances[owner], as_ints(leaf)[FACE + slot]
                    if towards_light:
                        if not instance.kind & wanted:
                            continue
                        alpha = 1.0
                        if instance.kind & TRANSLUCENT:
                            u, v = weights(a, b, c)
                            alpha = _alpha(view, worker, instance, face, lane(u, slot), lane(v, slot))
                            if instance.kind & ALPHA_TESTED or not view.paths:
                                alpha = 1.0 if alpha >= 0.5 else 0.0
                        if alpha >= 1:
                            rays.distance[k], worker.limits[k] = 0, -1
                            return
                        rays.distance[k] *= 1 - alpha
                        continue
                    distance, rank = lane(distances, slot), owner << 32 | face ^ instance.flip
                    counted = distance
                    if instance.kind & GLASS and rays.state[k] >= 256:
                        size = dot3(absolute(from_lane(rays.origin, k)), vec4(1, 1, 1, 0))
                        counted += size * float32(GLASS_BIAS)
                    if counted > far or (counted >= clearly_nearer and rank > best):
                        continue
                    if culls and lane(slopes, slot) * instance.back > 0:
                        continue
                    if rank <= after and distance <= rays.near[k] * float32(1 + TIE):
                        continue
                    u, v = weights(a, b, c)
                    if (
                        instance.kind & ALPHA_TESTED
                        and _alpha(view, worker, instance, face, lane(u, slot), lane(v, slot)) < 0.5
                    ):
                        continue
                    clearly_nearer, far, best = counted * float32(1 - TIE), counted * float32(1 + TIE), rank
                    rays.distance[k], rays.owner[k], rays.face[k] = distance, owner, face
                    rays.u[k], rays.v[k], worker.limits[k] = lane(u, slot), lane(v, slot), far
            elif link & 3 == TO_INSTANCE:
                if instances[link >> 2].kind & wanted:
                    stack[top] = TO_WORLD
                    link, top, entered = 0, top + 1, link >> 2
                    break
            else:
                link, top = resume(stack, top, far)
                entered = -1
                break
            link, top = resume(stack, top, far)
            if link == NOWHERE:
                return


def closest_hit(view_address: int, worker_address: int, lanes: int, wanted: int, only: int) -> None:
    """Find what these lanes of the worker's rays hit."""
    view, worker = view_at(view_address), worker_at(worker_address)
    while lanes:
        _trace_ray(view, worker, worker.rays, lowest_bit(lanes), VISIBLE, False, only)
        lanes &= lanes - 1


def shadow(view_address: int, worker_address: int, lanes: int, wanted: int, only: int) -> None:
    """Finds how much light gets along these lanes of the shadow rays, past instances of the `wanted` kind."""
    view, worker = view_at(view_address), worker_at(worker_address)
    while lanes:
        _trace_ray(view, worker, worker.shadow_rays, lowest_bit(lanes), wanted, True, only)
        lanes &= lanes - 1
