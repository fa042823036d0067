"""A transform that is kept as it was given, until a matrix is needed.

Most shapes are a solid that is sized, turned and moved, in that order. Storing those numbers costs far less than
multiplying them out, and numpy then does that for all shapes of a frame at once. They are packed as doubles: that
checks and converts them in one call, leaves no float objects to keep and free, and joins into an array at once.
"""

import struct
import warnings
from collections.abc import Sequence
from contextlib import suppress
from itertools import compress
from math import cos, nan, sin
from typing import Any, TypeAlias

import numpy as np

from p3d_core._geometry.affine import RADIANS, Affine, placements, stack
from p3d_core._geometry.arrays import Doubles

LazyTransform: TypeAlias = bytes | Affine
"""Packed: three factors; those and three angles in degrees; or those and a move. Or else a whole `Affine`."""

SIZED, TURNED, MOVED, WHOLE = 24, 48, 72, 12
"""The lengths of the four kinds."""

sized = struct.Struct("3d").pack
then_turned = struct.Struct(f"{SIZED}s3d").pack
then_moved = struct.Struct(f"{TURNED}s3d").pack
"""It pads a `SIZED` transform with angles of zero."""
factors_of = struct.Struct("3d").unpack
last_move_of = struct.Struct(f"{TURNED}x3d").unpack

# Packing one of numpy's complex numbers would drop its imaginary part. This makes it fail, at no cost to other numbers.
warnings.filterwarnings("error", category=np.exceptions.ComplexWarning, module=r"p3d_core\._scene\.")

# Fewer than this are quicker in plain Python.
_FEWEST_FOR_NUMPY = 48
_PADDING = {length: bytes(MOVED - length) for length in (SIZED, TURNED, MOVED)}
_unpack = struct.Struct("9d").unpack


def matrix_of(transform: LazyTransform) -> Affine:
    if isinstance(transform, tuple):
        return transform
    a, e, i, x, y, z, u, v, w = _unpack(transform + _PADDING[len(transform)])
    if not (x or y or z):
        return (a, 0.0, 0.0, u, 0.0, e, 0.0, v, 0.0, 0.0, i, w)
    a, b, c, _, d, e, f, _, g, h, i, _ = turned(
        (a, 0.0, 0.0, 0.0, 0.0, e, 0.0, 0.0, 0.0, 0.0, i, 0.0), x, y, z
    )
    return (a, b, c, u, d, e, f, v, g, h, i, w)


def turned(m: Affine, x: float, y: float, z: float) -> Affine:
    """About X, then Y, then Z, in degrees."""
    a, b, c, u, d, e, f, v, g, h, i, w = m
    try:
        # fmt: off
        if x:
            s, k = sin(x * RADIANS), cos(x * RADIANS)
            d, e, f, v, g, h, i, w = (k * d - s * g, k * e - s * h, k * f - s * i, k * v - s * w,
                                      s * d + k * g, s * e + k * h, s * f + k * i, s * v + k * w)
        if y:
            s, k = sin(y * RADIANS), cos(y * RADIANS)
            g, h, i, w, a, b, c, u = (k * g - s * a, k * h - s * b, k * i - s * c, k * w - s * u,
                                      s * g + k * a, s * h + k * b, s * i + k * c, s * w + k * u)
        if z:
            s, k = sin(z * RADIANS), cos(z * RADIANS)
            a, b, c, u, d, e, f, v = (k * a - s * d, k * b - s * e, k * c - s * f, k * u - s * v,
                                      s * a + k * d, s * b + k * e, s * c + k * f, s * u + k * v)
        # fmt: on
    except ValueError:
        a = nan  # An infinite angle: skipped when drawn, like all geometry that is not finite.
    return (a, b, c, u, d, e, f, v, g, h, i, w)


def matrices_of(transforms: Sequence[Any]) -> Doubles:
    """An (N, 3, 4) array, from any mix of `LazyTransform`."""
    if len(transforms) < _FEWEST_FOR_NUMPY:
        return stack(map(matrix_of, transforms))
    # Mostly all are moved, which the length of the whole shows. A whole `Affine` among them does not join.
    with suppress(TypeError):
        if len(transforms[0]) == MOVED and len(packed := b"".join(transforms)) == MOVED * len(transforms):
            return _unpacked(packed, MOVED)
    sizes = bytes(map(len, transforms))
    if sizes.count(sizes[0]) == len(sizes):
        return _of_one_kind(transforms)
    lengths, matrices = np.frombuffer(sizes, np.uint8), np.empty((len(transforms), 3, 4))
    for length in (SIZED, TURNED, MOVED, WHOLE):
        if length in sizes:
            chosen = lengths == length
            matrices[chosen] = _of_one_kind(list(compress(transforms, chosen.tobytes())))
    return matrices


def _of_one_kind(transforms: Sequence[Any]) -> Doubles:
    length = len(transforms[0])
    return stack(transforms) if length == WHOLE else _unpacked(b"".join(transforms), length)


def _unpacked(packed: bytes, length: int) -> Doubles:
    steps = np.frombuffer(packed).reshape(len(packed) // length, -1, 3)
    moves = steps[:, 2] if length == MOVED else np.zeros((len(steps), 3))
    return placements(moves, steps[:, 1] if length > SIZED else None, steps[:, 0])
