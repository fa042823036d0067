"""A transform that is kept as it was given, until a matrix is needed.

Most shapes are a solid that is sized, turned and moved, in that order. Storing those numbers costs far less than
multiplying them out, and numpy then does that for all shapes of a frame at once.
"""

import struct
from collections.abc import Sequence
from contextlib import suppress
from itertools import compress, starmap
from math import cos, nan, sin
from typing import TypeAlias

import numpy as np

from p3d_core._geometry.affine import RADIANS, Affine, placements, stack
from p3d_core._geometry.arrays import Doubles

LazyTransform: TypeAlias = tuple[float, ...]
"""Three factors; those and three angles in degrees; those and a move; or else a whole `Affine`."""

SIZED, TURNED, MOVED, WHOLE = 3, 6, 9, 12
"""The lengths of the four kinds."""

# Fewer than this are quicker in plain Python.
_FEWEST_FOR_NUMPY = 48
_PACKERS = {length: struct.Struct(f"{length}d").pack for length in (SIZED, TURNED, MOVED, WHOLE)}


def matrix_of(transform: LazyTransform) -> Affine:
    if len(transform) == WHOLE:
        return transform
    a, e, i, x, y, z, u, v, w = transform + (0.0,) * (MOVED - len(transform))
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


def matrices_of(transforms: Sequence[LazyTransform]) -> Doubles:
    """An (N, 3, 4) array."""
    if len(transforms) < _FEWEST_FOR_NUMPY:
        return stack(map(matrix_of, transforms))
    if len(transforms[0]) == len(transforms[-1]):
        # Mostly all are of one kind. If not, packing them fails.
        with suppress(struct.error):
            return _of_one_kind(transforms)
    sizes = bytes(map(len, transforms))
    lengths, matrices = np.frombuffer(sizes, np.uint8), np.empty((len(transforms), 3, 4))
    for length in _PACKERS:
        if length in sizes:
            chosen = lengths == length
            matrices[chosen] = _of_one_kind(list(compress(transforms, chosen.tobytes())))
    return matrices


def _of_one_kind(transforms: Sequence[LazyTransform]) -> Doubles:
    length = len(transforms[0])
    numbers = np.frombuffer(b"".join(starmap(_PACKERS[length], transforms))).reshape(-1, length)
    if length == WHOLE:
        return numbers.reshape(-1, 3, 4)
    moves = numbers[:, TURNED:] if length == MOVED else np.zeros((len(transforms), 3))
    return placements(moves, numbers[:, SIZED:TURNED] if length > SIZED else None, numbers[:, :SIZED])
