"""One ray of a stream: how it is set up, and its tests against a node and a leaf."""

import math

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, as_floats, load4, load8, offset, reader, store
from p3d_cpu.vec4 import from_lane, transform
from p3d_cpu.vector import Vec, absolute, as_int, difference, fma, lane, maximum, minimum, to_int, vec4
from p3d_raytrace._kernels.bvh_layout import IN_MESH, NORMAL, SECOND, THIRD, TO_WORLD, WIDTH
from p3d_raytrace._kernels.layout import Instance, View
from p3d_raytrace._kernels.ray_layout import Course, Rays, StreamRay
from p3d_raytrace._kernels.readers import rays_at
from p3d_raytrace._kernels.traverse.nodes import axes_of, inverse_of

# The padding of boxes covers the rounding that grows with their coordinates, and this that of the origin's.
_SLACK = 10 * 2.0**-24
# The bits of infinity.
NO_HIT = 0x7F800000

_course_at, _COURSE_STEP = reader(Course), Course.size // IN_MESH


@inline
def course_of(ray: StreamRay, link: int) -> Course:
    course: Course = _course_at(address_of(ray.in_world) + (link & IN_MESH) * _COURSE_STEP)
    return course


@inline
def tree_of(course: Course) -> Pointer:
    return as_floats(_course_at(course.tree))


@inline
def give_up(ray: StreamRay) -> int:
    rays_at(ray.block).unsure |= 1 << ray.lane
    return TO_WORLD


@inline
def limit_bits(course: Course) -> int:
    """Floats that are not negative compare as their bits do, which is quicker."""
    pattern: int = lane(as_int(vec4(course.limit, 0, 0, 0)), 0)
    return pattern


@inline
def _set_course(
    course: Course, origin: Vec, direction: Vec, tree: Pointer, near: float, limit: float
) -> None:
    """Each store of four lanes spills into the next field, so they go in order."""
    inverse, (x, y, z) = inverse_of(direction), axes_of(direction)
    start = origin * inverse
    store(course.inverse, 0, inverse)
    store(course.before, 0, start + absolute(start) * _SLACK)
    store(course.after, 0, start - absolute(start) * _SLACK)
    store(course.rows, 0, (as_int(inverse) >> 31 & WIDTH) + to_int(vec4(0, 2 * WIDTH, 4 * WIDTH, 0)))
    course.limit, course.near, course.tree = limit, near, address_of(tree)
    store(course.origin, 0, origin)
    store(course.direction, 0, direction)
    store(course.slopes, 0, direction * -lane(inverse, z))
    course.x, course.y, course.z = x, y, z


@inline
def start_ray(view: View, ray: StreamRay, rays: Rays, k: int, sees: bool) -> None:
    origin, direction = from_lane(rays.origin, k), from_lane(rays.direction, k)
    _set_course(ray.in_world, origin, direction, view.tree, rays.near[k] if sees else 0, rays.far[k])
    ray.block, ray.lane, ray.clearly_nearer = address_of(rays), k, math.inf
    ray.links[0] = TO_WORLD
    if sees:
        ray.distances[0] = 0


@inline
def enter(ray: StreamRay, instance: Instance) -> None:
    world = ray.in_world
    origin = transform(instance.inverse, load4(world.origin, 0) - load4(instance.place, 0))
    direction = transform(instance.inverse, load4(world.direction, 0))
    _set_course(ray.in_mesh, origin, direction, instance.tree, world.near, world.limit)


@inline
def _slab(node: Pointer, course: Course, axis: int) -> tuple[Vec, Vec]:
    row, inverse = course.rows[axis], course.inverse[axis]
    enters, leaves = load8(node, row) * inverse, load8(node, row ^ WIDTH) * inverse
    return as_int(enters - course.before[axis]), as_int(leaves - course.after[axis])


@inline
def children_hit(node: Pointer, course: Course) -> tuple[Vec, Vec]:
    """Which are hit, and the bits of their distances."""
    x, y, z = _slab(node, course, 0), _slab(node, course, 1), _slab(node, course, 2)
    enters = maximum(maximum(x[0], y[0]), maximum(z[0], 0))
    leaves = minimum(minimum(x[1], y[1]), minimum(z[1], limit_bits(course)))
    return enters <= leaves, enters


@inline
def _from_origin(corners: Pointer, course: Course) -> tuple[Vec, Vec, Vec]:
    return (
        load8(corners, course.x * WIDTH) - course.origin[course.x],
        load8(corners, course.y * WIDTH) - course.origin[course.y],
        load8(corners, course.z * WIDTH) - course.origin[course.z],
    )


@inline
def _sheared(corner: tuple[Vec, Vec, Vec], course: Course) -> tuple[Vec, Vec]:
    x, y, z = corner
    return fma(z, course.slopes[course.x], x), fma(z, course.slopes[course.y], y)


@inline
def _edge(a: tuple[Vec, Vec], b: tuple[Vec, Vec]) -> Vec:
    """Its sign tells on which side the ray passes. Neighbours get exact opposites, so no ray slips between."""
    return difference(a[0] * b[1], a[1] * b[0])


@inline
def triangles_hit(leaf: Pointer, course: Course) -> tuple[Vec, Vec, Vec, Vec, Vec]:
    """Which are hit, their distances, and three numbers in the ratio of their corners' weights.

    It is the watertight test of Woop, Benthin and Wald.
    """
    first, normals = _from_origin(leaf, course), offset(leaf, NORMAL)
    x, y, z = (
        load8(normals, course.x * WIDTH),
        load8(normals, course.y * WIDTH),
        load8(normals, course.z * WIDTH),
    )
    slope = x * course.direction[course.x] + y * course.direction[course.y] + z * course.direction[course.z]
    distances = (x * first[0] + y * first[1] + z * first[2]) / slope
    a = _sheared(first, course)
    b = _sheared(_from_origin(offset(leaf, SECOND), course), course)
    c = _sheared(_from_origin(offset(leaf, THIRD), course), course)
    p, q, r = _edge(b, c), _edge(c, a), _edge(a, b)
    covers = (minimum(minimum(p, q), r) >= 0) ^ (maximum(maximum(p, q), r) <= 0)
    return covers & (distances > course.near) & (distances <= course.limit), distances, p, q, r
