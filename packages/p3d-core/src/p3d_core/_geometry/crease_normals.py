"""Normals for a mesh that has none: smooth over curves, and sharp along creases."""

import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np

from p3d_core._geometry.arrays import Array
from p3d_core._geometry.components import components

# Degrees. Just under the 41.8 between the faces of an icosahedron, the roundest solid meant to look faceted.
_CREASE_ANGLE = 40
# On a scan or a sculpture, lesser bends are ridges that the triangles are too coarse to round off.
_FREE_FORM_CREASE_ANGLE = 80
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# Triangles or corners at a time: few enough to stay in the cache, and to bound the memory.
_PIECE = 1 << 13
# Abramowitz and Stegun, 4.4.49: arctan(x) / x - 1 as a polynomial in x², from its highest power down.
_ARCTAN_TERMS = (
    0.0028662257, -0.0161657367, 0.0429096138, -0.0752896400, 0.1065626393, -0.1420889944, 0.1999355085, -0.3333314528
)  # fmt: skip


def weld(positions: Array) -> Array:
    """For each point, the index of one that stands for all the points in the same place."""
    # Sorting one hash brings equal points together several times faster than sorting by three columns.
    hashes = np.zeros(len(positions), np.uint64)
    for piece in _pieces(len(positions)):
        own = hashes[piece]
        # Adding zero turns −0 into 0.
        for column in np.add(positions[piece].T, 0.0, dtype=np.float64, order="C").view(np.uint64):
            own ^= column
            own ^= own >> 32
            own *= _MIXER
    # With its index in the low bits of each hash, a plain sort will do, which is quicker again than `argsort`.
    index_bits = np.uint64((1 << len(positions).bit_length()) - 1)
    hashes &= ~index_bits
    hashes |= np.arange(len(positions), dtype=np.uint64)
    hashes.sort()
    result = np.arange(len(positions), dtype=np.int32)
    follows = np.zeros(len(positions) + 1, bool)
    follows[1:-1] = (hashes[1:] ^ hashes[:-1]) <= index_bits
    # Only the points that share a hash are looked at again, and a model with indices has few.
    shared = follows[1:] | follows[:-1]
    order, first = hashes[shared].astype(np.int32) & np.int32(index_bits), ~follows[:-1][shared]
    del hashes
    leaders = order[first].take(first.cumsum(dtype=np.int32) - 1)
    result[order] = leaders
    # A few points share a hash with one in another place.
    unequal = np.zeros(len(order), bool)
    for piece in _pieces(len(order)):
        x, y, z = (positions.take(order[piece], axis=0) != positions.take(leaders[piece], axis=0)).T
        unequal[piece] = x | y | z
    strays = np.sort(order[unequal])
    if len(strays):
        _, leaders, places = np.unique(positions[strays], return_index=True, return_inverse=True, axis=0)
        result[strays] = strays[leaders][places.ravel()]
    return result


def creased_normals(
    positions: Array, faces: Array, polygons: Array, tick: Callable[[float], None] = lambda share: None
) -> tuple[Array, Array] | None:
    """Unit normals (N, 3), and (F, 3) indices into them for the corners of `faces`. `None` if all is flat.

    Around a vertex, triangles share a normal as far as they are joined by edges that bend less than the
    crease angle, or that lie inside one of the `polygons`. `tick` is told what share of the work is done.
    """
    corners = weld(positions).take(faces)
    # Weighting by angle makes a mean the same however a surface was cut into triangles.
    facing, angles = np.empty((2, 3, len(faces)), np.float32)
    means, positions = np.zeros((3, len(positions)), np.float32), np.ascontiguousarray(positions)
    for piece in _pieces(len(faces)):
        facing[:, piece], angles[:, piece] = facing_and_angles(positions, faces[piece])
        at = corners[piece].T.astype(np.intp, order="C").ravel()
        for sums, shares in zip(means, facing[:, None, piece] * angles[:, piece], strict=True):
            np.add.at(sums, at, shares.ravel())
        tick(0.6 * piece.start / len(faces))
    _make_unit(means)
    crease = math.radians(_FREE_FORM_CREASE_ANGLE if _is_free_form(facing) else _CREASE_ANGLE)

    # Triangles within half the angle of their mean have no crease between them, which settles most vertices.
    def agreements() -> Iterator[tuple[Array, Array]]:
        for piece in _pieces(len(faces)):
            at = corners[piece].T.astype(np.intp, order="C")
            yield at, np.einsum("icf,if->cf", means.take(at, axis=1), facing[:, piece])

    bent = np.zeros(len(positions), bool)
    for at, agreement in agreements():
        bent[at[agreement < math.cos(crease / 2)]] = True
    any_curved = any((_leans(agreement) & ~bent.take(at)).any() for at, agreement in agreements())
    if not bent.any():
        # Giving back `faces` itself spares the caller a search for corners that disagree.
        return (means.T, faces if np.array_equal(corners, faces) else corners) if any_curved else None

    normals, groups, count = [means.T], corners.copy(), len(positions)
    for share, at in _corners_by_vertex(corners, bent):
        face = at // 3
        own, weights = facing.take(face, axis=1), angles[at % 3, face]
        fans = _fans(corners, at, own, polygons[face], crease)
        extra = np.array([np.bincount(fans, weights * axis) for axis in own], np.float32)
        _make_unit(extra)
        any_curved |= bool(_leans(np.einsum("ic,ic->c", extra.take(fans, axis=1), own)).any())
        groups.put(at, count + fans)
        normals.append(extra.T)
        count += extra.shape[1]
        tick(0.7 + 0.3 * share)
    return (np.concatenate(normals), groups) if any_curved else None


def _pieces(count: int) -> Iterator[slice]:
    return (slice(start, start + _PIECE) for start in range(0, count, _PIECE))


def _make_unit(columns: Array) -> Array:
    """Scales vectors (3, N) in place, and gives the lengths that they had. Zero stays zero."""
    lengths: Array = np.sqrt(np.einsum("in,in->n", columns, columns))
    columns *= 1 / np.where(lengths > 0, lengths, 1)
    return lengths


def _leans(agreement: Array) -> Array:
    """Whether normals differ from their triangles' by more than rounding. One with no area has none."""
    result: Array = (agreement < 1 - 5e-7) & (agreement != 0)
    return result


def facing_and_angles(positions: Array, faces: Array) -> tuple[Array, Array]:
    """The unit normal (3, F) of each triangle, and the angles (3, F) at its corners."""
    starts, numbers = np.multiply(faces.T, 3, dtype=np.intp, order="C"), positions.ravel()
    ab, bc, ca = edges = np.empty((3, 3, len(faces)))
    for axis in range(3):
        corners = numbers[axis:].take(starts).astype(np.float64, copy=False)
        np.subtract(corners[1:], corners[:2], out=edges[:2, axis])
        np.subtract(corners[0], corners[2], out=ca[axis])
    across, dots = np.empty((3, len(faces))), np.empty((2, len(faces)))
    for axis, out in enumerate(across):
        np.multiply(ab[axis - 2], bc[axis - 1], out=out)
        out -= ab[axis - 1] * bc[axis - 2]
    area = _make_unit(across)
    np.einsum("if,if->f", ca, ab, out=dots[0])
    np.einsum("if,if->f", ab, bc, out=dots[1])
    # Cotangents have no unit, so they suit float32.
    with np.errstate(over="ignore"):
        dots *= 1 / np.maximum(area, 1e-300)
        angles = np.empty((3, len(faces)), np.float32)
        angles[:2] = _arctan(dots.astype(np.float32)) + np.pi / 2
    angles[2] = np.pi - angles[0] - angles[1]
    return across, np.abs(angles, out=angles)


def _arctan(tangents: Array) -> Array:
    """To the precision of float32, and several times quicker than `np.arctan` is on most processors."""
    # This is the tangent of 45° less, which lies between −1 and 1.
    x = 1 - 2 / (np.abs(tangents) + 1)
    squares = x * x
    result: Array = _ARCTAN_TERMS[0] * squares
    for term in _ARCTAN_TERMS[1:]:
        result += term
        result *= squares
    result += 1
    result *= x
    result += np.pi / 4
    return np.copysign(result, tangents, out=result)


def _is_free_form(facing: Array) -> bool:
    """A designed object has flat parts, so many of its triangles face exactly as another does."""
    if facing.shape[1] < 500:
        return False
    # A hash of 32 bits sorts twice as fast as the 48 that it stands for, and matches by chance too seldom to count.
    keys = np.zeros(facing.shape[1], np.uint32)
    for axis in facing:
        keys += np.rint(axis * 1e4).astype(np.int32).view(np.uint32)
        keys *= np.uint32(_MIXER >> np.uint64(32))
    keys.sort()
    return bool(np.count_nonzero(keys[1:] == keys[:-1]) < 0.05 * len(keys))


def _corners_by_vertex(corners: Array, chosen: Array) -> Iterator[tuple[float, Array]]:
    """Flat indices of the corners at the chosen vertices, in chunks of whole vertices, with the progress."""
    flat = corners.ravel()
    found = [np.flatnonzero(chosen.take(flat[piece])) + piece.start for piece in _pieces(len(flat))]
    keys = np.concatenate(found, dtype=np.int64)
    del found
    for piece in _pieces(len(keys)):
        keys[piece] |= corners.take(keys[piece]).astype(np.int64) << 32
    keys.sort()
    starts = np.unique(keys.searchsorted(keys[::_PIECE] >> 32 << 32)).tolist()
    for start, end in itertools.pairwise([*starts, len(keys)]):
        yield end / len(keys), keys[start:end] & 0xFFFFFFFF


def _fans(corners: Array, at: Array, facing: Array, polygons: Array, crease: float) -> Array:
    """A label from 0 for each corner in `at`, equal for those that are smoothly joined around their vertex."""
    vertex, first = corners.take(at).astype(np.int64) << 32, at - at % 3
    leaving, arriving = (vertex | corners.take(first + (at + step) % 3) for step in (1, 2))
    order = arriving.argsort()
    neighbour = order.take(np.searchsorted(arriving[order], leaving), mode="clip")
    bend = np.einsum("ic,ic->c", facing, facing.take(neighbour, axis=1))
    gentle = (bend > math.cos(crease)) | (polygons == polygons[neighbour])
    joined = np.flatnonzero(gentle & (arriving[neighbour] == leaving))
    return components(len(at), [joined, neighbour[joined]])
