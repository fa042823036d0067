"""Geomview's OFF files, as text: a list of vertices, and one of polygons, each with or without colours."""

import re

import numpy as np

from p3d._formats.models import truncation
from p3d._formats.models.imported_mesh import BadModel, Indexed, Submesh
from p3d._formats.models.number_parser import Tick, not_finite, numbers, plain_lines, quoted, word_starts
from p3d._formats.models.ply.table import row_of, runs
from p3d._formats.models.sidecar_files import SidecarFiles
from p3d_core._geometry.arrays import Array
from p3d_core._geometry.triangulate import triangulate

# The keyword may be missing, and in some collections the counts follow it with no space.
_HEADER = re.compile(
    rb"\s*(?:((?:ST)?C?N?|NC)OFF\s*)?(\d{1,15})\s+(\d{1,15})(?:[ \t]+\d+)?[ \t]*\n", re.IGNORECASE
)
_UNPAINTED = (0.8, 0.8, 0.8, 1)


def read_off(data: bytes, sidecars: SidecarFiles, tick: Tick) -> list[Submesh]:
    text = re.sub(rb"#[^\n]*", b"", plain_lines(data, "OFF"))
    if not (header := _HEADER.match(text)):
        start = quoted(b" ".join(text[:200].split()[:4]))
        raise BadModel(f"it starts with {start}, where a 3D OFF file in text has OFF and three counts")
    keyword, vertex_count, face_count = (header[1] or b"").upper(), int(header[2]), int(header[3])
    body = text[header.end() :]
    words, widths = word_starts(body)
    lines = np.arange(len(widths)) + header[0].count(b"\n") + 1
    values = numbers(body, len(words), lines)
    lines, widths = lines[widths > 0], widths[widths > 0]
    tick(0.8)
    if len(widths) != vertex_count + face_count:
        cause = "the file is truncated" if len(widths) < vertex_count + face_count else "fix its counts"
        raise BadModel(
            f"its header claims {vertex_count} vertices and {face_count} faces, but {len(widths)} rows follow: {cause}"
        )
    if not face_count:
        raise BadModel("it has no faces")
    starts = widths.cumsum() - widths

    def refuse(wrong: Array, first: int, cause: str) -> None:
        if wrong.any():
            raise BadModel(cause, int(lines[first + wrong.argmax()]))

    if bad := not_finite(values[:, None]):
        raise BadModel(f"it has {bad[1]}", int(lines[row_of(widths, bad[0])]))
    before_color, after_color = 6 if b"N" in keyword else 3, 2 if b"ST" in keyword else 0
    at, spare = starts[:vertex_count], widths[:vertex_count] - before_color - after_color
    refuse(spare < 0, 0, f"a vertex needs {before_color + after_color} numbers")
    positions = values[at[:, None] + np.arange(3)]
    normals = values[at[:, None] + np.arange(3, 6)] if b"N" in keyword else None
    vertex_colors = _colors(values, at + before_color, spare) if b"C" in keyword else None

    at, sizes = starts[vertex_count:] + 1, values[starts[vertex_count:]]
    spare = widths[vertex_count:] - 1 - sizes
    refuse((sizes < 1) | (sizes % 1 != 0), vertex_count, "a face must start with its number of vertices")
    refuse(spare < 0, vertex_count, "a face has fewer indices than it claims: the file may be truncated")
    counts = sizes.astype(np.intp)
    corners = values[runs(at, counts)]
    wrong = (corners < 0) | (corners >= vertex_count) | (corners % 1 != 0)
    cause = f"a face has an index out of range: there are {vertex_count} vertices"
    refuse(np.logical_or.reduceat(wrong, counts.cumsum() - counts), vertex_count, cause)
    corners = corners.astype(np.intp)
    if not data[-1:].isspace() and not spare[-1]:
        longer = truncation.longer_indices(int(corners[-1]), vertex_count - 1)
        if truncation.last_vertex_looks_cut(corners, counts, vertex_count, longer):
            sidecars.warn(truncation.WARNING)

    # Faces of one or two vertices mark corners and edges, in files of polyhedra.
    kept = counts >= 3
    faces, polygons = triangulate(positions, corners[kept.repeat(counts)], counts[kept])
    colors = None if vertex_colors is None else Indexed(vertex_colors, faces)
    if colors is None and (face_colors := _colors(values, (at + counts)[kept], spare[kept])) is not None:
        colors = Indexed(face_colors, polygons[:, None].repeat(3, axis=1))
    facing = None if normals is None or not normals.any() else Indexed(normals, faces)
    return [Submesh(Indexed(positions, faces), polygons, normals=facing, colors=colors)]


def _colors(values: Array, starts: Array, widths: Array) -> Array | None:
    """RGBA from 0 to 1, for the rows that have three or four numbers. A file counts up to 1 or up to 255."""
    painted = widths >= 3
    if not painted.any():
        return None
    given = values.take(starts[painted, None] + np.arange(4), mode="clip")
    has_alpha = widths[painted] >= 4
    rgb, alpha = given[:, :3], given[has_alpha, 3]
    rgb /= 255 if rgb.max() > 1 else 1
    given[:, 3] = 1
    # An alpha that is 0 throughout was never filled in.
    if alpha.any():
        given[has_alpha, 3] = alpha / (255 if alpha.max() > 1 else 1)
    colors = np.tile(_UNPAINTED, (len(starts), 1))
    colors[painted] = given.clip(0, 1)
    return colors
