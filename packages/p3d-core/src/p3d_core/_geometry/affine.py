"""Affine transforms: one as twelve plain floats, which is cheapest, or many as an (N, 3, 4) array."""

import math
import struct
from collections.abc import Iterable
from itertools import starmap
from typing import TypeAlias

import numpy as np

from p3d_core import checks
from p3d_core._geometry.arrays import Array, Doubles, cross_rows, sealed, unit_rows
from p3d_core._geometry.vec import Vec3, upright_axes

Affine: TypeAlias = tuple[float, ...]
"""A 3×4 matrix, row by row."""

IDENTITY: Affine = (1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0)
IDENTITY_MATRIX = sealed(np.eye(3, 4), np.float64)
RADIANS = math.pi / 180

_LAST_ROW = np.array([(0.0, 0.0, 0.0, 1.0)])
_pack = struct.Struct("12d").pack
# BLAS starts threads for longer products, and they then spin on the cores that the renderer needs.
_ROWS_ON_ONE_THREAD = 8192
_MOST_BOXED_SINGLY = 512


def compose(outer: Affine, inner: Affine) -> Affine:
    """`inner` first, then `outer`."""
    if outer is IDENTITY:
        return inner
    if inner is IDENTITY:
        return outer
    a, b, c, x, d, e, f, y, g, h, i, z = outer
    j, k, m, u, n, o, p, v, q, r, s, w = inner
    return (
        a * j + b * n + c * q, a * k + b * o + c * r, a * m + b * p + c * s, a * u + b * v + c * w + x,
        d * j + e * n + f * q, d * k + e * o + f * r, d * m + e * p + f * s, d * u + e * v + f * w + y,
        g * j + h * n + i * q, g * k + h * o + i * r, g * m + h * p + i * s, g * u + h * v + i * w + z,
    )  # fmt: skip


def from_axes(x: Vec3, y: Vec3, z: Vec3, origin: tuple[float, float, float] = (0.0, 0.0, 0.0)) -> Affine:
    """The transform that takes the three unit axes and the origin to these."""
    return (x[0], y[0], z[0], origin[0], x[1], y[1], z[1], origin[1], x[2], y[2], z[2], origin[2])


def facing(forward: Vec3) -> Affine:
    """The turn that lays −Z along a unit direction, with Y as upright as it can be."""
    return from_axes(*upright_axes(forward), -forward)


def axis_angle(axis: Vec3, degrees: float) -> Affine:
    """The turn about a unit axis, by Rodrigues' formula."""
    angle = degrees * RADIANS if math.isfinite(degrees) else math.nan
    (x, y, z), s, c = axis, math.sin(angle), math.cos(angle)
    t = 1 - c
    return (
        t * x * x + c, t * x * y - s * z, t * x * z + s * y, 0.0,
        t * x * y + s * z, t * y * y + c, t * y * z - s * x, 0.0,
        t * x * z - s * y, t * y * z + s * x, t * z * z + c, 0.0,
    )  # fmt: skip


def to_affine(function: str, matrix: object) -> Affine:
    """A user's 3×3, 3×4 or 4×4 matrix."""
    rows = checks.table(function, "matrix", matrix, 3, 4)
    if rows.shape not in ((3, 3), (3, 4), (4, 4)):
        raise ValueError(f"{function}: matrix must be 3×3, 3×4 or 4×4, got {len(rows)}×{rows.shape[1]}")
    if len(rows) == 4 and (np.abs(rows[3] - (0, 0, 0, 1)) > 1e-6).any():
        raise ValueError(
            f"{function}: the last row of a 4×4 matrix must be (0, 0, 0, 1), got {tuple(rows[3].tolist())}: "
            "if that is the move, transpose the matrix"
        )
    return tuple([float(value) for row in rows[:3].tolist() for value in (*row, 0)[:4]])


def stack(transforms: Iterable[Affine]) -> Doubles:
    """A read-only (N, 3, 4) array."""
    return np.frombuffer(b"".join(starmap(_pack, transforms))).reshape(-1, 3, 4)


def multiply_rows(rows: Array, matrix: Array) -> Array:
    """`rows @ matrix` for very many rows and a small matrix."""
    with np.errstate(all="ignore"):
        if len(rows) <= _ROWS_ON_ONE_THREAD:
            return np.ascontiguousarray(rows @ matrix)
        result = np.empty((len(rows), matrix.shape[1]), np.result_type(rows, matrix))
        for start in range(0, len(rows), _ROWS_ON_ONE_THREAD):
            part = slice(start, start + _ROWS_ON_ONE_THREAD)
            np.matmul(rows[part], matrix, out=result[part])
    return result


def compose_arrays(outer: Doubles, inner: Doubles) -> Doubles:
    """`compose` for (..., 3, 4) arrays that broadcast."""
    with np.errstate(all="ignore"):
        result: Doubles = outer[..., :3] @ inner
        result[..., 3] += outer[..., 3]
    return result


def compose_pairs(outer: Doubles, inner: Doubles) -> Doubles:
    """Each of N outer transforms with each of M inner ones, as (N × M, 3, 4)."""
    if len(inner) > 1:
        return compose_arrays(outer[:, None], inner[None]).reshape(-1, 3, 4)
    if len(inner) == 0:
        return inner
    return multiply_rows(outer.reshape(-1, 4), np.concatenate([inner[0], _LAST_ROW])).reshape(-1, 3, 4)


def transform_points(matrices: Doubles, points: Array) -> Doubles:
    """(N, 3, 4) and (V, 3) to (N, V, 3)."""
    with np.errstate(all="ignore"):
        return _apply(matrices[..., :3], points) + matrices[:, None, :, 3]


def transform_normals(matrices: Doubles, normals: Array) -> Doubles:
    """(N, 3, 4) and (V, 3) to unit (N, V, 3)."""
    with np.errstate(all="ignore"):
        return unit_rows(_apply(normal_matrices(matrices), normals))


def normal_matrices(matrices: Doubles) -> Doubles:
    """(N, 3, 3) for normals, but for their length. Cofactors serve where a flattened shape has no inverse."""
    cofactors = cross_rows(matrices[:, [1, 2, 0]], matrices[:, [2, 0, 1]])
    cofactors[mirrored(matrices)] *= -1
    return cofactors


def mirrored(matrices: Doubles) -> Array:
    """Which of (N, 3, 4) transforms turn a shape inside out."""
    with np.errstate(all="ignore"):
        volume = np.einsum("ni,ni->n", cross_rows(matrices[:, 0], matrices[:, 1]), matrices[:, 2, :3])
    result: Array = volume < 0
    return result


def box_of_copies(matrices: Doubles, box: list[float]) -> list[float]:
    """A box around a box under each of (N, 3, 4) transforms. A box is its centre, then half its size."""
    x, y, z, u, v, w = box
    if len(matrices) == 1:
        (a, b, c, p), (d, e, f, q), (g, h, i, r) = matrices[0].tolist()
        return [
            a * x + b * y + c * z + p, d * x + e * y + f * z + q, g * x + h * y + i * z + r,
            abs(a) * u + abs(b) * v + abs(c) * w,
            abs(d) * u + abs(e) * v + abs(f) * w,
            abs(g) * u + abs(h) * v + abs(i) * w,
        ]  # fmt: skip
    with np.errstate(all="ignore"):
        if len(matrices) <= _MOST_BOXED_SINGLY:
            rows = matrices.reshape(-1, 4)
            centres, reach = rows.dot((x, y, z, 1.0)), np.abs(rows).dot((u, v, w, 0.0))
            low = np.minimum.reduce((centres - reach).reshape(-1, 3))
            high = np.maximum.reduce((centres + reach).reshape(-1, 3))
        else:
            # Looser, but many times faster: from the range of each entry. Long rows reduce fastest.
            long_rows, rest = (
                matrices[: len(matrices) // 64 * 64].reshape(-1, 64 * 12),
                matrices[-64:].reshape(1, -1),
            )
            ends = np.vstack([long_rows.min(axis=0), long_rows.max(axis=0), rest]).reshape(-1, 3, 4)
            corners = np.array([(x - u, y - v, z - w, 1), (x + u, y + v, z + w, 1)])
            terms = (np.array([ends.min(axis=0), ends.max(axis=0)])[:, None] * corners[:, None]).reshape(
                4, 3, 4
            )
            low, high = terms.min(axis=0).sum(axis=1), terms.max(axis=0).sum(axis=1)
    return box_between(low.tolist(), high.tolist())


def box_between(low: list[float], high: list[float]) -> list[float]:
    """The centre and the half size. Halving comes first, so that nothing overflows."""
    a, b, c, x, y, z = [each / 2 for each in low + high]
    return [a + x, b + y, c + z, x - a, y - b, z - c]


def placements(positions: Array, rotations: Array | None, scales: Array | None) -> Doubles:
    """(N, 3, 4) transforms that scale, turn about X, Y and Z in degrees, then move."""
    # Rows, columns, then N, so that every step runs over contiguous memory.
    result = np.zeros((3, 4, len(positions)))
    result.reshape(12, len(positions))[::5] = 1 if scales is None else scales.T  # The diagonal.
    if rotations is not None:
        with np.errstate(all="ignore"):
            for axis, angles in enumerate(np.multiply(rotations.T, RADIANS, dtype=np.float64, order="C")):
                if np.count_nonzero(angles):
                    sin, cos = np.sin(angles), np.cos(angles)
                    u, v = result[(axis + 1) % 3, :3], result[(axis + 2) % 3, :3]
                    u[:], v[:] = cos * u - sin * v, sin * u + cos * v
    result[:, 3] = positions.T
    return sealed(result.transpose(2, 0, 1), np.float64)


def _apply(linear: Doubles, vectors: Array) -> Doubles:
    if len(linear) == 1:
        return multiply_rows(vectors, linear[0].T)[None]
    result: Doubles = vectors @ linear.swapaxes(1, 2)
    return result
