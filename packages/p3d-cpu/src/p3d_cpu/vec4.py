"""One 3D vector in four lanes, of which the last is 0. Matrices are stored by columns."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, load4, offset
from p3d_cpu.records import LANES
from p3d_cpu.triples import Triple, along, repeated, scaled
from p3d_cpu.vector import Vec, lane, vec4


@inline
def load_point(points: Pointer, index: int) -> Vec:
    return vec4(points[3 * index], points[3 * index + 1], points[3 * index + 2], 0)


@inline
def load_uv(uvs: Pointer, index: int) -> Vec:
    return vec4(uvs[2 * index], uvs[2 * index + 1], 0, 0)


@inline
def from_lane(rows: Pointer, k: int) -> Vec:
    return vec4(rows[k], rows[k + LANES], rows[k + 2 * LANES], 0)


@inline
def with_w(v: Vec, last: float) -> Vec:
    return vec4(lane(v, 0), lane(v, 1), lane(v, 2), last)


@inline
def dot3(a: Vec, b: Vec) -> float:
    product = a * b
    total: float = lane(product, 0) + lane(product, 1) + lane(product, 2)
    return total


@inline
def cross3(a: Vec, b: Vec) -> Vec:
    x, y, z, p, q, r = lane(a, 0), lane(a, 1), lane(a, 2), lane(b, 0), lane(b, 1), lane(b, 2)
    return vec4(y, z, x, 0) * vec4(r, p, q, 0) - vec4(z, x, y, 0) * vec4(q, r, p, 0)


@inline
def transform(columns: Pointer, v: Vec) -> Vec:
    return load4(columns, 0) * lane(v, 0) + load4(columns, 4) * lane(v, 1) + load4(columns, 8) * lane(v, 2)


@inline
def transform_rows(columns: Pointer, v: Triple) -> Triple:
    """`transform` for sixteen vectors."""
    partly = along(scaled(repeated(columns), v[0]), repeated(offset(columns, 4)), v[1])
    return along(partly, repeated(offset(columns, 8)), v[2])
