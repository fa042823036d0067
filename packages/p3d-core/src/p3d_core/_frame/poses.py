"""The poses of a scene, worked out together: each rig is sampled once, and each of its meshes skinned in bulk."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from p3d_core._animation.deformable import Deformable
from p3d_core._animation.rig import Piece, Rig, Rigged
from p3d_core._animation.skeleton import Moment, Posture
from p3d_core._frame.batch import instances_of
from p3d_core._frame.batching import Inherited, Leaves, Overridden, Part, colors_and_finishes
from p3d_core._geometry import affine
from p3d_core._geometry.affine import IDENTITY
from p3d_core._geometry.arrays import Array, Doubles
from p3d_core._geometry.mesh import Mesh
from p3d_core._scene.nodes import Node, Shape
from p3d_core._scene.shape3d import assemble
from p3d_core._surface.material import Finish

# A batch costs about as much as skinning and uploading this many vertices, so many small poses become one mesh.
_VERTICES_OF_A_BATCH, _FEWEST_JOINED = 2500, 8
# Only a mesh with something in it that moved is uploaded again, and only one that is in view is drawn.
_MOST_VERTICES_JOINED = 16_384


DEFORMED = Node()
"""The node of every `_Deformed`."""


class _Deformed(Shape):
    """Stands for a piece with a skin or morph targets until the scene's poses are known."""

    __slots__ = ("moment", "number", "rig")
    rig: Rig
    number: int
    moment: int


class _Use(NamedTuple):
    row: int
    moment: int


class Poses:
    def __init__(self) -> None:
        self._moments: dict[Rig, dict[Moment, int]] = defaultdict(dict)
        self._rigid: dict[tuple[Rig, int], list[tuple[Shape, int]]] = defaultdict(list)
        self._deformed: dict[tuple[Rig, int], list[_Use]] = defaultdict(list)
        self._leaves, self._ranks = Leaves(), list[int]()
        self._postures: dict[Rig, Posture] = {}

    def children(self, node: Rigged) -> list[Shape]:
        """Its pieces. Rigid ones get their places from `place`, and the caller hands the `DEFORMED` to `add`."""
        rig, moments, children = node.rig, self._moments[node.rig], []
        assert node.moment is not None
        moment = moments.setdefault(node.moment, len(moments))
        for number, shape in enumerate(rig.rest.children):
            if rig.moves[number]:
                if rig.pieces[number].deformable is None:
                    shape = assemble(shape._node, IDENTITY, shape._appearance)
                    self._rigid[rig, number].append((shape, moment))
                else:
                    look, shape = shape._appearance, _Deformed()
                    shape._node, shape._appearance = DEFORMED, look
                    shape.rig, shape.number, shape.moment = rig, number, moment
            children.append(shape)
        return children

    def add(self, shape: Any, inherited: Inherited, rank: int) -> None:
        """`rank` is its place in the list of all shapes."""
        self._deformed[shape.rig, shape.number].append(_Use(len(self._ranks), shape.moment))
        self._ranks.append(rank)
        self._leaves.shapes.append(shape)
        self._leaves.end_run(inherited)

    def place(self) -> None:
        self._postures = {rig: rig.skeleton.at(list(moments)) for rig, moments in self._moments.items()}
        for (rig, number), shapes in self._rigid.items():
            places = list(map(tuple, rig.pieces[number].places(self._postures[rig]).reshape(-1, 12).tolist()))
            for shape, moment in shapes:
                shape._m = places[moment]

    def parts(self, overridden: Overridden) -> Iterator[tuple[Part, list[int]]]:
        """Those of the deformed pieces, each with the ranks of its instances."""
        if not self._ranks:
            return
        colors, finishes = colors_and_finishes(self._leaves, overridden)
        outer = affine.stack([inherited.m for inherited in self._leaves.inherited_by_run])
        for (rig, number), uses in self._deformed.items():
            piece, alike = rig.pieces[number], defaultdict[Finish, list[_Use]](list)
            texture = piece.shape._node.texture  # type: ignore[attr-defined]
            for use in uses:
                alike[finishes[use.row]].append(use)
            for finish, own in alike.items():
                rows, moments = np.array(own).T
                for mesh, matrices, some in _meshes(
                    piece, self._postures[rig], moments, outer[rows], colors[rows]
                ):
                    part = Part(mesh, texture, finish, instances_of(matrices, colors[rows[some]]))
                    yield part, [self._ranks[row] for row in rows[some].tolist()]


def _meshes(
    piece: Piece, posture: Posture, moments: Array, outer: Doubles, colors: Array
) -> Iterator[tuple[Mesh, Doubles, list[int]]]:
    """For the uses of a piece: meshes, the matrices of their instances, and the use that each instance stands for."""
    deformable = piece.deformable
    assert deformable is not None
    joints, weights = deformable.joint_matrices(posture), deformable.added_weights(posture, piece.weights)
    places = affine.compose_arrays(outer, piece.places(posture)[moments])
    single: dict[int, list[int]] = defaultdict(list)
    for crowd in _crowds(deformable, moments, np.column_stack([colors, affine.mirrored(places)])):
        own = moments[crowd]
        if len(crowd) > 1 and deformable.can_join(
            placed := affine.compose_arrays(places[crowd, None], joints[own])
        ):
            mesh, place = deformable.posed(placed, weights[own])
            yield mesh, place[None], crowd[:1]
        else:
            for use, moment in zip(crowd, own.tolist(), strict=True):
                single[moment].append(use)
    for moment, uses in single.items():
        mesh, place = deformable.posed(joints[moment, None], weights[moment, None])
        yield mesh, affine.compose_arrays(places[sorted(uses)], place), sorted(uses)


def _crowds(deformable: Deformable, moments: Array, kinds: Array) -> list[list[int]]:
    """Uses with equal rows of `kinds` that are best joined into one mesh. The others come each alone."""
    vertices, distinct = len(deformable.mesh.positions), len(set(moments.tolist()))
    pays = distinct >= _FEWEST_JOINED and len(moments) * vertices < distinct * (
        vertices + _VERTICES_OF_A_BATCH
    )
    size = max(_MOST_VERTICES_JOINED // vertices, 1) if pays else 1
    alike: dict[tuple[float, ...], list[int]] = defaultdict(list)
    for use, kind in enumerate(kinds.tolist()):
        alike[tuple(kind)].append(use)
    return [uses[start : start + size] for uses in alike.values() for start in range(0, len(uses), size)]
