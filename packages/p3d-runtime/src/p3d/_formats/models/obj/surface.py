"""From the statements of an OBJ file to submeshes."""

from dataclasses import replace

import numpy as np

from p3d._formats.models import truncation
from p3d._formats.models.imported_marks import marks_submesh, polyline_segments
from p3d._formats.models.imported_mesh import BadModel, Indexed, Submesh
from p3d._formats.models.number_parser import Tick, not_finite
from p3d._formats.models.obj.materials import MaterialLibrary
from p3d._formats.models.obj.statements import LISTS, Faces, Rows, Statements, read_statements
from p3d._formats.models.sidecar_files import SidecarFiles
from p3d_core._geometry.arrays import Array, unit_rows
from p3d_core._geometry.triangulate import triangulate


def read_obj(data: bytes, sidecars: SidecarFiles, tick: Tick) -> list[Submesh]:
    found = read_statements(data, tick)
    faces, (vertices, uvs, normals) = found.faces, found.lists
    if faces is None or not len(faces.counts):
        if found.free_form:
            raise BadModel("it has no faces, only free-form surfaces: export it as polygons")
        if not len(vertices.lines):
            raise BadModel("it has no vertices and no faces, so it is probably not an OBJ file")
        if marks := _marks(found, MaterialLibrary(found.libraries, sidecars)):
            return marks
        raise BadModel("it has no faces, so it may be cut short. For a point cloud, save it as PLY or XYZ")
    if found.free_form:
        sidecars.warn("is shown without its free-form surfaces: export them as polygons")
    indices = [_resolved(faces, k, rows) for k, rows in enumerate(found.lists)]
    positions = np.ascontiguousarray(vertices.values[:, :3])
    if found.ends_in_index and _looks_cut(faces, indices, found.lists):
        sidecars.warn(truncation.WARNING)
    _check(positions, vertices, indices[0], "vertex")
    corners, polygons = np.arange(len(indices[0])).reshape(-1, 1), np.arange(len(faces.counts))
    if (faces.counts == 3).all():
        corners = corners.reshape(-1, 3)
    else:
        corners, polygons = triangulate(positions[indices[0]], corners.ravel(), faces.counts)

    flat = np.pad(uvs.values, [(0, 0), (0, 2 - uvs.values.shape[1])]) * (1, -1) + (0, 1)
    _check(flat, uvs, indices[1], "texture coordinate")
    flat = np.nan_to_num(flat, copy=False, posinf=0, neginf=0)
    # Exporters write zero or NaN for a normal that they could not work out.
    usable = np.append(np.abs(unit_rows(normals.values)).sum(axis=1) > 0.5, False)
    names = list(dict.fromkeys([None, *(name for _, name in found.materials)]))
    numbers = dict(zip(names, range(len(names)), strict=True))
    lines = [line for line, _ in found.materials]
    used = np.array([0, *(numbers[name] for _, name in found.materials)])
    firsts = faces.counts.cumsum() - faces.counts
    kinds = 4 * used[np.searchsorted(lines, faces.lines)]
    for flag, given in ((2, indices[1] >= 0), (1, usable[indices[2]])):
        kinds += flag * np.logical_and.reduceat(given, firsts) if given.any() else 0
    kinds = kinds[polygons]
    library = MaterialLibrary(found.libraries, sidecars)
    colors, groups = _colors(found, indices[0]), _smoothing_groups(found, faces)
    order, submeshes = np.argsort(kinds, kind="stable"), []
    for own in np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1) if len(order) else []:
        kind, at, whole = int(kinds[own[0]]), corners[own], len(own) == len(order)
        material, mapped, mapped2 = library.material(
            names[kind // 4], _used_rows(flat, indices[1][at], whole) if kind & 2 else None
        )
        submeshes.append(
            Submesh(
                _used_rows(positions, indices[0][at], whole),
                polygons[own],
                _used_rows(normals.values, indices[2][at], whole) if kind & 1 else None,
                mapped,
                None if colors is None else _used_rows(colors, indices[0][at], whole),
                material,
                uvs2=mapped2,
                smoothing=None if groups is None else groups[polygons[own]],
            )
        )
    submeshes += _marks(found, library)
    if submeshes and not any(submesh.material.alpha for submesh in submeshes):
        sidecars.warn('is shown opaque, as "d 0" in its materials would hide all of it')
        return [replace(submesh, material=replace(submesh.material, alpha=1)) for submesh in submeshes]
    return submeshes


def _marks(found: Statements, library: MaterialLibrary) -> list[Submesh]:
    """The points and the lines of each material."""
    submeshes, vertices = [], found.lists[0]
    names = np.array([None, *(name for _, name in found.materials)])
    for ends, marks in enumerate(found.marks, 1):
        if not len(marks.counts):
            continue
        indices = _resolved(marks, 0, vertices)
        _check(vertices.values[:, :3], vertices, indices, "vertex")
        colors, places = _colors(found, indices), np.arange(len(indices))
        places = places[:, None] if ends == 1 else polyline_segments(places, marks.counts)
        used = np.searchsorted([line for line, _ in found.materials], marks.lines).repeat(marks.counts)[
            places[:, 0]
        ]
        for own in np.split(np.arange(len(used)), np.flatnonzero(names[used[1:]] != names[used[:-1]]) + 1):
            positions = _used_rows(vertices.values[:, :3], indices[places[own]], False)
            painted = None if colors is None else _used_rows(colors, indices[places[own]], False).values
            material = library.material(names[used[own[0]]], None)[0]
            submeshes.append(marks_submesh(*positions, painted, material=material))
    return submeshes


def _smoothing_groups(found: Statements, faces: Faces) -> Array | None:
    """Of each face, with 0 for none. `None` if the file never speaks of them."""
    if not found.smoothing:
        return None
    numbers = {"": 0, "0": 0, "off": 0, "null": 0}
    groups = np.array([0, *(numbers.setdefault(name, len(numbers)) for _, name in found.smoothing)])
    result: Array = groups[np.searchsorted([line for line, _ in found.smoothing], faces.lines)]
    return result


def _resolved(faces: Faces, column: int, rows: Rows) -> Array:
    """From 0, and −1 for none. A negative index counts back from its own line."""
    written, count = faces.indices[:, column], len(rows.lines)
    # Some exporters number coordinates and normals that they then leave out.
    if column and not (count and written.any()):
        return np.broadcast_to(np.int32(-1), written.shape)
    indices: Array = written - 1
    if written.min() < 0:
        indices = np.where(
            written < 0, rows.lines.searchsorted(faces.lines).repeat(faces.counts) + written, indices
        )
    wrong = (indices >= count) | (indices < 0) & ((written != 0) | (column == 0))
    if wrong.any():
        at, name = int(wrong.argmax()), LISTS[column][1]
        cause = "but OBJ counts from 1" if written[at] == 0 else f"out of range: the file has {count:,}"
        line = faces.lines[faces.counts.cumsum().searchsorted(at, "right")]
        raise BadModel(f"a face has the {name} index {written[at]}, {cause}", int(line))
    return indices


def _looks_cut(faces: Faces, indices: list[Array], lists: list[Rows]) -> bool:
    if len(faces.counts) < 2:
        return False
    column, corners = int(np.flatnonzero(faces.indices[-1])[-1]), faces.counts[-1]
    count, written = len(lists[column].lines), int(faces.indices[-1, column])
    # A cut between two corners leaves a face with fewer than any other, and vertices with no face.
    if corners < faces.counts[:-1].min() and len(np.unique(indices[0])) < len(lists[0].lines):
        return True
    longer = truncation.longer_indices(written, count) + (count if written < 0 else -1)
    if not column:
        return truncation.last_vertex_looks_cut(indices[0], faces.counts, count, longer)
    ends_like_previous = indices[column][-1 - corners] == indices[column][-1]
    return not ends_like_previous and truncation.last_attribute_looks_cut(
        indices[column][-corners:], indices[0][-corners:], longer
    )


def _check(values: Array, rows: Rows, indices: Array, name: str) -> None:
    if not_finite(values):
        used = np.unique(indices[indices >= 0])
        if bad := not_finite(values[used]):
            raise BadModel(f"a {name} has {bad[1]}", int(rows.lines[used[bad[0]]]))


def _colors(found: Statements, indices: Array) -> Array | None:
    """After x, y and z, as MeshLab and Blender write them: from 0 to 1, or in some files to 255."""
    vertices = found.lists[0]
    if len(found.polypaint) == 4 * len(vertices.lines):
        levels = np.frombuffer(found.polypaint, np.uint8).reshape(-1, 4)[:, 1:] / 255
        return np.pad(levels, [(0, 0), (0, 1)], constant_values=1)
    painted = vertices.widths >= 6
    if not painted.any():
        return None
    colors = np.ones((len(painted), 4))
    colors[painted, :3] = vertices.values[painted, 3:6]
    _check(colors, vertices, indices, "vertex")
    if colors.max(initial=0, where=np.isfinite(colors)) > 2:
        colors[painted, :3] /= 255
    return colors.clip(0, 1)


def _used_rows(values: Array, corners: Array, whole: bool) -> Indexed:
    """Only the rows that a submesh uses, so that many submeshes cost no more than one."""
    if whole:
        return Indexed(values, corners)
    rows, numbers = np.unique(corners, return_inverse=True)
    return Indexed(values[rows], numbers.reshape(corners.shape))
