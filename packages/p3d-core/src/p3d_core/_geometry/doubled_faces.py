"""Faces that a mesh has more than once: repeated, or back to back."""

import numpy as np

from p3d_core._geometry.arrays import Array

_SAMPLE = 512
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FACTOR, _OFFSET = np.uint32(0x9E3779B2), np.uint32(0x85EBCA6B)


def may_have_doubles(faces: Array) -> bool:
    """A quick test of whether rows of indices recur, in any order. It overlooks a few among very many."""
    if len(faces) > 4 * _SAMPLE:
        # The faces around every so many vertices, which have their copies among them.
        mask = (1 << (3 * len(faces) // _SAMPLE).bit_length()) - 1
        rows = np.flatnonzero(faces & mask == faces[0, 0] & mask) // faces.shape[1]
        faces = faces.take(rows[1:][rows[1:] != rows[:-1]], axis=0)
    # A product ignores the order, and that of odd numbers loses no bits.
    factors = faces.astype(np.uint32, copy=False) * _FACTOR
    factors += _OFFSET
    keys = factors[:, 0] * factors[:, 1]
    for column in range(2, faces.shape[1]):
        keys *= factors[:, column]
    keys.sort()
    # Of n keys, about n² / 2³² are equal by chance, which costs only a needless search.
    return bool(np.count_nonzero(keys[1:] == keys[:-1]) > len(keys) ** 2 >> 23)


def mixed(numbers: Array) -> Array:
    """A 64-bit hash of each integer."""
    result = numbers.astype(np.uint64) + np.uint64(1)
    for _ in range(2):
        result *= _MIXER
        result ^= result >> 32
    return result


def first_copies(faces: Array, polygons: Array) -> tuple[Array, Array]:
    """For each polygon, the first with the same outline; and whether it runs the other way round than that.

    `polygons` numbers the polygon of each triangle, from 0 and never falling. An outline that only runs to and
    fro has no copy.
    """
    ours = mixed(faces)
    theirs = mixed(ours)
    # Each edge adds the negative of its reverse, so the diagonals cancel however a polygon was triangulated.
    edges = ours * (theirs[:, [1, 2, 0]] - theirs[:, [2, 0, 1]])
    keys = np.add.reduceat(edges.ravel(), 3 * np.flatnonzero(np.diff(polygons, prepend=-1))).view(np.int64)
    _, firsts, groups = np.unique(np.abs(keys), return_index=True, return_inverse=True)
    first = np.where(keys == 0, np.arange(len(keys)), firsts[groups])
    return first, keys != keys[first]
