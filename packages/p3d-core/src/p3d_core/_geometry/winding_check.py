"""A quick test that a mesh is wound consistently and outwards, which spares a clean one the repair."""

import numpy as np

from p3d_core._geometry.arrays import Array, cross_rows, pair_keys
from p3d_core._geometry.components import components
from p3d_core._geometry.crease_normals import weld
from p3d_core._geometry.winding import OPEN_SHARE, totals

# So many triangles of a part nearly always settle which way it faces.
_SAMPLE = 512


def is_well_wound(positions: Array, faces: Array) -> bool:
    """False if neighbours disagree, or if a part that may be closed has no positive volume."""
    columns = faces.T.astype(np.intp, order="C")
    # Where each edge of a vertex is run once each way, its next and previous corners cancel.
    residues = np.zeros(len(positions), np.intp)
    for k in range(3):
        np.add.at(residues, columns[k], columns[k - 1] - columns[k - 2])
    if len(rim := np.flatnonzero(residues)):
        on_rim, same = residues != 0, np.arange(len(positions))
        # Only the vertices on a rim can be a seam.
        same[rim] = rim[weld(positions[rim])]
        ends = on_rim.take(columns)
        if (same[rim] != rim).any():
            columns = same.take(columns)
        along = [columns[[[k - 1], [k]], np.flatnonzero(ends[k - 1] & ends[k])] for k in range(3)]
        if _has_conflict(*np.hstack(along)):
            return False
    labels = components(len(positions), columns)
    parts = labels.take(columns[0]) if labels.any() else np.broadcast_to(0, len(faces))
    sizes = np.bincount(parts) if labels.any() else np.array([len(faces)])
    unsure = sizes > 1
    for strides in (sizes // _SAMPLE | 1, np.ones_like(sizes)):
        if sizes.max() == len(parts):
            some = np.arange(0, len(parts), strides.max())
        else:
            some = np.flatnonzero(unsure[parts] & (np.arange(len(parts)) % strides[parts] == 0))
        outward = _faces_out(positions, columns[:, some], parts[some], strides > 1)
        unsure &= ~outward
        if not unsure.any() or (strides[unsure] == 1).any():
            break
    return not unsure.any()


def _has_conflict(starts: Array, ends: Array) -> bool:
    """Whether an edge is run twice one way, and never the other."""
    keys = np.sort(pair_keys(starts, ends)[starts != ends])
    twice = keys[1:][keys[1:] == keys[:-1]]
    back = pair_keys(twice & 0xFFFFFFFF, twice >> 32)
    return bool((keys.take(keys.searchsorted(back), mode="clip") != back).any())


def _faces_out(positions: Array, columns: Array, parts: Array, sampled: Array) -> Array:
    """For each part, whether it is plainly open, or its volume is positive beyond the error of the sample."""
    count = len(sampled)
    a, b, c = positions.take(columns, axis=0).astype(np.float64, copy=False)
    normals = cross_rows(b - a, c - a)
    centres = totals(parts, a, count) / np.bincount(parts, minlength=count).clip(1)[:, None]
    volumes = np.einsum("ni,ni->n", a - centres[parts], normals)
    areas = np.sqrt(np.einsum("ni,ni->n", normals, normals))
    volume, volume_error, area, area_error = totals(
        parts, np.column_stack([volumes, volumes**2, areas, areas**2]), count
    ).T
    errors = np.where(sampled, 3, 1e-6)
    opening = np.linalg.norm(totals(parts, normals, count), axis=1) - errors * np.sqrt(area_error)
    result: Array = (volume > errors * np.sqrt(volume_error)) | (opening > OPEN_SHARE * area)
    return result
