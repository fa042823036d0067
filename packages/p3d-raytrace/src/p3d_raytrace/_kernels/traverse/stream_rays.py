"""The rays of a stream: how sixteen are set up at once, and one ray's tests against a node and a leaf."""

import math
from typing import Annotated, Any

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, as_floats, load8, offset, reader, store, store_rows
from p3d_cpu.records import LANES, Field, Float4, Record
from p3d_cpu.triples import Triple, choose, scaled
from p3d_cpu.vector import Vec, absolute, as_float, as_int, floats, fma, ints, lane, maximum, minimum, vec4
from p3d_raytrace._kernels.bvh_layout import IN_MESH, NORMAL, SECOND, THIRD, TO_WORLD, WIDTH
from p3d_raytrace._kernels.ray_layout import STREAM_STACK, Course, Rays, Stream, StreamRay
from p3d_raytrace._kernels.readers import rays_at
from p3d_raytrace._kernels.traverse.nodes import covers, edges, inverse_of

# The padding of boxes covers the rounding that grows with their coordinates, and this that of the origin's.
_SLACK = 10 * 2.0**-24
# The bits of infinity.
NO_HIT = 0x7F800000
HEIGHT = STREAM_STACK - 1


class _Row(Record):
    first: Float4
    rest: Annotated[Any, Field("f", LANES - 4)]


_ray_at, _course_at, _rows_at = reader(StreamRay), reader(Course), reader(_Row, per_lane=True)
_COURSE_STEP = Course.size // IN_MESH


@inline
def ray_of(stream: Stream, state: int) -> StreamRay:
    ray: StreamRay = _ray_at(address_of(stream.rays) + (state & ~HEIGHT))
    return ray


@inline
def course_of(ray: StreamRay, link: int) -> Course:
    course: Course = _course_at(address_of(ray.in_world) + (link & IN_MESH) * _COURSE_STEP)
    return course


@inline
def tree_of(course: Course) -> Pointer:
    return as_floats(_course_at(course.tree))


@inline
def own_lane(blocks: Rays, ray: StreamRay) -> Rays:
    """Its block, shifted so that the ray is the first in each row."""
    rays: Rays = rays_at(address_of(blocks) + ray.in_world.place)
    return rays


@inline
def _block_of(blocks: Rays, ray: StreamRay) -> Rays:
    rays: Rays = rays_at(address_of(blocks) + (ray.in_world.place & -4 * LANES))
    return rays


@inline
def wanted_by(blocks: Rays, ray: StreamRay) -> int:
    return _block_of(blocks, ray).wanted


@inline
def give_up(blocks: Rays, ray: StreamRay) -> int:
    _block_of(blocks, ray).unsure |= 1 << (ray.in_world.place >> 2 & LANES - 1)
    return TO_WORLD


@inline
def limit_bits(course: Course) -> int:
    """Floats that are not negative compare as their bits do, which is quicker."""
    pattern: int = lane(as_int(vec4(course.limit, 0, 0, 0)), 0)
    return pattern


@inline
def _turned(v: Triple, along_y: Vec, along_z: Vec) -> Triple:
    """With the axis last that each ray runs most along."""
    return choose(along_z, v, choose(along_y, (v[2], v[0], v[1]), (v[1], v[2], v[0])))


@inline
def _box_fields(origin: Vec, inverse: Vec, axis: int, rows: Pointer) -> None:
    start, entry = origin * inverse, (as_int(inverse) >> 31 & WIDTH) + 2 * WIDTH * axis
    slack = absolute(start) * _SLACK
    store(rows, axis * LANES, inverse)
    store(rows, (3 + axis) * LANES, start + slack)
    store(rows, (6 + axis) * LANES, start - slack)
    store(rows, (9 + axis) * LANES, as_float(entry))


@inline
def plan_courses(
    stream: Stream, origin: Triple, direction: Triple, near: Vec, limit: Vec, owner: Vec, place: Vec
) -> None:
    """Fills in `Stream.courses`, but for the tree."""
    rows, inverse = (
        stream.courses,
        (inverse_of(direction[0]), inverse_of(direction[1]), inverse_of(direction[2])),
    )
    _box_fields(origin[0], inverse[0], 0, rows)
    _box_fields(origin[1], inverse[1], 1, rows)
    _box_fields(origin[2], inverse[2], 2, rows)
    store_rows(offset(rows, 12 * LANES), (limit, near))
    x, y, z = absolute(direction[0]), absolute(direction[1]), absolute(direction[2])
    along_y, along_z = y > x, z > maximum(x, y)
    backwards = scaled(_turned(direction, along_y, along_z), floats(-1))
    scale = _turned(inverse, along_y, along_z)[2]
    axes = _turned((as_float(ints(0)), as_float(ints(WIDTH)), as_float(ints(2 * WIDTH))), along_y, along_z)
    store_rows(offset(rows, 16 * LANES), _turned(origin, along_y, along_z))
    store_rows(offset(rows, 19 * LANES), backwards)
    store_rows(offset(rows, 22 * LANES), (backwards[0] * scale, backwards[1] * scale))
    store_rows(offset(rows, 24 * LANES), axes)
    store_rows(offset(rows, 27 * LANES), (as_float(owner), as_float(place), floats(math.inf)))


@inline
def _set_line(stream: Stream, state: int, link: int, line: int, fields: Vec) -> None:
    store(as_floats(course_of(ray_of(stream, state), link)), line * LANES, fields)


@inline
def set_courses(stream: Stream, states: Pointer, count: int, link: int) -> None:
    """Hands `Stream.courses` to so many rays, rounded up to four."""
    for first in range(0, count, 4):
        for line in range(2):
            a, b, c, d = _rows_at(address_of(offset(stream.courses, line * LANES * LANES + first))).first
            _set_line(stream, states[first], link, line, a)
            _set_line(stream, states[first + 1], link, line, b)
            _set_line(stream, states[first + 2], link, line, c)
            _set_line(stream, states[first + 3], link, line, d)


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
def _rows(rows: Pointer, course: Course) -> Triple:
    return load8(rows, course.axes[0]), load8(rows, course.axes[1]), load8(rows, course.axes[2])


@inline
def _to_origin(corners: Pointer, course: Course) -> Triple:
    x, y, z = _rows(corners, course)
    return course.origin[0] - x, course.origin[1] - y, course.origin[2] - z


@inline
def _sheared(corner: Triple, course: Course) -> tuple[Vec, Vec]:
    x, y, z = corner
    return fma(z, course.slopes[0], x), fma(z, course.slopes[1], y)


@inline
def facing(leaf: Pointer, course: Course) -> Vec:
    """It is positive for the triangles whose front the ray sees."""
    x, y, z = _rows(offset(leaf, NORMAL), course)
    return x * course.backwards[0] + y * course.backwards[1] + z * course.backwards[2]


@inline
def triangles_hit(leaf: Pointer, course: Course) -> tuple[Vec, Vec, Triple]:
    """Which are hit, their distances, and their `edges`. It is the watertight test of Woop, Benthin and Wald."""
    first, (x, y, z) = _to_origin(leaf, course), _rows(offset(leaf, NORMAL), course)
    distances = (x * first[0] + y * first[1] + z * first[2]) / facing(leaf, course)
    shares = edges(
        _sheared(first, course),
        _sheared(_to_origin(offset(leaf, SECOND), course), course),
        _sheared(_to_origin(offset(leaf, THIRD), course), course),
    )
    return covers(shares) & (distances > course.near) & (distances <= course.limit), distances, shares
