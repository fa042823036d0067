"""Leaves gathered into parts: equal meshes become instances, and loose polygons one mesh."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from p3d_core._animation.rig import Rigged
from p3d_core._frame.batch import ONCE, Instances, instances_of
from p3d_core._frame.view_dependent import ViewDependent, kind_of
from p3d_core._geometry import affine
from p3d_core._geometry.affine import IDENTITY, Affine
from p3d_core._geometry.arrays import Array, Doubles, Floats
from p3d_core._geometry.lazy_transform import matrices_of
from p3d_core._geometry.mesh import Mesh, make_mesh, overflowing
from p3d_core._geometry.triangulate import triangulate
from p3d_core._scene.appearance import WHITE, fractions
from p3d_core._scene.meshes import recentred
from p3d_core._scene.nodes import Layout, Shape
from p3d_core._surface.material import UNFINISHED, Finish, over
from p3d_core._surface.texture import Texture


class Part(NamedTuple):
    """A batch whose texture is not loaded yet, and whose instances are not checked."""

    mesh: Mesh
    texture: Texture | None
    finish: Finish
    instances: Instances
    transform: Affine = IDENTITY
    view_dependent: ViewDependent | None = None
    layer: int = 0

    def placed(self, instances: Instances, transform: Affine) -> "Part":
        """The same with these two replaced, and quicker than `_replace`."""
        return Part(
            self.mesh, self.texture, self.finish, instances, transform, self.view_dependent, self.layer
        )


class Inherited(NamedTuple):
    """What the groups around a leaf do to it."""

    m: Affine = IDENTITY
    alpha: float | None = None
    finish: Finish = UNFINISHED
    tint: bytes = WHITE


class Overridden(NamedTuple):
    """Whether to leave out the leaves' colours and alphas, since a shape further out replaces them."""

    color: bool = False
    alpha: bool = False
    two_sided: bool = False
    """Whether something further out shows the backs of all faces."""


@dataclass(slots=True)
class Leaves:
    """Leaves of one kind. Each run of them inherits the same from its groups."""

    shapes: list[Shape] = field(default_factory=list)
    inherited_by_run: list[Inherited] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)

    def end_run(self, inherited: Inherited) -> None:
        """All shapes added since the last call inherit this."""
        if len(self.shapes) > (self.ends[-1] if self.ends else 0):
            self.inherited_by_run.append(inherited)
            self.ends.append(len(self.shapes))


def instance_surfaces(leaves: Leaves, overridden: Overridden) -> Iterator[tuple[Part, Any]]:
    """One part for each mesh, texture and material, with the rows of its leaves."""
    matrices = _matrices(leaves)
    colors, finishes = colors_and_finishes(leaves, overridden)
    nodes: list[Any] = [shape._node for shape in leaves.shapes]
    kinds: dict[Any, list[tuple[Any, Finish, Any]]] = defaultdict(list)
    for (node, finish), rows in _gather(nodes, finishes):
        if type(node) is Rigged and (lone := node.rig.lone):
            matrices = matrices if matrices.flags.writeable else matrices.copy()
            _enter_model(lone, leaves, rows, matrices, colors, overridden)
            node, finish = lone._node, over(finish, lone._appearance[2])
        kinds[node.mesh.key, node.texture, kind_of(node), finish.names, finish.material].append(
            (node, finish, rows)
        )
    for alike in kinds.values():
        node, finish, rows = alike[0]
        if len(alike) > 1:
            rows = sorted(row for _, _, more in alike for row in more)
        if isinstance(rows, list):
            # A slice costs far less than a list of indices, which numpy would convert each time.
            rows = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else np.array(rows)
        part = Part(
            node.mesh,
            node.texture,
            finish,
            instances_of(_take(matrices, rows), _take(colors, rows)),
            IDENTITY,
            node if isinstance(node, ViewDependent) else None,
        )
        yield part, rows


def _enter_model(
    lone: Shape, leaves: Leaves, rows: Any, matrices: Doubles, colors: Floats, overridden: Overridden
) -> None:
    """These leaves are a model of one mesh, and get that mesh's own transform, colour and alpha, all at once."""
    rows, (color, alpha, _, _) = rows if isinstance(rows, slice) else np.array(rows), lone._appearance
    if lone._m is not IDENTITY:
        matrices[rows] = affine.compose_arrays(matrices[rows], matrices_of([lone._m]))
    if not overridden.color:
        colors[rows, :3] *= fractions(color)
    if alpha is not None and not overridden.alpha:
        rows = np.arange(len(colors))[rows]
        runs = np.searchsorted(leaves.ends, rows, "right")
        for row, run in zip(rows.tolist(), runs.tolist(), strict=True):
            if leaves.shapes[row]._appearance[1] is None and leaves.inherited_by_run[run].alpha is None:
                colors[row, 3] = alpha


def merge_polygons(leaves: Leaves, overridden: Overridden) -> Iterator[tuple[Part, Array]]:
    """One part for each texture and material, split further by what is translucent and what repeats.

    Each comes with the row of each triangle's leaf.
    """
    unmoved = all(inherited.m is IDENTITY for inherited in leaves.inherited_by_run)
    unmoved = unmoved and all([shape._m is IDENTITY for shape in leaves.shapes])  # noqa: C419 (a list is faster)
    matrices = None if unmoved else _matrices(leaves)
    colors, finishes = colors_and_finishes(leaves, overridden)
    nodes: list[Any] = [shape._node for shape in leaves.shapes]
    for (layout, finish), rows in _gather([node.layout for node in nodes], finishes):
        own = nodes[rows] if isinstance(rows, slice) else [nodes[row] for row in rows]
        vertices = np.frombuffer(b"".join([node.data for node in own])).reshape(-1, layout.width)
        counts = np.fromiter([node.triangles for node in own], np.intp, len(own)) + 2
        if matrices is not None:
            vertices = _placed(vertices, counts, matrices[rows], layout)
        kind = (colors[rows, 3] < 1).astype(np.uint8)
        if layout.texture is not None:
            repeats = np.logical_or.reduceat(
                overflowing(vertices[:, 3:]).any(axis=1), counts.cumsum() - counts
            )
            kind[repeats] += 2
        values = np.flatnonzero(np.bincount(kind))
        for value in values:
            chosen: Any = slice(None) if len(values) == 1 else kind == value
            picked = vertices if len(values) == 1 else vertices[chosen.repeat(counts)]
            mesh, shift = _polygon_mesh(picked, counts[chosen], colors[rows][chosen], layout)
            yield (
                Part(mesh, layout.texture, finish, ONCE, shift),
                np.arange(len(nodes))[rows][chosen][mesh.polygons],
            )


def _gather(kinds: Sequence[Any], finishes: Sequence[Finish]) -> list[tuple[tuple[Any, Finish], Any]]:
    """The rows that have each pair of kind and finish, in order of first appearance."""
    one_finish = finishes.count(finishes[0]) == len(finishes)
    if one_finish and kinds[0] == kinds[-1] and kinds.count(kinds[0]) == len(kinds):
        return [((kinds[0], finishes[0]), slice(None))]
    rows: dict[Any, list[int]] = defaultdict(list)
    for row, key in enumerate(kinds if one_finish else zip(kinds, finishes, strict=True)):
        rows[key].append(row)
    return [((key, finishes[0]) if one_finish else key, own) for key, own in rows.items()]


def _take(table: Array, rows: slice | Array) -> Array:
    return table[rows] if isinstance(rows, slice) else table.take(rows, axis=0)


def _matrices(leaves: Leaves) -> Doubles:
    own = matrices_of([shape._m for shape in leaves.shapes])
    if all(inherited.m is IDENTITY for inherited in leaves.inherited_by_run):
        return own
    outer = affine.stack([inherited.m for inherited in leaves.inherited_by_run])
    return affine.compose_arrays(outer.repeat(np.diff(leaves.ends, prepend=0), axis=0), own)


def colors_and_finishes(leaves: Leaves, overridden: Overridden) -> tuple[Floats, list[Finish]]:
    # One flat list is sliced into columns sooner than each could be gathered.
    looks: list[Any] = []
    for shape in leaves.shapes:
        looks += shape._appearance
    alphas, finishes = looks[1::4], looks[2::4]
    colors = np.empty((len(alphas), 4), np.float32)
    colors.fill(1)
    if not overridden.color:
        colors[:, :3] = np.frombuffer(b"".join(looks[::4])).reshape(-1, 3) / 255
    start = 0
    for inherited, end in zip(leaves.inherited_by_run, leaves.ends, strict=True):
        if inherited.alpha is not None:
            alphas[start:end] = [inherited.alpha] * (end - start)
        if inherited.finish is not UNFINISHED:
            finishes[start:end] = [over(inherited.finish, finish) for finish in finishes[start:end]]
        if inherited.tint != WHITE and not overridden.color:
            colors[start:end, :3] *= fractions(inherited.tint)
        start = end
    if not overridden.alpha and alphas.count(None) < len(alphas):
        colors[:, 3] = [1.0 if alpha is None else alpha for alpha in alphas]
    return colors, finishes


def _placed(vertices: Array, counts: Array, matrices: Doubles, layout: Layout) -> Array:
    """The vertices of each polygon, through its own matrix."""
    each = matrices.repeat(counts, axis=0)
    result = vertices.copy()
    with np.errstate(all="ignore"):
        result[:, :3] = np.einsum("vij,vj->vi", each[..., :3], vertices[:, :3]) + each[..., 3]
        if layout.normals:
            result[:, 3:] = np.einsum("vij,vj->vi", affine.normal_matrices(each), vertices[:, 3:])
        inside_out = affine.mirrored(matrices)
    if not inside_out.any():
        return result
    first, size, row = (
        (counts.cumsum() - counts).repeat(counts),
        counts.repeat(counts),
        np.arange(len(result)),
    )
    backwards: Array = result[np.where(inside_out.repeat(counts), first + (first - row) % size, row)]
    return backwards


def _polygon_mesh(vertices: Array, counts: Array, colors: Floats, layout: Layout) -> tuple[Mesh, Affine]:
    positions, shift = recentred(vertices[:, :3])
    if not np.isfinite(positions).all():
        # One bad corner takes its whole polygon with it.
        good = np.logical_and.reduceat(np.isfinite(positions).all(axis=1), counts.cumsum() - counts)
        positions = np.where(good.repeat(counts)[:, None], positions, np.nan)
    faces, polygons = triangulate(positions, np.arange(len(positions), dtype=np.uint32), counts)
    mesh = make_mesh(
        positions,
        faces,
        normals=vertices[:, 3:] if layout.normals else None,
        uvs=None if layout.texture is None else vertices[:, 3:],
        colors=None if (colors == 1).all() else colors.repeat(counts, axis=0),
        polygons=polygons,
    )
    return mesh, shift
