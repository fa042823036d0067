"""The points of a PLY file that has no faces, and the edges of any."""

import numpy as np

from p3d._formats.models.imported_marks import marks_submesh
from p3d._formats.models.imported_mesh import BadModel, Submesh
from p3d._formats.models.number_parser import not_finite
from p3d._formats.models.ply.columns import NORMALS, columns_of, row_colors
from p3d._formats.models.ply.table import Lists, Table
from p3d_core._geometry.arrays import Array, pair_keys

# A Gaussian splat's colour is a half, plus this times its first spherical harmonics.
_FIRST_HARMONIC = 0.28209479


def read_points(vertex: Table) -> Submesh:
    positions, normals = _positions(vertex), columns_of(vertex, NORMALS, np.float32)
    colors = _colors(vertex, ~np.isnan(positions[:, 0] + positions[:, 1] + positions[:, 2]))
    return marks_submesh(positions, None, colors, normals and normals[1])


def read_edges(tables: dict[str, Table], polygons: Lists | None) -> Submesh | None:
    """The element `edge`, without those that a face already has; or else the faces, if all have two corners."""
    vertex, edge = tables["vertex"], tables.get("edge")
    found = None if edge is None else columns_of(edge, ["vertex1 vertex2"])
    if edge is None or found is None:
        if polygons is None or (polygons.lengths != 2).any():
            return None
        ends, own = polygons.items.reshape(-1, 2), None
    else:
        valid = (found[1] >= 0) & (found[1] < vertex.element.count) & (found[1] % 1 == 0)
        if not valid.all():
            row, last = int(valid.all(axis=1).argmin()), vertex.element.count - 1
            raise edge.error(row, f"has an index out of range: the vertices are 0 to {last}")
        ends, own = found[1].astype(np.intp), row_colors(edge, np.ones(len(valid), bool))
        if polygons is not None:
            loose = ~np.isin(_keys(*ends.T), _sides(polygons))
            ends, own = ends[loose], None if own is None else own[loose]
    if not len(ends):
        return None
    positions = _positions(vertex)
    if own is not None:
        return marks_submesh(
            positions[ends.ravel()], np.arange(ends.size).reshape(-1, 2), own.repeat(2, axis=0)
        )
    used = np.zeros(len(positions), bool)
    used[ends] = True
    return marks_submesh(positions, ends, _colors(vertex, used))


def _keys(first: Array, second: Array) -> Array:
    return pair_keys(np.minimum(first, second), np.maximum(first, second))


def _sides(polygons: Lists) -> Array:
    items, lengths = polygons.items, polygons.lengths[polygons.lengths > 0]
    following = np.arange(1, len(items) + 1)
    following[lengths.cumsum() - 1] -= lengths
    return _keys(items, items[following])[(lengths > 2).repeat(lengths)]


def _positions(vertex: Table) -> Array:
    """With NaN, which scanners write for the points that they missed."""
    found = columns_of(vertex, ["x y z"], None)
    if found is None:
        raise BadModel("its vertices need the properties x, y and z", vertex.element.line)
    if not_finite(found[1]) and (bad := not_finite(np.where(np.isnan(found[1]), 0, found[1]))):
        raise vertex.error(bad[0], f"has {bad[1]}")
    return found[1]


def _colors(vertex: Table, used: Array) -> Array | None:
    bytes_, harmonics = (
        columns_of(vertex, ["red green blue"], None),
        columns_of(vertex, ["f_dc_0 f_dc_1 f_dc_2"]),
    )
    if bytes_ and bytes_[1].dtype == np.uint8:
        # As doubles, a large cloud's colours would take more room than all the rest.
        colors, alpha = np.full((len(used), 4), 255, np.uint8), vertex.scalars.get("alpha")
        if alpha is None or alpha.dtype == np.uint8:
            colors[:, :3], colors[:, 3] = bytes_[1], alpha if alpha is not None and alpha.any() else 255
            return colors
    if harmonics and not bytes_:
        return np.column_stack([np.nan_to_num(0.5 + _FIRST_HARMONIC * harmonics[1]), np.ones(len(used))])
    return row_colors(vertex, used)
