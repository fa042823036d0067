"""From the tables of a PLY file to triangles, with their normals, colours and texture coordinates; or to marks."""

from dataclasses import replace

import numpy as np

from p3d._formats.models import truncation
from p3d._formats.models.imported_material import ImportedMaterial
from p3d._formats.models.imported_mesh import BadModel, Indexed, Submesh
from p3d._formats.models.number_parser import Tick
from p3d._formats.models.ply.binary import read_binary
from p3d._formats.models.ply.columns import LARGEST, NORMALS, columns_of, finite_columns, row_colors
from p3d._formats.models.ply.header import read_header
from p3d._formats.models.ply.marks import read_edges, read_points
from p3d._formats.models.ply.table import Lists, Table, row_of, runs
from p3d._formats.models.ply.text import read_text
from p3d._formats.models.sidecar_files import SidecarFiles
from p3d_core._geometry.arrays import Array
from p3d_core._geometry.mesh import vertex_normals
from p3d_core._geometry.triangulate import triangulate
from p3d_core._surface.texture import texture_of_pixels

_UVS = ["s t", "u v", "texture_u texture_v", "texture_s texture_t"]
# The bytes at the end of a text file that show how its last column is written.
_TAIL = 1 << 14


def read_ply(data: bytes, sidecars: SidecarFiles, tick: Tick) -> list[Submesh]:
    header = read_header(data)
    tables = (read_text if header.format == "ascii" else read_binary)(data, header, tick)
    if "vertex" not in tables:
        raise BadModel("it has no vertices")
    if header.format == "ascii" and _looks_cut(data, tables):
        sidecars.warn(truncation.WARNING)
    if any(table.is_untidy for table in tables.values()):
        sidecars.warn("has more values after its faces' indices than its header names, so those are left out")
    sidecars.protect(header.images)
    vertex, face = tables["vertex"], tables.get("face") or tables.get("tristrips")
    if face is None and (other := next((each for each in tables.values() if _lists_faces(each)), None)):
        raise BadModel(
            f"it has no faces, but lists vertices under {other.element.name!r}", other.element.line
        )
    polygons = None if face is None else _polygons(face, vertex.element.count)
    edges = read_edges(tables, polygons)
    if face is None or polygons is None or (edges and polygons.lengths.max(initial=0) < 3):
        return [edges or read_points(vertex)]
    return [*_submeshes(vertex, face, polygons, header.images, sidecars), *filter(None, [edges])]


def _lists_faces(table: Table) -> bool:
    """A scanner's `range_grid` has lists of vertices too, of at most one each."""
    return "vertex_indices" in table.lists and bool(table.lists["vertex_indices"].lengths.max() > 2)


def _looks_cut(data: bytes, tables: dict[str, Table]) -> bool:
    """Whether a text file seems to end inside its last number. The header's counts reveal any other cut."""
    last, vertex = list(tables.values())[-1], tables["vertex"]
    if data[-1:] not in b"0123456789." or last.element.count < 2:
        return False
    if last.element.name == "face" and last.element.properties[-1].name in ("vertex_indices", "vertex_index"):
        corners, counts = _polygons(last, vertex.element.count)
        longer = truncation.longer_indices(int(corners[-1]) if len(corners) else 0, vertex.element.count - 1)
        return truncation.last_vertex_looks_cut(corners, counts, vertex.element.count, longer)
    if last.element.name not in ("vertex", "face"):
        return False
    rows = [row.split() for row in data[-_TAIL:].splitlines()[1:] if row.strip()][-last.element.count :]
    *others, number = [row[-1] for row in rows] or [b""]
    # A colour's blue or alpha is often that of the rows before it.
    repeated = len(others) > 1 and others[-2] == others[-1] and others[-1].startswith(number)
    return (repeated and number not in others) or truncation.lacks_decimals(number, others)


def _submeshes(
    vertex: Table, face: Table, polygons: Lists, images: list[str], sidecars: SidecarFiles
) -> list[Submesh]:
    used = np.zeros(vertex.element.count, bool)
    used[polygons.items.astype(np.intp)] = True
    positions = finite_columns(vertex, ["x y z"], used)
    if positions is None:
        raise BadModel("its vertices need the properties x, y and z", vertex.element.line)
    triangles, owners, places = _triangles(face, polygons, positions)

    normals, uvs, colors = _normals(vertex, positions, triangles), None, None
    if (values := finite_columns(vertex, _UVS, used)) is not None:
        uvs = Indexed(_from_top(values), triangles)
    if (values := row_colors(vertex, used)) is not None:
        colors = Indexed(values, triangles)
    image_indices = np.zeros(len(triangles), np.uint8)
    if face.element.name == "face":
        uvs = _corner_uvs(face, polygons, places) or uvs
        # Some programs write one colour on all the vertices of a model that is painted by face.
        if colors is None or (colors.values[used] == colors.values[used][0]).all():
            colors = _face_colors(face, owners) or colors
        if len(images) > 1 and "texnumber" in face.scalars:
            image_indices = face.scalars["texnumber"][owners]
    whole = Submesh(Indexed(positions, triangles), owners, normals, uvs, colors)
    found = [sidecars.image(name) for name in images if uvs]
    materials = [
        ImportedMaterial(texture=None if each is None else texture_of_pixels(each)) for each in found
    ]
    return _by_image(whole, image_indices, materials)


def _polygons(face: Table, vertices: int) -> Lists:
    lists = face.lists.get("vertex_indices") or face.lists.get("vertex_index")
    if lists is None:
        raise BadModel("its faces need the list property vertex_indices", face.element.line)
    items, lengths = lists
    # In a list of triangle strips, −1 starts a new strip.
    valid = (items >= (-1 if face.element.name == "tristrips" else 0)) & (items < vertices)
    if items.dtype.kind == "f":
        valid &= items == np.floor(items)
    if not valid.all():
        at = int(valid.argmin())
        cause = f"has the index {items[at]:.12g}, out of range: the vertices are 0 to {vertices - 1}"
        raise face.error(row_of(lengths, at), cause)
    lists = Lists(items.astype(np.int32, copy=False), lengths)
    return _unstripped(lists) if face.element.name == "tristrips" else lists


def _unstripped(strips: Lists) -> Lists:
    items = np.insert(strips.items, strips.lengths.cumsum(), -1)
    at = np.arange(len(items))
    odd = (at - np.maximum.accumulate(np.where(items < 0, at, -1)) - 1) % 2 == 1
    a, b, c = items[:-2], items[1:-1], items[2:]
    triangles = np.stack([np.where(odd[:-2], b, a), np.where(odd[:-2], a, b), c], axis=1)
    triangles = triangles[(triangles >= 0).all(axis=1) & (a != b) & (b != c) & (a != c)]
    return Lists(triangles.ravel(), np.full(len(triangles), 3))


def _triangles(face: Table, polygons: Lists, positions: Array) -> tuple[Array, Array, Array]:
    """Vertex indices (F, 3), the polygon of each triangle, and the places (F, 3) in `polygons.items`."""
    items, lengths = polygons
    if (lengths == 3).all():
        owners, places = (np.arange(len(each), dtype=np.int32) for each in (lengths, items))
        return items.reshape(-1, 3), owners, places.reshape(-1, 3)
    # Faces of one or two corners are points and edges, which have nothing to show.
    kept = np.flatnonzero(lengths >= 3)
    if not len(kept):
        raise BadModel("it has no faces with 3 or more corners", face.element.line)
    places = runs((lengths.cumsum() - lengths)[kept], lengths[kept])
    corners, owners = triangulate(positions[items[places]], np.arange(len(places)), lengths[kept])
    return items[places[corners]], kept[owners], places[corners]


def _normals(vertex: Table, positions: Array, triangles: Array) -> Indexed | None:
    """Programs write zero or NaN for a normal that they don't know."""
    found = columns_of(vertex, NORMALS)
    if found is None:
        return None
    normals = found[1]
    squares = np.einsum("vi,vi->v", normals, normals)
    known = (squares > 0) & (squares < np.inf)
    if not (known.all() or known[triangles].any()):
        return None
    if not known.all():
        normals[~known] = vertex_normals(positions, triangles)[~known]
    return Indexed(normals, triangles)


def _face_colors(face: Table, owners: Array) -> Indexed | None:
    colors = row_colors(face, np.ones(face.element.count, bool))
    return None if colors is None else _distinct(colors, owners[:, None].repeat(3, axis=1))


def _corner_uvs(face: Table, polygons: Lists, places: Array) -> Indexed | None:
    lists = face.lists.get("texcoord")
    if lists is None or not len(lists.items):
        return None
    given = lists.lengths > 0
    wrong = given & (lists.lengths != 2 * polygons.lengths)
    if wrong.any():
        raise face.error(int(wrong.argmax()), "needs 2 texture coordinates for each corner")
    valid = abs(lists.items) <= LARGEST
    if not valid.all():
        raise face.error(
            row_of(lists.lengths, int(valid.argmin())), "has a NaN or infinite texture coordinate"
        )
    uvs = np.zeros((len(polygons.items), 2))
    uvs[given.repeat(polygons.lengths)] = lists.items.reshape(-1, 2)
    return _distinct(_from_top(uvs), places)


def _from_top(uvs: Array) -> Array:
    """PLY counts v from the bottom of the image."""
    return np.stack([uvs[:, 0], 1 - uvs[:, 1]], axis=1)


def _distinct(values: Array, corners: Array) -> Indexed:
    """Each value once, so that corners that agree can share a vertex."""
    rows = values.view(f"V{values[0].nbytes}").ravel()
    _, first, inverse = np.unique(rows, return_index=True, return_inverse=True)
    return Indexed(values[first], inverse[corners])


def _by_image(submesh: Submesh, image_indices: Array, images: list[ImportedMaterial]) -> list[Submesh]:
    """`image_indices` says which of `images` each triangle shows."""
    if len(images) < 2:
        return [replace(submesh, material=images[0] if images else ImportedMaterial())]
    known = (image_indices >= 0) & (image_indices < len(images))
    image_indices = np.where(known, image_indices, -1).astype(np.intp)
    submeshes = []
    for index in np.unique(image_indices):
        chosen = image_indices == index
        normals, uvs, colors = (
            Indexed(item.values, item.corners[chosen]) if item else None
            for item in (submesh.normals, submesh.uvs, submesh.colors)
        )
        positions = Indexed(submesh.positions.values, submesh.positions.corners[chosen])
        material = images[index] if index >= 0 else ImportedMaterial()
        submeshes.append(Submesh(positions, submesh.polygons[chosen], normals, uvs, colors, material))
    return submeshes
