"""What the search for coplanar faces knows of a scene.

A body is what changes layer as a whole: a leaf, a cached group, or one copy of `instances`. Its model is its geometry
in its own space. Most frames need only boxes, so everything else is worked out when it is first asked for.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from p3d_core._frame.batching import Part
from p3d_core._frame.coplanar.facets import ROUNDING, Facets, facets_of, joined, rounding_of
from p3d_core._frame.coplanar.sweep import overlapping, ranges
from p3d_core._geometry import affine
from p3d_core._geometry.affine import IDENTITY
from p3d_core._geometry.arrays import Array, Doubles, Flags, cross_rows, unit_rows
from p3d_core._geometry.mesh import Mesh, face_normals, make_mesh
from p3d_core._surface.material import Finish, material_maps

Answer = TypeVar("Answer")

_ADDED = -1.0
"""The look of light that is added, which needs no order among itself whatever its colour."""
MAX_PLACED_FACETS = 300_000
"""Of all copies of one mesh in a cached group. Past this they are not searched."""

# Their ratios are irrational, so that unequal colours get unequal sums.
_COLOR_WEIGHTS = np.sqrt([2.0, 3.0, 5.0, 7.0])
_MOST_TRIED_ROUGHLY = 64
_SIDE_BITS = 1 << np.arange(6, dtype=np.uint8)


class Model:
    """The geometry that bodies share."""

    box: list[float]
    """The centre and the half size."""
    triangles: int
    top: int = 0
    """Its highest layer."""

    def __init__(self) -> None:
        self.token = object()
        """Names it in a key without keeping it alive."""
        self._latest: dict[str, tuple[object, Any]] = {}
        """For each kind of search that began with this model, the last question and its answer."""

    def inward(self, two_sided: bool) -> list[bool]:
        """For the three low sides of the box, then the high: whether a face in that side is seen from within.

        Without one, what only touches that side has no face in common with the model.
        """
        raise NotImplementedError

    def remembered(self, search: str, question: object, answer: Callable[[], Answer]) -> Answer:
        """Views rebuild much that did not change, and it need not be searched again."""
        latest = self._latest.get(search)
        if latest is None or latest[0] != question:
            latest = self._latest[search] = question, answer()
        result: Answer = latest[1]
        return result

    @cached_property
    def look(self) -> float:
        """That of all its facets, or NaN."""
        raise NotImplementedError

    @cached_property
    def facets(self) -> Facets:
        raise NotImplementedError

    @cached_property
    def starts(self) -> Array:
        """The first triangle of each facet."""
        starts: Array = self.facets.counts.cumsum() - self.facets.counts
        return starts

    @cached_property
    def frames(self) -> Doubles:
        """(3, 4, F): a corner and two edges of the first triangle of each facet, in homogeneous columns."""
        corners = self.facets.corners[self.starts].transpose(1, 2, 0)
        frames = np.zeros((3, 4, corners.shape[2]))
        frames[:, :3], frames[0, 3] = corners, 1
        frames[1:, :3] -= corners[0]
        return frames

    @cached_property
    def error_weights(self) -> Doubles:
        """(4, 2): what each column of a matrix adds to the stretch of an error, and to the error itself."""
        reach = [abs(centre) + half for centre, half in zip(self.box[:3], self.box[3:], strict=True)]
        return np.array([*[(each / (max(reach) or 1), 0) for each in reach], (0, 1e-15)])


@dataclass(eq=False)
class Bodies:
    """Copies of one model."""

    model: Model
    given: Any
    """What `matrices` come from. Here it is they."""
    ranks: Sequence[int] | Array
    """Their places in the list, never falling."""
    box: list[float]
    """Around them all."""
    colors: Array
    finish: Finish
    two_sided: bool
    textured: bool = False
    error: float = 0
    """How far the matrices themselves may be off."""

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
        """That of all their faces, or NaN."""
        if self.finish.material.additive:
            return _ADDED
        alike = not math.isnan(self.model.look) and (self.looks == self.looks[0]).all()
        return math.pi * self.model.look + float(self.looks[0]) if alike else math.nan

    def key(self, copies: Array | slice) -> object:
        """Equal for copies whose faces lie and look the same."""
        own = self.matrices[copies].tobytes(), self.looks[copies].tobytes()
        return self.model.token, own, self.two_sided, self.error

    def are_plainly_apart(self) -> bool:
        """A rough test in a few calls, for the small sets that a game moves in every frame."""
        if len(self.ranks) > _MOST_TRIED_ROUGHLY:
            return False
        x, y, z, u, v, w = self.model.box
        centres, reach = (self.matrices @ (x, y, z, 1)).T, (np.abs(self.matrices) @ (u, v, w, 0)).T
        reach += 1e-3 * reach.max()
        before = ((centres - reach)[:, :, None] <= (centres + reach)[:, None]).all(axis=0)
        return bool(np.count_nonzero(before & np.transpose(before)) == len(self.ranks))

    def tighten(self, low: Doubles, high: Doubles) -> None:
        """Make their (3, N) boxes smaller than the model's box gives, if that is known."""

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
        """By the boxes of whole polygons."""
        mesh: Mesh = self.given.mesh
        if mesh._skipped:
            return False
        firsts = np.flatnonzero(np.diff(self.ranks, prepend=-1))
        # The corners of a polygon lie in a row.
        starts = np.minimum.reduceat(mesh.faces.ravel(), 3 * firsts).astype(np.intp)
        low, high = (
            each.reduceat(mesh.positions, starts).T.astype(np.float64, order="C")
            for each in (np.minimum, np.maximum)
        )
        margins = np.where(high - low <= 4 * self.error, 4 * self.error, -1e-3 * self.error)
        return not len(overlapping(low - margins, high + margins)[0])

    def tighten(self, low: Doubles, high: Doubles) -> None:
        low[:], high[:] = self._corners.min(axis=0), self._corners.max(axis=0)


class MeshModel(Model):
    def __init__(self, mesh: Mesh) -> None:
        super().__init__()
        # A twin, since a mesh that its own model held would never leave `_models`.
        self._mesh, self.box, self.triangles = replace(mesh), mesh._box, len(mesh.faces)
        vars(self._mesh)["_box"] = self.box

    @cached_property
    def look(self) -> float:
        return 0 if self._mesh.colors is None else math.nan

    def inward(self, two_sided: bool) -> list[bool]:
        return self._sides[two_sided]

    @cached_property
    def _sides(self) -> tuple[list[bool], list[bool]]:
        mesh, (centre, half) = self._mesh, np.reshape(self.box, (2, 3, 1))
        columns, reach = np.ascontiguousarray(mesh.positions.T) - centre, half - rounding_of(mesh)
        at = (np.vstack([columns <= -reach, columns >= reach]) * _SIDE_BITS[:, None]).sum(
            axis=0, dtype=np.uint8
        )
        a, b, c = at.take(mesh.faces.T)
        sides = a & b & c
        flush = np.flatnonzero(sides)
        normals = face_normals(mesh.positions, mesh.faces[flush])
        within = sides[flush, None] & _SIDE_BITS > 0
        return (np.hstack([normals > 0, normals < 0]) & within).any(axis=0).tolist(), within.any(
            axis=0
        ).tolist()

    @cached_property
    def facets(self) -> Facets:
        return facets_of(self._mesh, self.look)


class GroupModel(Model):
    """Parts whose layers among themselves are settled."""

    def __init__(self, parts: Sequence[Part], two_sided: bool) -> None:
        super().__init__()
        found = [
            (instance_bodies(part, range(len(part.instances.colors)), two_sided), part.layer)
            for part in parts
        ]
        self._members = [(bodies, layer) for bodies, layer in found if bodies]
        self.top = max([layer for _, layer in self._members], default=0)
        self.triangles = sum([each.model.triangles * len(each.ranks) for each, _ in self._members])
        boxes = [each.box for each, _ in self._members]
        if len(boxes) == 1 and math.isfinite(sum(boxes[0])):
            self.box = boxes[0]
            return
        if math.isfinite(sum(map(sum, boxes))):
            centres, halves = np.reshape(boxes, (-1, 2, 3)).transpose(1, 2, 0)
            low, high = centres - halves, centres + halves
        else:
            low, high, _, _ = boxes_of([each for each, _ in self._members])
        good = np.isfinite(high - low).all(axis=0)
        least, most = (
            low.min(axis=1, where=good, initial=np.inf),
            high.max(axis=1, where=good, initial=-np.inf),
        )
        self.box = [*(least / 2 + most / 2).tolist(), *(most / 2 - least / 2).tolist()]

    @cached_property
    def look(self) -> float:
        return common_look([each for each, _ in self._members])

    def inward(self, two_sided: bool) -> list[bool]:
        return self._sides

    @cached_property
    def _sides(self) -> list[bool]:
        if sum([len(each.ranks) for each, _ in self._members]) > MAX_PLACED_FACETS // 6:
            return [True] * 6
        low, high, inward, errors = boxes_of([each for each, _ in self._members])
        centre, half = np.reshape(self.box, (2, 3, 1))
        flush = np.vstack([centre - low, high - centre]) >= np.vstack([half, half]) - 2 * errors
        sides: list[bool] = (flush & inward).any(axis=1).tolist()
        return sides

    @cached_property
    def facets(self) -> Facets:
        return joined(
            [
                bodies.placed(*np.divmod(np.arange(len(bodies.ranks) * count), count), layer)
                for bodies, layer in self._members
                if 0 < (count := len(bodies.model.starts)) * len(bodies.ranks) <= MAX_PLACED_FACETS
            ]
        )


_models: WeakKeyDictionary[Mesh, Model] = WeakKeyDictionary()
_TRIANGLE = MeshModel(make_mesh(np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)]), np.array([(0, 1, 2)])))


def model_of(mesh: Mesh) -> Model:
    return _models.get(mesh) or _models.setdefault(mesh, MeshModel(mesh))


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
    sides = [each.model.inward(each.two_sided) for each in scene]
    table = np.array([(*each.model.box, each.error, *own) for each, own in zip(scene, sides, strict=True)]).T
    linear, stretch = m[:, :3], np.abs(m[:, :3])
    if len(scene) == 1:
        offset, reach = table[:3, 0] @ linear, table[3:6, 0] @ stretch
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
    if any(map(any, sides)):
        # A side in the world has what the sides of the model have that are turned towards it.
        least = 1e-6 * stretch.max(axis=0)
        along, against, lows, highs = linear > least, linear < -least, table[7:10] > 0, table[10:] > 0
        inward[:] = (along & lows | against & highs).any(axis=1), (along & highs | against & lows).any(axis=1)
    # A solid that is scaled flat has a face each way.
    inward |= (high - low <= errors) & ~(inward[0] | inward[1])
    return low, high, inward.reshape(6, -1), errors
