"""Bodies: the copies of a model that stand in a scene.

A body is what changes layer as a whole: a leaf, a cached group, or one copy of `instances`. Its rank is its place in
the list of shapes. A look is a number that stands for a colour and a material: faces with equal looks need no order,
since nobody could see it. NaN is the look that equals no other.
"""

import copy
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from p3d_core._frame.batching import Part
from p3d_core._frame.coplanar.facets import ROUNDING, Facets, rounding_of
from p3d_core._frame.coplanar.models import MeshModel, Model, model_of
from p3d_core._frame.coplanar.sweep import overlapping, ranges
from p3d_core._geometry import affine
from p3d_core._geometry.affine import IDENTITY
from p3d_core._geometry.arrays import Array, Doubles, Flags, cross_rows, unit_rows
from p3d_core._geometry.cached import cached_property
from p3d_core._geometry.mesh import Mesh, make_mesh
from p3d_core._surface.material import Finish, material_maps

_ADDED = -1.0
"""The look of light that is added, which needs no order among itself whatever its colour."""
# Their ratios are irrational, so that unequal colours get unequal sums.
_COLOR_WEIGHTS = np.sqrt([2.0, 3.0, 5.0, 7.0])
_MOST_TRIED_ROUGHLY = 64
_MOST_CORNERS_PADDED = 8
_TRIANGLE = MeshModel(make_mesh(np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)]), np.array([(0, 1, 2)])))


@dataclass(eq=False)
class Bodies:
    """Copies of one model."""

    model: Model
    given: Any
    """Their (N, 3, 4) matrices, or what a subclass makes those from."""
    ranks: Sequence[int] | Array
    """Their places in the list of shapes, in ascending order."""
    box: list[float]
    """The centre and the half size of a box around them all."""
    colors: Array
    finish: Finish
    two_sided: bool
    textured: bool = False
    error: float = 0
    """How far the matrices themselves may be off."""

    @cached_property
    def token(self) -> object:
        """Stands for them in a cache key, without keeping them alive."""
        return object()

    @cached_property
    def matrices(self) -> Doubles:
        matrices: Doubles = self.given
        return matrices

    @cached_property
    def looks(self) -> Doubles:
        material = self.finish.material
        if self.textured or material_maps(material):
            return np.full(len(self.colors), np.nan)
        looks: Doubles = self.colors @ _COLOR_WEIGHTS + hash((material, id(material.shader))) % 65_521
        return looks

    @cached_property
    def look(self) -> float:
        """The look that all their faces share, or NaN if they differ."""
        if self.finish.material.additive:
            return _ADDED
        alike = not math.isnan(self.model.look) and not np.count_nonzero(self.looks != self.looks[0])
        return math.pi * self.model.look + float(self.looks[0]) if alike else math.nan

    def key(self, copies: Array | slice) -> object:
        """Equal for copies whose faces lie and look the same."""
        own = self.matrices[copies].tobytes(), self.looks[copies].tobytes()
        return self.model.token, own, self.two_sided, self.error

    @cached_property
    def stamp(self) -> object:
        """Equal for sets whose faces lie and look the same, whatever their ranks."""
        return self.key(slice(None))

    @cached_property
    def rank_array(self) -> Array:
        return np.asarray(self.ranks)

    @cached_property
    def row(self) -> bytes:
        """The model's box, `error` and `Model.inward`, as doubles."""
        return struct.pack("13d", *self.model.box, self.error, *self.model.inward(self.two_sided))

    def ranked(self, ranks: Sequence[int]) -> "Bodies":
        """The same bodies at other places in the list."""
        moved = copy.copy(self)
        moved.ranks = ranks
        for name in ("token", "rank_array"):
            vars(moved).pop(name, None)
        return moved

    def are_plainly_apart(self) -> bool:
        """True if a quick test shows that no two touch. It serves the small sets that a game moves in every frame."""
        if len(self.ranks) > _MOST_TRIED_ROUGHLY:
            return False
        x, y, z, u, v, w = self.model.box
        rows = self.matrices.reshape(-1, 4)
        centres = rows.dot((x, y, z, 1.0)).reshape(-1, 3).T
        reach = np.abs(rows).dot((u, v, w, 0.0)).reshape(-1, 3).T
        reach += 1e-3 * reach.max()
        before = np.less_equal((centres - reach)[:, :, None], (centres + reach)[:, None], order="C").all(
            axis=0
        )
        return bool(np.count_nonzero(before & np.transpose(before)) == len(self.ranks))

    def tighten(self, low: Doubles, high: Doubles) -> None:
        """Shrink their (3, N) boxes in place, if a subclass knows tighter ones than the model's box gives."""

    def errors(self, matrices: Doubles, errors: Doubles) -> Doubles:
        """The errors of the model's facets after (..., 3, 4) of the matrices."""
        terms = np.abs(matrices).sum(axis=-2) @ self.model.error_weights
        result: Doubles = errors * terms[..., 0] + terms[..., 1] + self.error
        return result

    def placed(self, copies: Array, rows: Array, layer: int = 0) -> Facets:
        """These facets of the model, each where its copy stands."""
        facets, matrices = self.model.facets, self.matrices[copies]
        counts = facets.counts[rows]
        each = matrices.repeat(counts, axis=0)
        corners = facets.corners[ranges(self.model.starts[rows], counts)] @ each[..., :3].transpose(0, 2, 1)
        corners += each[:, None, :, 3]
        inside_out = affine.mirrored(matrices).repeat(counts)
        corners[inside_out] = corners[inside_out, ::-1]
        return Facets(
            corners,
            counts,
            self.errors(matrices, facets.errors[rows]),
            math.pi * facets.looks[rows] + self.looks[copies],
            facets.two_sided[rows] | self.two_sided,
            facets.layers[rows] + layer,
        )


class _Triangles(Bodies):
    """Merged polygons, as copies of one triangle. Those of a polygon share its rank. `given` is their part."""

    @cached_property
    def _corners(self) -> Doubles:
        """(corner, axis, N)."""
        mesh: Mesh = self.given.mesh
        corners: Doubles = mesh.positions.T.astype(np.float64).take(mesh.faces.T, axis=1).transpose(1, 0, 2)
        corners += np.array(self.given.transform[3::4])[:, None]
        return corners

    @cached_property
    def matrices(self) -> Doubles:
        (a, b, c), columns = self._corners, np.empty((3, 4, len(self.ranks)))
        columns[:, 0], columns[:, 1], columns[:, 3] = b - a, c - a, a
        columns[:, 2] = unit_rows(cross_rows(columns[:, 0].T, columns[:, 1].T)).T
        return columns.transpose(2, 0, 1)

    def are_plainly_apart(self) -> bool:
        """Tests the boxes of whole polygons, since the triangles of one always touch."""
        mesh: Mesh = self.given.mesh
        if mesh._skipped:
            return False
        firsts = np.flatnonzero(np.diff(self.ranks, prepend=-1))
        # The vertices of each polygon are consecutive.
        starts = np.minimum.reduceat(mesh.faces.ravel(), 3 * firsts).astype(np.intp)
        low, high = _extents(mesh.positions, starts).astype(np.float64, order="C")
        margins = np.where(high - low <= 4 * self.error, 4 * self.error, -1e-3 * self.error)
        return not len(overlapping(low - margins, high + margins)[0])

    def tighten(self, low: Doubles, high: Doubles) -> None:
        low[:], high[:] = self._corners.min(axis=0), self._corners.max(axis=0)


def _extents(points: Array, starts: Array) -> Array:
    """(2, 3, N): the lowest and highest coordinates of each run of points."""
    lasts = np.append(starts[1:], len(points)) - 1
    longest = (lasts - starts).max() + 1
    if longest > _MOST_CORNERS_PADDED:
        return np.array([each.reduceat(points, starts).T for each in (np.minimum, np.maximum)])
    # `reduceat` is slow for short runs, so these are made equally long by repeating their last points.
    runs = points.T.take(np.minimum(starts + np.arange(longest)[:, None], lasts), axis=1)
    return np.array([runs.min(axis=1), runs.max(axis=1)])


def common_look(scene: Sequence[Bodies]) -> float:
    """The look of every face, or NaN if they differ."""
    return scene[0].look if all(each.look == scene[0].look for each in scene) else math.nan


def instance_bodies(part: Part, ranks: Sequence[int] | Array, two_sided: bool) -> Bodies | None:
    """None for what has no faces of its own."""
    mesh, matrices = part.mesh, part.instances.matrices
    if part.view_dependent or not len(mesh.faces) or not len(matrices):
        return None
    box = part.instances._box_of(mesh)
    if part.transform is not IDENTITY:
        outer = affine.stack([part.transform])
        matrices, box = affine.compose_arrays(outer, matrices), affine.box_of_copies(outer, box)
    model = model_of(mesh)
    two_sided = two_sided or part.finish.material.two_sided
    return Bodies(
        model, matrices, ranks, box, part.instances.colors, part.finish, two_sided, part.texture is not None
    )


def polygon_bodies(part: Part, ranks: Array, two_sided: bool) -> Bodies | None:
    """`ranks` has one for each triangle."""
    mesh, two_sided = part.mesh, two_sided or part.finish.material.two_sided
    if not len(mesh.faces):
        return None
    box = affine.box_of_copies(affine.stack([part.transform]), mesh._box)
    colors = np.ones((len(ranks), 4)) if mesh.colors is None else mesh.colors.take(mesh.faces[:, 0], axis=0)
    return _Triangles(
        _TRIANGLE,
        part,
        ranks,
        box,
        colors,
        part.finish,
        two_sided,
        part.texture is not None,
        rounding_of(mesh),
    )


def boxes_of(scene: Sequence[Bodies]) -> tuple[Doubles, Doubles, Flags, Doubles]:
    """Of all bodies: the (3, N) lowest and highest coordinates, (6, N) `Model.inward`, and how far they may be off."""
    counts = [len(each.ranks) for each in scene]
    matrices = scene[0].matrices if len(scene) == 1 else np.concatenate([each.matrices for each in scene])
    m = np.ascontiguousarray(matrices.transpose(1, 2, 0))
    table = np.frombuffer(b"".join([each.row for each in scene])).reshape(-1, 13).T
    linear, stretch = m[:, :3], np.abs(m[:, :3])
    if len(scene) == 1:
        # Most solids are centred on their origin.
        offset = table[:3, 0] @ linear if any(scene[0].model.box[:3]) else 0
        reach = table[3:6, 0] @ stretch
    else:
        table = table.repeat(counts, axis=1)
        offset, reach = (
            np.einsum("ijn,jn->in", linear, table[:3]),
            np.einsum("ijn,jn->in", stretch, table[3:6]),
        )
    centre = m[:, 3] + offset
    errors = (ROUNDING * (np.abs(offset) + reach) + 1e-15 * np.abs(centre)).max(axis=0) + table[6]
    low, high, start = centre - reach, centre + reach, 0
    for each, count in zip(scene, counts, strict=True):
        if type(each) is not Bodies:
            each.tighten(low[:, start : start + count], high[:, start : start + count])
        start += count
    inward = np.zeros((2, 3, len(errors)), bool)
    if table[7:].any():
        # Each side of the world box takes the flags of those sides of the model's box that are turned towards it.
        least = 1e-6 * stretch.max(axis=0)
        along, against, lows, highs = linear > least, linear < -least, table[7:10] > 0, table[10:] > 0
        inward[:] = (along & lows | against & highs).any(axis=1), (along & highs | against & lows).any(axis=1)
    # A solid that is scaled flat has a face each way.
    inward |= (high - low <= errors) & ~(inward[0] | inward[1])
    return low, high, inward.reshape(6, -1), errors
