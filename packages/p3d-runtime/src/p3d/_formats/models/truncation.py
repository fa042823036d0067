"""Guessing whether a text file with no final line feed was cut inside its last number.

A whole file can look the same, so the guess only ever gives a warning. Everything in the file is still loaded.
"""

import re
from collections.abc import Sequence

import numpy as np

from p3d_core._geometry.arrays import Array

WARNING = "may be cut short, and its last face wrong: if it is whole, end its last line with a line feed"
_DECIMALS = re.compile(rb"[-+]?\d+\.(\d{3,})")


def longer_indices(written: int, most: int) -> Array:
    """The numbers that start with the digits of `written`, have its sign, and are no larger than `most`."""
    size = abs(written)
    scales = [10**k for k in range(1, 10) if 0 < size * 10**k <= most]
    runs = [np.arange(size * scale, min((size + 1) * scale, most + 1)) for scale in scales]
    sizes = np.concatenate([np.empty(0, int), *runs])
    return -sizes if written < 0 else sizes


def last_vertex_looks_cut(corners: Array, counts: Array, vertex_count: int, longer: Array) -> bool:
    """Whether the last face may have been meant to end in one of the vertices `longer`.

    `corners` has the vertices of all faces end to end, and `counts` how many each face has.
    """
    if not len(longer) or len(counts) < 2 or counts[-1] < 3:
        return False
    earlier, face = corners[: -counts[-1]], corners[-counts[-1] :]
    choices = np.append(face[-1], longer[~np.isin(longer, face)])
    fit = np.zeros(len(choices), int)
    for end in (face[-2], face[0]):
        shared = np.bincount(_neighbours(end, earlier, counts[:-1]), minlength=vertex_count)[choices]
        # In a manifold mesh, a new face closes a boundary edge, and is never the third face on an edge.
        fit += np.where(shared % 2, 1, -np.sign(shared))
    if len(choices) == 1 or fit[0] == 2:
        return False
    uses = np.bincount(corners, minlength=vertex_count)
    # Lost faces leave unused vertices. If there are none, a vertex with only this face must belong to it.
    return bool(face[-1] in face[:-1] or not uses.all() or (uses[face[-1]] > 1 and fit.max() > fit[0]))


def _neighbours(vertex: int, corners: Array, counts: Array) -> Array:
    """The other end of each edge at a vertex, once for each face that has the edge."""
    at, ends = np.flatnonzero(corners == vertex), counts.cumsum()
    faces = ends.searchsorted(at, "right")
    starts = (ends - counts)[faces]
    return np.concatenate([corners[starts + (at - starts + way) % counts[faces]] for way in (-1, 1)])


def last_attribute_looks_cut(indices: Array, vertices: Array, longer: Array) -> bool:
    """Whether one of the indices `longer` would keep a pattern that the last corner of a face breaks.

    `indices` are the face's normals or texture coordinates. The patterns are one index for the whole face, as in
    flat shading, and the same index as each vertex has.
    """
    patterns = np.full_like(indices, indices[0]), vertices
    return any((indices[:-1] == each[:-1]).all() and each[-1] in longer for each in patterns)


def lacks_decimals(last: bytes, others: Sequence[bytes]) -> bool:
    """Whether the numbers of its kind are padded with zeros to a fixed number of decimals, and it has fewer."""
    found = [_DECIMALS.fullmatch(word) for word in others]
    places = {len(each[1]) if each else 0 for each in found}
    fixed = len(others) > 1 and len(places) == 1 and any(word.endswith(b"0") for word in others)
    return fixed and len(last.partition(b".")[2]) < max(places)
