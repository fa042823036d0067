"""What becomes of a ray of a stream that has hit triangles in a leaf. `found` is its part of `Stream.found`."""

import math

from p3d_cpu.compiler import float32, inline
from p3d_cpu.memory import (
    Pointer,
    as_ints,
    load8,
    offset,
    prefetch,
    store,
)
from p3d_cpu.vec4 import dot3, from_lane
from p3d_cpu.vector import (
    absolute,
    bits,
    count_bits,
    lane,
    least,
    lowest_bit,
    packed,
    vec4,
    where,
)
from p3d_raytrace._kernels.bvh_layout import FACE, OWNER, WIDTH
from p3d_raytrace._kernels.layout import ALPHA_TESTED, GLASS, GLASS_BIAS, TIE, TILE_PIXELS, View
from p3d_raytrace._kernels.ray_layout import Course, Rays, StreamRay
from p3d_raytrace._kernels.traverse.hits import see_through
from p3d_raytrace._kernels.traverse.nodes import linked
from p3d_raytrace._kernels.traverse.stream_rays import (
    course_of,
    facing,
    give_up,
    limit_bits,
    own_lane,
    tree_of,
    wanted_by,
)


@inline
def _owner(course: Course, leaf: Pointer, slot: int) -> int:
    """One of the two is −1."""
    owner: int = course.owner & as_ints(leaf)[OWNER + slot]
    return owner


@inline
def block_light(view: View, blocks: Rays, ray: StreamRay, link: int, found: Pointer) -> bool:
    """Whether a shadow ray ends at a leaf."""
    course, hits = course_of(ray, link), bits(load8(found, 0) < math.inf)
    leaf, wanted = linked(tree_of(course), link), wanted_by(blocks, ray)
    while hits:
        kind = view.instances[_owner(course, leaf, lowest_bit(hits))].kind
        if kind & wanted:
            if kind & see_through(wanted):
                give_up(blocks, ray)
            own_lane(blocks, ray).distance[0] = 0
            return True
        hits &= hits - 1
    return False


@inline
def record_hit(view: View, blocks: Rays, ray: StreamRay, link: int, found: Pointer) -> bool:
    """Keeps the nearest hit in a leaf. Returns whether the ray is given up."""
    course, rays, distances = course_of(ray, link), own_lane(blocks, ray), load8(found, 0)
    leaf, direct = linked(tree_of(course), link), rays.state[0] < TILE_PIXELS
    while True:
        distance = least(distances)
        slot, counted = lowest_bit(bits(distances == distance)), distance
        owner = _owner(course, leaf, slot)
        instance = view.instances[owner]
        if instance.kind & GLASS and not direct:
            counted += dot3(absolute(from_lane(rays.origin, 0)), vec4(1, 1, 1, 0)) * float32(GLASS_BIAS)
        limit = counted * float32(1 + TIE)
        if (
            bits(distances <= limit) != 1 << slot
            or counted >= ray.in_world.clearly_nearer
            or instance.kind & ALPHA_TESTED
        ):
            give_up(blocks, ray)
            return True
        if not (direct and view.culling and lane(facing(leaf, course), slot) * instance.back < 0):
            break
        distances = where(distances > limit, distances, math.inf)
        if not bits(distances < math.inf):
            return False
    p, q, r = found[WIDTH + slot], found[2 * WIDTH + slot], found[3 * WIDTH + slot]
    scale, face = float32(1) / (p + q + r), as_ints(leaf)[FACE + slot]
    rays.distance[0], rays.u[0], rays.v[0] = distance, q * scale, r * scale
    rays.owner[0], rays.face[0] = owner, face
    ray.in_world.limit = course.limit = limit
    ray.in_world.clearly_nearer = distance * float32(1 - TIE)
    if view.is_large:
        prefetch(offset(instance.draw.planes, 4 * face))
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
