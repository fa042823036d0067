"""The faces that a view shows, as planar polygons in the camera's space."""

from typing import NamedTuple

import numpy as np

from p3d_core._errors import MAX_FLAT_TRIANGLES, LimitExceeded
from p3d_core._frame.batch import Batch
from p3d_core._frame.frame import FrameView
from p3d_core._frame.painter_sort.loops import Loops, join
from p3d_core._frame.painter_sort.projection import Projection
from p3d_core._geometry import affine
from p3d_core._geometry.arrays import Array, unit_rows
from p3d_core._geometry.mesh import Mesh, polygon_loops, polygon_starts

UV, TINT = slice(3, 5), slice(5, 9)
# How far float32 may have moved a vertex, as a share of its coordinates.
_ROUNDING = 4e-7
_LEAST_PIXELS = 1e-6


class Faces(NamedTuple):
    """What the `origins` of loops point to: a row for each face, before any clipping."""

    batches: list[Batch]
    batch: Array
    planes: Array
    """(a, b, c, d), with a unit normal towards the eye."""
    areas: Array
    tolerances: Array
    """How far from its plane a point may be, and still lie in it."""
    centres: Array
    precedence: Array
    """Of faces in one plane, that with the higher number shows."""


def faces_of(view: FrameView, projection: Projection) -> tuple[Loops, Faces]:
    """Those that face the camera, or are drawn from behind."""
    # Translucent faces come as many runs of one mesh, in an order that is not needed here.
    batches = list(
        {
            (b.mesh, b.instances, b.transform.tobytes(), b.texture, b.material, b.depth_layer): b
            for b in view.batches
            if b.marks is None
        }.values()
    )
    count = sum([len(batch.mesh.faces) * len(batch.instances.colors) for batch in batches])
    if count > MAX_FLAT_TRIANGLES:
        raise LimitExceeded(
            f"the view has {count:,} triangles; the limit for a vector picture is {MAX_FLAT_TRIANGLES:,}"
        )
    own = {mesh: _loops_of(mesh) for mesh in {batch.mesh for batch in batches}}
    parts = [Loops(np.empty((0, 9)), np.empty(0, int), np.empty(0, int))]
    signs, reaches = [np.empty(0)], [np.empty((0, 3, 3))]
    for number, batch in enumerate(batches):
        loops, matrices = own[batch.mesh], affine.compose_arrays(view.view_matrix[:3], batch.matrices())
        corners = np.tile(loops.corners, (len(matrices), 1, 1))
        corners[..., :3] = affine.transform_points(matrices, loops.corners[:, :3])
        corners[..., TINT] *= batch.instances.colors[:, None]
        counts = np.tile(loops.counts, len(matrices))
        parts.append(Loops(corners.reshape(-1, 9), counts, np.full(len(counts), number)))
        signs.append(np.where(affine.mirrored(matrices), -1, 1).repeat(len(loops)))
        reaches.append((matrices[..., :3] * np.abs(batch.mesh.bounds).max(axis=0)).repeat(len(loops), axis=0))
    loops = join(parts)

    normals, centres = loops.normals() * np.concatenate(signs)[:, None], loops.mean(loops.corners[:, :3])
    units = unit_rows(normals)
    areas = np.einsum("ni,ni->n", normals, units)
    planes = np.column_stack([units, -np.einsum("ni,ni->n", units, centres)])
    side = np.sign(affine.multiply_rows(planes, projection.eye[:, None]))
    backs = np.array([b.material.two_sided or not view.rendering.backface_culling for b in batches], bool)
    shown = (side[:, 0] > 0) | ((side[:, 0] < 0) & backs[loops.origins])
    # Within a layer, the smaller face is taken for a decal on the larger; of two alike, the first shows.
    layers, precedence = np.array([b.depth_layer for b in batches], int), np.empty(len(loops), int)
    precedence[np.lexsort((areas.astype(np.float32), -layers[loops.origins]))] = -np.arange(len(loops))
    tolerances = _tolerances(np.concatenate(reaches), planes) + 1e-13 * np.abs(view.view_matrix[:3, 3]).max()
    faces = Faces(batches, loops.origins, planes * side, areas, tolerances, centres, precedence)
    return Loops(loops.corners, loops.counts, np.arange(len(loops))).take(shown & np.isfinite(areas)), faces


def _tolerances(reaches: Array, planes: Array) -> Array:
    """`reaches` has, for each face, the three axes of its mesh, each as long as the mesh's largest coordinate on it."""
    any_way = np.abs(reaches).sum(axis=2).max(axis=1)
    # A floor that is far wider than the eye is high is rounded along its plane, which does not move the plane.
    across = np.abs(np.einsum("ni,nij->nj", planes[:, :3], reaches)).sum(axis=1)
    result: Array = _ROUNDING * np.fmin(any_way, across + 2 * np.abs(planes[:, 3]))
    return result


def clipped(loops: Loops, projection: Projection, margin: float) -> tuple[Loops, Loops]:
    """The loops that needed no clipping, and what is left of the others. What is out of sight is dropped."""

    def heights(part: Loops, planes: Array) -> Array:
        result: Array = affine.multiply_rows(part.corners[:, :3], planes[:, :3].T) + planes[:, 3]
        return result

    loops = loops.take(loops.total(heights(loops, projection.frustum(0)), np.maximum).min(axis=1) >= 0)
    planes = projection.frustum(margin)
    inside = loops.total(heights(loops, planes), np.minimum).min(axis=1) >= 0
    rest = loops.take(~inside)
    for plane in planes:
        rest = rest.above(heights(rest, plane[None])[:, 0])
    return with_area(loops.take(inside), projection), with_area(rest, projection)


def with_area(loops: Loops, projection: Projection) -> Loops:
    """Without those that are seen edge on."""
    on_screen = Loops(projection.seen(loops.corners), loops.counts, loops.origins)
    return loops.take(np.abs(on_screen.normals()[:, 2]) > _LEAST_PIXELS)


def _loops_of(mesh: Mesh) -> Loops:
    """A polygon that is bent, or whose colours or texture are, comes as its triangles."""
    vertices = np.ones((len(mesh.positions), 9))
    vertices[:, :3], vertices[:, UV] = mesh.positions, 0 if mesh.uvs is None else mesh.uvs
    if mesh.colors is not None:
        vertices[:, TINT] = mesh.colors
    if len(polygon_starts(mesh)) == len(mesh.faces):
        return Loops(vertices[mesh.faces.ravel()], np.full(len(mesh.faces), 3), np.arange(len(mesh.faces)))
    rings = polygon_loops(mesh)
    counts = np.array([len(ring) for ring in rings], int)
    loops = Loops(vertices[[k for ring in rings for k in ring]], counts, np.arange(len(rings)))
    even = _is_even(loops, 2 * _ROUNDING * np.abs(mesh.bounds).max())
    return loops if even.all() else join([loops.take(even), loops.take(~even).triangles()])


def _is_even(loops: Loops, tolerance: float) -> Array:
    """Which polygons are planar, with texture coordinates and colours that change evenly."""
    normals = unit_rows(loops.normals())
    centred = loops.corners - loops.mean(loops.corners)[loops.owners]
    points, values = centred[:, :3], centred[:, 3:]
    good = np.abs(np.einsum("ni,ni->n", points, normals[loops.owners])) <= tolerance
    if values.any():
        # Least squares, with the direction out of the plane pinned.
        spread = loops.total(points[:, :, None] * points[:, None])
        size = np.trace(spread, axis1=1, axis2=2)[:, None, None] + 1e-200
        spread += size * (normals[:, :, None] * normals[:, None] + 1e-12 * np.eye(3))
        slopes = np.linalg.solve(spread, loops.total(points[:, :, None] * values[:, None]))
        errors = np.abs(np.einsum("ni,nij->nj", points, slopes[loops.owners]) - values)
        good &= (errors < (1e-4, 1e-4, 0.002, 0.002, 0.002, 0.002)).all(axis=1)
    result: Array = loops.total(good, np.logical_and) | (loops.counts == 3)
    return result
