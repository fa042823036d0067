"""What the search for coplanar faces knows of a scene.

A body is what changes layer as a whole: a leaf, a cached group, or one copy of `instances`. Its model is its geometry
in its own space, which is indexed only once another body reaches into its box.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from p3d_core._frame.batching import Part
from p3d_core._frame.coplanar.sweep import ranges
from p3d_core._geometry import affine
from p3d_core._geometry.affine import IDENTITY
from p3d_core._geometry.arrays import Array, Doubles, Flags, cross_rows, unit_rows
from p3d_core._geometry.mesh import Mesh, face_normals, make_mesh
from p3d_core._surface.material import Finish, material_maps

MAX_COPIES = 50_000
"""Of one mesh or group. More are left in their layer."""
MAX_FACETS = 20_000
"""Of one mesh or cached group. The largest count."""
ROUNDING = 3e-7
"""How far a float32 vertex may miss its plane, as a share of its mesh's largest coordinate."""

# Their ratios are irrational, so that unequal colours get unequal sums.
_COLOR_WEIGHTS = np.sqrt([2.0, 3.0, 5.0, 7.0])
_UNRANKED = np.zeros(0, np.intp)
_SIDE_BITS = 1 << np.arange(6, dtype=np.uint8)


class Facets(NamedTuple):
    """Flat polygons, each a run of triangles. All but `corners` have a row for each facet."""

    corners: Doubles
    """(T, 3, 3)."""
    starts: Array
    counts: Array
    errors: Doubles
    """How far each may miss its plane."""
    looks: Doubles
    """Equal for faces whose order cannot be seen. NaN equals none."""
    two_sided: Flags
    layers: Array


class Model:
    """The geometry that bodies share."""

    box: list[float]
    """The centre and the half size."""
    inward: list[bool]
    """For the three low sides of the box, then the high: whether a face in that side is seen from within.

    Without one, what only touches that side has no face in common with the model.
    """
    look: float = 0
    """That of all its facets, or NaN."""

    def _facets(self) -> Facets:
        raise NotImplementedError

    @cached_property
    def facets(self) -> Facets:
        with np.errstate(all="ignore"):
            return self._facets()

    @cached_property
    def error_weights(self) -> Doubles:
        """(4, 2): what each column of a matrix adds to the stretch of an error, and to the error itself."""
        reach = [abs(centre) + half for centre, half in zip(self.box[:3], self.box[3:], strict=True)]
        return np.array([*[(each / (max(reach) or 1), 0) for each in reach], (0, 1e-15)])

    @cached_property
    def frames(self) -> Doubles:
        """(3, 4, F): a corner and two edges of the first triangle of each facet, in homogeneous columns."""
        corners = self.facets.corners[self.facets.starts].transpose(1, 2, 0)
        frames = np.zeros((3, 4, corners.shape[2]))
        frames[:, :3], frames[0, 3] = corners, 1
        frames[1:, :3] -= corners[0]
        return frames


class Bodies(NamedTuple):
    """Copies of one model."""

    model: Model
    matrices: Doubles
    ranks: Array
    """Their places in the list. The triangles of a loose polygon share one."""
    looks: Doubles
    two_sided: bool
    error: float = 0
    """How far the matrices themselves may be off."""
    bounds: tuple[Doubles, Doubles] | None = None
    """The (3, N) lowest and highest coordinates, where the model's box would be too loose."""


class _MeshModel(Model):
    def __init__(self, mesh: Mesh) -> None:
        # It holds the arrays but not the mesh, which would then never leave `_models`.
        self._positions, self._faces = mesh.positions, mesh.faces
        self._normals, self._polygons = mesh.normals, mesh.polygons
        self.box, self._error = mesh._box, ROUNDING * float(np.abs(mesh.bounds).max())
        self.look = 0 if mesh.colors is None else math.nan
        columns, (low, high) = (
            np.ascontiguousarray(mesh.positions.T),
            mesh.bounds.astype(np.float32)[..., None],
        )
        at = _SIDE_BITS @ np.vstack([columns <= low + self._error, columns >= high - self._error])
        a, b, c = at.take(mesh.faces.T)
        sides = a & b & c
        flush = np.flatnonzero(sides)
        normals = face_normals(mesh.positions, mesh.faces[flush])
        facing = np.hstack([normals > 0, normals < 0]) & (sides[flush, None] & _SIDE_BITS > 0)
        self.inward = facing.any(axis=0).tolist()

    def _facets(self) -> Facets:
        corners = self._positions.take(self._faces, axis=0).astype(np.float64)
        normals = cross_rows(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        areas = np.sqrt(np.einsum("ti,ti->t", normals, normals))
        normals /= areas[:, None]
        heights = np.einsum("tki,ti->kt", corners[1:] - corners[:-1, :1], normals[:-1])
        joined = (np.abs(heights) <= self._error).all(axis=0) & (areas[1:] > 0)
        joined &= np.einsum("ti,ti->t", normals[1:], normals[:-1]) > 0
        if self._polygons is not None:
            joined &= self._polygons[1:] == self._polygons[:-1]
        else:
            joined[1::2] = False  # A long run could bend by a rounding error at each step.
        starts = np.flatnonzero(np.append(True, ~joined))
        counts, sizes = np.diff(starts, append=len(corners)), np.add.reduceat(areas, starts)
        kept = sizes > 0
        if self._normals is not None:
            # Small facets that are lit as a curve stand for no plane. One is enough to find a twin of the mesh.
            lean = np.einsum("tki,ti->kt", self._normals.take(self._faces[starts], axis=0), normals[starts])
            curved = kept & (np.abs(lean) < 0.9999).all(axis=0) & (sizes < sizes.sum() / 16)
            curved[np.argmax(sizes * curved)] = False
            kept &= ~curved
        rows = _largest(np.flatnonzero(kept), sizes)
        counts, fill = counts[rows], np.zeros(len(rows))
        return Facets(
            corners[ranges(starts[rows], counts)],
            counts.cumsum() - counts,
            counts,
            fill + self._error,
            fill + self.look,
            fill > 0,
            fill.astype(np.intp),
        )


class GroupModel(Model):
    """Parts whose layers among themselves are settled."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._members = [(each, part.layer) for part in parts if (each := instance_bodies(part)) is not None]
        self.look, self.box, self.inward = math.nan, [math.nan] * 6, [False] * 6
        if not self._members:
            return
        members = [bodies for bodies, _ in self._members]
        self.look = common_look(members)
        with np.errstate(all="ignore"):
            low, high, inward, errors = boxes_of(members)
            good = errors < np.inf
            least, most = (
                low.min(axis=1, where=good, initial=np.inf),
                high.max(axis=1, where=good, initial=-np.inf),
            )
            self.box = [*(least / 2 + most / 2).tolist(), *(most / 2 - least / 2).tolist()]
            flush = np.vstack([low - least[:, None], most[:, None] - high]) <= 2 * errors.max(
                where=good, initial=0
            )
        self.inward = (flush & inward).any(axis=1).tolist()

    def _facets(self) -> Facets:
        facets = [
            placed(bodies, *np.divmod(np.arange(len(bodies.looks) * count), count), layer)
            for bodies, layer in self._members
            if (count := len(bodies.model.facets.starts)) * len(bodies.looks) in range(1, 6 * MAX_COPIES + 1)
        ]
        whole = joined(facets) if facets else placed(self._members[0][0], *np.zeros((2, 0), np.intp))
        a, b, c = whole.corners[whole.starts].transpose(1, 0, 2)
        sizes = np.square(cross_rows(b - a, c - a)).sum(axis=1)
        rows = np.flatnonzero((sizes > 0) & (sizes < np.inf))
        return Facets._make([whole.corners, *[column[rows] for column in whole[1:]]])


_models: WeakKeyDictionary[Mesh, Model] = WeakKeyDictionary()
_TRIANGLE = _MeshModel(make_mesh(np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)]), np.array([(0, 1, 2)])))


def looks_of(colors: Array, finish: Finish, textured: bool = False) -> Doubles:
    if textured or material_maps(finish.material):
        return np.full(len(colors), np.nan)
    looks: Doubles = colors @ _COLOR_WEIGHTS + (hash((finish.material, id(finish.material.shader))) % 65_521)
    return looks


def common_look(scene: Sequence[Bodies]) -> float:
    """The look of every face, or NaN if they differ."""
    look = _tinted(scene[0].model.look, float(scene[0].looks[0]))
    alike = all(_tinted(each.model.look, each.looks[0]) == look for each in scene)
    return look if alike and all((each.looks == each.looks[0]).all() for each in scene) else math.nan


def instance_bodies(part: Part, ranks: Array = _UNRANKED, two_sided: bool = False) -> Bodies | None:
    """None for what has no faces of its own, or too many copies."""
    matrices, mesh = part.instances.matrices, part.mesh
    if part.view_dependent or not len(mesh.faces) or not 0 < len(matrices) <= MAX_COPIES:
        return None
    if part.transform is not IDENTITY:
        matrices = affine.compose_arrays(affine.stack([part.transform]), matrices)
    model = _models.get(mesh) or _models.setdefault(mesh, _MeshModel(mesh))
    looks = looks_of(part.instances.colors, part.finish, part.texture is not None)
    return Bodies(model, matrices, ranks, looks, two_sided or part.finish.material.two_sided)


def polygon_bodies(part: Part, ranks: Array, two_sided: bool) -> Bodies | None:
    """Each triangle of merged polygons, as a copy of one triangle. `ranks` has one for each triangle."""
    mesh = part.mesh
    if not len(mesh.faces):
        return None
    a, b, c = mesh.positions.T.astype(np.float64).take(mesh.faces.T, axis=1).transpose(1, 0, 2)
    shift, matrices = np.array(part.transform[3::4])[:, None], np.empty((3, 4, len(ranks)))
    matrices[:, 0], matrices[:, 1], matrices[:, 3] = b - a, c - a, a + shift
    matrices[:, 2] = unit_rows(cross_rows(matrices[:, 0].T, matrices[:, 1].T)).T
    colors = np.ones((len(ranks), 4)) if mesh.colors is None else mesh.colors.take(mesh.faces[:, 0], axis=0)
    return Bodies(
        _TRIANGLE,
        matrices.transpose(2, 0, 1),
        ranks,
        looks_of(colors, part.finish, part.texture is not None),
        two_sided or part.finish.material.two_sided,
        ROUNDING * float(np.abs(mesh.bounds).max()),
        (np.minimum(np.minimum(a, b), c) + shift, np.maximum(np.maximum(a, b), c) + shift),
    )


def boxes_of(scene: Sequence[Bodies]) -> tuple[Doubles, Doubles, Flags, Doubles]:
    """Of all bodies: the (3, N) lowest and highest coordinates, (6, N) `Model.inward`, and how far they may be off."""
    counts = [len(each.matrices) for each in scene]
    m = np.concatenate(
        [each.matrices.transpose(1, 2, 0) for each in scene], axis=2, out=np.empty((3, 4, sum(counts)))
    )
    rows = [
        [*each.model.box, each.error, *([1] * 6 if each.two_sided else each.model.inward)] for each in scene
    ]
    table = np.array(rows).T
    table = np.broadcast_to(table, (13, counts[0])) if len(scene) == 1 else table.repeat(counts, axis=1)
    linear, stretch = m[:, :3], np.abs(m[:, :3])
    offset, reach = np.einsum("ijn,jn->in", linear, table[:3]), np.einsum("ijn,jn->in", stretch, table[3:6])
    centre = m[:, 3] + offset
    errors = (ROUNDING * (np.abs(offset) + reach) + 1e-15 * np.abs(centre)).max(axis=0) + table[6]
    low, high, start = centre - reach, centre + reach, 0
    inward = np.zeros((6, len(errors)), bool)
    if any(1 in row[7:] for row in rows):
        # Each side in the world is that of the model's axis which points most nearly across it.
        weights = np.sign(linear) * (stretch > 1e-6 * stretch.max(axis=0))
        lows, highs = table[7:10] > 0, table[10:] > 0
        along, against = weights > 0, weights < 0
        inward[:3] = (along & lows | against & highs).any(axis=1)
        inward[3:] = (along & highs | against & lows).any(axis=1)
    for each, count in zip(scene, counts, strict=True):
        if each.bounds is not None:
            low[:, start : start + count], high[:, start : start + count] = each.bounds
        start += count
    # A solid that is scaled flat has a face each way.
    flat = (high - low <= errors) & ~(inward[:3] | inward[3:])
    return low, high, inward | np.vstack([flat, flat]), errors


def placed(bodies: Bodies, copies: Array, rows: Array, layer: int = 0) -> Facets:
    """These facets of the model, each where its copy stands."""
    facets, matrices = bodies.model.facets, bodies.matrices[copies]
    counts = facets.counts[rows]
    each = matrices.repeat(counts, axis=0)
    corners = facets.corners[ranges(facets.starts[rows], counts)] @ each[..., :3].transpose(0, 2, 1)
    corners += each[:, None, :, 3]
    inside_out = affine.mirrored(matrices).repeat(counts)
    corners[inside_out] = corners[inside_out, ::-1]
    return Facets(
        corners,
        counts.cumsum() - counts,
        counts,
        errors_of(bodies, matrices, facets.errors[rows]),
        _tinted(facets.looks[rows], bodies.looks[copies]),
        facets.two_sided[rows] | bodies.two_sided,
        facets.layers[rows] + layer,
    )


def joined(tables: Sequence[Facets]) -> Facets:
    whole = Facets(*map(np.concatenate, zip(*tables, strict=True)))
    return whole._replace(starts=whole.counts.cumsum() - whole.counts)


def errors_of(bodies: Bodies, matrices: Doubles, errors: Doubles) -> Doubles:
    """The errors of facets after these (..., 3, 4) matrices."""
    stretch, moved = np.moveaxis(np.abs(matrices).sum(axis=-2) @ bodies.model.error_weights, -1, 0)
    result: Doubles = errors * stretch + moved + bodies.error
    return result


def _tinted(look: Any, outer: Any) -> Any:
    return math.pi * look + outer


def _largest(rows: Array, sizes: Array) -> Array:
    return (
        rows
        if len(rows) <= MAX_FACETS
        else np.sort(rows[np.argsort(-sizes[rows], kind="stable")[:MAX_FACETS]])
    )
