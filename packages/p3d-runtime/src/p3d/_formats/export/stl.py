"""Binary STL for printing: Z is up, and each solid stays a closed shell of its own."""

import functools
import struct
from collections.abc import Iterator, Sequence

import numpy as np

from p3d._formats.models.stl import FACET, Z_UP_HEADER
from p3d_core._errors import MAX_UNROLLED_TRIANGLES, LimitExceeded, warn
from p3d_core._frame.flatten import flatten, place
from p3d_core._frame.settings import NOT_FINITE
from p3d_core._geometry import affine
from p3d_core._geometry.arrays import Array, Doubles, pair_keys, unit_rows
from p3d_core._geometry.crease_normals import weld
from p3d_core._geometry.mesh import Mesh, face_normals
from p3d_core._scene.nodes import Shape, check_scenes

_Y_UP_TO_Z_UP = (1.0, 0.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
# Readers join corners that agree to this many decimals.
_DECIMALS = 8
_OPEN = -1
_MOST_ROUNDS = 4
_PIECE = 1 << 16


def stl_pieces(shapes: Sequence[Shape]) -> list[bytes | memoryview]:
    """The file's contents, in order."""
    with np.errstate(all="ignore"):
        points, faces, owners = _in_world(shapes)
        _part_solids(points, owners)
    same = weld(points)
    faces = _with_three_corners(same[faces])
    if not len(faces):
        raise ValueError("save: there are no faces to print: STL holds no points, lines or billboards")
    loose = faces[owners[faces[:, 0]] == _OPEN]
    if not _is_closed(_joined(points)[loose] if len(loose) else loose):
        warn(
            "save: some faces enclose nothing, as a plane's do, so a slicer may leave them out: use a thin box"
        )
    facets = np.zeros(len(faces), FACET)
    for start in range(0, len(faces), _PIECE):
        rows, some = facets[start : start + _PIECE], faces[start : start + _PIECE]
        rows["corners"], rows["normal"] = points[some], unit_rows(face_normals(points, some))
    return [Z_UP_HEADER.ljust(80), struct.pack("<I", len(faces)), facets.view(np.uint8).data]


def _in_world(shapes: Sequence[Shape]) -> tuple[Array, Array, Array]:
    """Points, faces, and for each point the number of its solid, or `_OPEN`."""
    points, faces, owners = [np.empty((0, 3), np.float32)], [np.empty((0, 3), np.intp)], [np.empty(0, int)]
    welded, point_count, solid_count, skipped = functools.cache(_welded), 0, 0, False
    for mesh, matrices in _placed_meshes(shapes):
        positions, own, closed = welded(mesh)
        placed = affine.transform_points(matrices, positions).astype(np.float32)
        finite = np.isfinite(placed).all(axis=(1, 2))
        skipped |= mesh._skipped > 0 or not finite.all()
        placed, copies = placed[finite], np.arange(finite.sum())
        turned = np.where(affine.mirrored(matrices)[finite, None, None], own[:, ::-1], own)
        points.append(placed.reshape(-1, 3))
        faces.append((turned + (point_count + len(positions) * copies)[:, None, None]).reshape(-1, 3))
        owners.append(
            (solid_count + copies if closed else np.full_like(copies, _OPEN)).repeat(len(positions))
        )
        point_count, solid_count = point_count + len(points[-1]), solid_count + len(copies)
    if skipped:
        warn(NOT_FINITE)
    return np.concatenate(points), np.concatenate(faces), np.concatenate(owners)


def _placed_meshes(shapes: Sequence[Shape]) -> Iterator[tuple[Mesh, Doubles]]:
    """Each mesh that is seen and has a surface of its own, with the (N, 3, 4) transforms of its copies."""
    check_scenes([shapes], counts_triangles=True)
    parts, placements = flatten(shapes)
    parts += [part for placement in placements for part in place(placement)]
    seen = [
        (part, part.instances.matrices[part.instances.colors[:, 3] > 0])
        for part in parts
        if not part.view_dependent
    ]
    count = sum(len(part.mesh.faces) * len(matrices) for part, matrices in seen)
    if count > MAX_UNROLLED_TRIANGLES:
        raise LimitExceeded(
            f"save: the scene has {count:,} triangles; the limit for STL is {MAX_UNROLLED_TRIANGLES:,}: use .glb"
        )
    for part, matrices in seen:
        if len(matrices):
            outer = affine.stack([affine.compose(_Y_UP_TO_Z_UP, part.transform)])[0]
            yield part.mesh, affine.compose_arrays(outer, matrices)


def _welded(mesh: Mesh) -> tuple[Array, Array, bool]:
    """Positions, faces, and whether they are closed. Joined before they move, its seams can't round apart."""
    faces = _with_three_corners(weld(mesh.positions)[mesh.faces])
    used, numbers = np.unique(faces, return_inverse=True)
    return mesh.positions[used], numbers.reshape(-1, 3), _is_closed(faces)


def _with_three_corners(faces: Array) -> Array:
    kept: Array = faces[(faces != faces[:, [1, 2, 0]]).all(axis=1)]
    return kept


def _is_closed(faces: Array) -> bool:
    """Whether each edge is run along as often in one direction as in the other."""
    starts, ends = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    return np.array_equal(np.sort(pair_keys(starts, ends)), np.sort(pair_keys(ends, starts)))


def _joined(points: Array) -> Array:
    """For each point, the one that stands for all those that a reader takes for the same."""
    return weld(points.astype(float).round(_DECIMALS))


def _part_solids(points: Array, owners: Array) -> None:
    """Let each solid that shares a corner with an earlier one grow by a few of float32's last digits.

    STL joins faces only by their coordinates, so stacked boxes would have four faces on an edge, which is no
    longer watertight. Solids that overlap are fused by the slicer.
    """
    if not len(points):
        return
    starts = np.flatnonzero(np.diff(owners, prepend=_OPEN - 1))
    runs = np.arange(len(starts)).repeat(np.diff(starts, append=len(points)))
    for _ in range(_MOST_ROUNDS):
        same = _joined(points)
        order = np.lexsort((owners, same))
        is_first = np.diff(same[order], prepend=-1) != 0
        owners_so_far = np.cumsum(np.diff(owners[order], prepend=_OPEN - 1) != 0)
        earlier = np.empty(len(points), int)
        earlier[order] = owners_so_far - np.maximum.accumulate(owners_so_far * is_first)
        if not earlier.any():
            return
        low, high = (each.reduceat(points, starts).astype(float) for each in (np.minimum, np.maximum))
        last_digit = np.spacing(np.maximum(-low, high).max(axis=1).astype(np.float32)).clip(10.0**-_DECIMALS)
        growth = 4 * last_digit * np.maximum.reduceat(earlier, starts)
        factors = np.divide(2 * growth[:, None], high - low, out=np.zeros_like(low), where=high > low)
        points += (points - ((low + high) / 2)[runs]) * factors[runs]
