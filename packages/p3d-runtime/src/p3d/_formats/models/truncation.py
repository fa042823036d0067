"""Telling a text file that was cut inside its last number from a whole one that lacks its last line feed.

Both can be read, so the rest of the file decides: the number was cut if a longer one would suit it better.
"""

import re
from collections.abc import Callable, Sequence

import numpy as np

from p3d_core._geometry.arrays import Array

WITHOUT_LAST_FACE = "is shown without its last face, as the file is cut short in the middle of a number"
IN_DOUBT = "may be cut short, and its last face wrong: if it is whole, end its last line with a line feed"
_DECIMALS = re.compile(rb"[-+]?\d+\.(\d{3,})")


def longer_indices(written: int, most: int) -> Array:
    """The numbers that start with the digits of `written`, have its sign, and are no larger than `most`."""
    size = abs(written)
    runs = [np.arange(size * 10**k, min((size + 1) * 10**k, most + 1)) for k in range(1, 10) if size]
    sizes = np.concatenate([np.empty(0, int), *runs])
    return -sizes if written < 0 else sizes


def last_vertex_is_cut(
    corners: Array, counts: Array, positions: Array, longer: Array, warn: Callable[[str], None]
) -> bool:
    """Whether one of the vertices `longer` suits the last face better than its last corner does.

    `corners` has the vertices of all faces end to end, and `counts` how many each face has. Where the signs of a cut
    are weak, it warns and lets the face stay.
    """
    if not len(longer) or len(counts) < 2 or counts[-1] < 3:
        return False
    earlier, face = corners[: -counts[-1]], corners[-counts[-1] :]
    choices = np.append(face[-1], longer[~np.isin(longer, face)])
    fit, reach = np.zeros(len(choices), int), np.zeros(len(choices))
    for end in (face[-2], face[0]):
        shared = np.bincount(_neighbours(end, earlier, counts[:-1]), minlength=len(positions))[choices]
        # A face that belongs closes a boundary edge, and is no third face on an inner one.
        fit += np.where(shared % 2, 1, -np.sign(shared))
        reach += np.linalg.norm(positions[choices] - positions[end], axis=1)
    uses = np.bincount(corners, minlength=len(positions))
    if len(choices) == 1 or fit[0] == 2:
        return False
    if face[-1] in face[:-1]:
        return True
    # The faces that were lost leave vertices with none. Else a vertex with one face is there for that face.
    has_unused = not uses.all()
    if uses[face[-1]] == 1 and not has_unused:
        return False
    if ((fit > fit[0]) & (reach <= reach[0]) | (fit >= fit[0]) & (reach < reach[0] / 2)).any():
        return True
    if has_unused or fit.max() > fit[0]:
        warn(IN_DOUBT)
    return False


def _neighbours(vertex: int, corners: Array, counts: Array) -> Array:
    """The other end of each edge at a vertex, once for each face that has the edge."""
    at, ends = np.flatnonzero(corners == vertex), counts.cumsum()
    faces = ends.searchsorted(at, "right")
    starts = (ends - counts)[faces]
    return np.concatenate([corners[starts + (at - starts + way) % counts[faces]] for way in (-1, 1)])


def last_attribute_is_cut(indices: Array, corners: Array, count: int, longer: Array) -> bool:
    """The same for the index of a normal or a texture coordinate. The last face has `count` corners."""
    choices, earlier, face = np.append(indices[-1], longer), indices[:-1], indices[-count:-1]
    # A flat face has one normal. Otherwise an index is the vertex's own, or new to the file.
    flat = (choices == face[0]) & (face == face[0]).all()
    own = np.isin(choices, earlier[corners[:-1] == corners[-1]]) | ~np.isin(choices, earlier)
    fit = 2 * flat + own
    return bool(fit.max() > fit[0])


def lacks_decimals(last: bytes, others: Sequence[bytes]) -> bool:
    """Whether the numbers of its kind are padded with zeros to a fixed number of decimals, and it has fewer."""
    found = [_DECIMALS.fullmatch(word) for word in others]
    places = {len(each[1]) if each else 0 for each in found}
    fixed = len(others) > 1 and len(places) == 1 and any(word.endswith(b"0") for word in others)
    return fixed and len(last.partition(b".")[2]) < max(places)
