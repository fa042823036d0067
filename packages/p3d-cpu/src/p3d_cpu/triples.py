"""Sixteen 3D vectors at once, as three SIMD values."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, load, store_where
from p3d_cpu.records import LANES
from p3d_cpu.vector import Vec, clamp, floats, inverse_sqrt, maximum, sqrt, where

Triple = tuple[Vec, Vec, Vec]


@inline
def repeated(v: Pointer) -> Triple:
    """One vector from memory, in every lane."""
    return floats(v[0]), floats(v[1]), floats(v[2])


@inline
def zeros() -> Triple:
    return floats(0), floats(0), floats(0)


@inline
def clamped(v: Triple, high: float) -> Triple:
    return clamp(v[0], 0, high), clamp(v[1], 0, high), clamp(v[2], 0, high)


@inline
def dot(a: Triple, b: Triple) -> Vec:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Triple, b: Triple) -> Triple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def scaled(v: Triple, scale: Vec) -> Triple:
    return v[0] * scale, v[1] * scale, v[2] * scale


@inline
def along(start: Triple, step: Triple, count: Vec) -> Triple:
    """start + step × count."""
    return start[0] + step[0] * count, start[1] + step[1] * count, start[2] + step[2] * count


@inline
def unit(v: Triple) -> Triple:
    """Normalized quickly, to five digits."""
    return scaled(v, inverse_sqrt(dot(v, v)))


@inline
def normalized(v: Triple) -> Triple:
    """Normalized at full precision. A zero vector stays zero."""
    return scaled(v, 1 / sqrt(maximum(dot(v, v), 1e-36)))


@inline
def product(a: Triple, b: Triple) -> Triple:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inline
def choose(mask: Vec, a: Triple, b: Triple) -> Triple:
    return where(mask, a[0], b[0]), where(mask, a[1], b[1]), where(mask, a[2], b[2])


@inline
def load_triple(rows: Pointer) -> Triple:
    return load(rows, 0), load(rows, LANES), load(rows, 2 * LANES)


@inline
def store_triple_where(rows: Pointer, mask: Vec, v: Triple) -> None:
    store_where(rows, 0, mask, v[0])
    store_where(rows, LANES, mask, v[1])
    store_where(rows, 2 * LANES, mask, v[2])
