"""What becomes of a ray of a stream that has hit triangles in a leaf. `found` is its part of `Stream.found`."""

import math

from p3d_cpu.compiler import float32, inline
from p3d_cpu.memory import (
    Pointer,
    as_ints,
    load4,
    load8,
    offset,
    prefetch,
    store,
)
from p3d_cpu.vec4 import dot3
from p3d_cpu.vector import (
    absolute,
    bits,
    count_bits,
    least,
    lowest_bit,
    packed,
    vec4,
    where,
)
from p3d_raytrace._kernels.bvh_layout import FACE, NORMAL, OWNER, WIDTH
from p3d_raytrace._kernels.layout import ALPHA_TESTED, GLASS, GLASS_BIAS, TIE, TILE_PIXELS, View
from p3d_raytrace._kernels.ray_layout import StreamRay
from p3d_raytrace._kernels.readers import rays_at
from p3d_raytrace._kernels.traverse.hits import see_through
from p3d_raytrace._kernels.traverse.nodes import linked
from p3d_raytrace._kernels.traverse.stream_rays import (
    course_of,
    give_up,
    limit_bits,
    tree_of,
)


@inline
def _owner(ray: StreamRay, link: int, leaf: Pointer, slot: int) -> int:
    loose = as_ints(leaf)[OWNER + slot]
    owner: int = loose ^ (loose ^ ray.entered) & -(link >> 2 & 1)
    return owner


@inline
def block_light(view: View, ray: StreamRay, link: int, found: Pointer) -> bool:
    """Whether a shadow ray ends at a leaf."""
    leaf, rays = linked(tree_of(course_of(ray, link)), link), rays_at(ray.block)
    hits = bits(load8(found, 0) < math.inf)
    while hits:
        kind = view.instances[_owner(ray, link, leaf, lowest_bit(hits))].kind
        if kind & rays.wanted:
            if kind & see_through(rays.wanted):
                give_up(ray)
            rays.distance[ray.lane] = 0
            return True
        hits &= hits - 1
    return False


@inline
def record_hit(view: View, ray: StreamRay, link: int, found: Pointer) -> bool:
    """Keeps the nearest hit in a leaf. Returns whether the ray is given up."""
    course, rays, k, distances = course_of(ray, link), rays_at(ray.block), ray.lane, load8(found, 0)
    leaf, direct = linked(tree_of(course), link), rays.state[k] < TILE_PIXELS
    while True:
        distance = least(distances)
        if distance >= math.inf:
            break
        slot, counted = lowest_bit(bits(distances == distance)), distance
        owner = _owner(ray, link, leaf, slot)
        instance = view.instances[owner]
        if instance.kind & GLASS and not direct:
            counted += dot3(absolute(load4(ray.in_world.origin, 0)), vec4(1, 1, 1, 0)) * float32(GLASS_BIAS)
        limit = counted * float32(1 + TIE)
        if (
            bits(distances <= limit) != 1 << slot
            or counted >= ray.clearly_nearer
            or instance.kind & ALPHA_TESTED
        ):
            give_up(ray)
            return True
        if view.culling and direct:
            at = offset(leaf, NORMAL + slot)
            if dot3(vec4(at[0], at[WIDTH], at[2 * WIDTH], 0), load4(course.direction, 0)) * instance.back > 0:
                distances = where(distances > limit, distances, math.inf)
                continue
        p, q, r = found[WIDTH + slot], found[2 * WIDTH + slot], found[3 * WIDTH + slot]
        scale, face = float32(1) / (p + q + r), as_ints(leaf)[FACE + slot]
        rays.distance[k], rays.u[k], rays.v[k], rays.owner[k], rays.face[k] = (
            distance,
            q * scale,
            r * scale,
            owner,
            face,
        )
        ray.in_world.limit = course.limit = limit
        ray.clearly_nearer = distance * float32(1 - TIE)
        prefetch(offset(instance.draw.planes, 4 * face))
        break
    return False


@inline
def prune(ray: StreamRay, top: int) -> int:
    """Drops from the stack what lies behind the best hit, and returns its new height."""
    kept = at = 0
    while True:
        distances, links = load8(ray.distances, at), load8(ray.links, at)
        near = bits(distances <= limit_bits(ray.in_world)) & (1 << top - at) - 1
        store(ray.distances, kept, packed(distances, near))
        store(ray.links, kept, packed(links, near))
        kept, at = kept + count_bits(near), at + WIDTH
        if at >= top:
            return int(kept)
