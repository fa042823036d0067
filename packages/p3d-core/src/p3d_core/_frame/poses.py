"""The poses of a scene, worked out together: each rig is sampled once, and each of its meshes skinned in bulk."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from p3d_core._animation.deformable import Deformable
from p3d_core._animation.rig import Piece, Rig, Rigged
from p3d_core._animation.skeleton import Moment, Posture
from p3d_core._frame.batch import instances_of
from p3d_core._frame.batching import Inherited, Leaves, Overridden, Part, colors_and_finishes
from p3d_core._geometry import affine
from p3d_core._geometry.affine import IDENTITY
from p3d_core._geometry.arrays import Array, Doubles
from p3d_core._geometry.deformer import MOST_VERTICES_AT_ONCE
from p3d_core._geometry.mesh import Mesh
from p3d_core._scene.nodes import Shape
from p3d_core._scene.shape3d import assemble
from p3d_core._surface.material import Finish

# A batch costs about as much as skinning and uploading this many vertices, so many small poses become one mesh.
_VERTICES_OF_A_BATCH, _FEWEST_JOINED = 2500, 8

_Use: TypeAlias = tuple[int, int]
"""A deformed piece's row among the leaves, and the number of its moment."""


class Poses:
    def __init__(self) -> None:
        self._moments: dict[Rig, dict[Moment, int]] = defaultdict(dict)
        self._rigid: dict[tuple[Rig, int], list[tuple[Shape, int]]] = defaultdict(list)
        self._deformed: dict[tuple[Rig, int], list[_Use]] = defaultdict(list)
        self._leaves, self._ranks = Leaves(), list[int]()
        self._postures: dict[Rig, Posture] = {}

    def add(self, node: Rigged, inherited: Inherited, rank: int) -> tuple[int, list[Shape]]:
        """Takes a pose's deformed pieces, which have the places from `rank` on in the list of all shapes.

        Returns how many they are, and the other pieces. Those that move get their transforms from `place`.
        """
        rig, moments, rigid = node.rig, self._moments[node.rig], []
        assert node.moment is not None
        moment, shapes = moments.setdefault(node.moment, len(moments)), rig.rest.children
        deformed, others = rig.by_kind
        for offset, number in enumerate(deformed):
            self._deformed[rig, number].append((len(self._ranks), moment))
            self._ranks.append(rank + offset)
            self._leaves.shapes.append(shapes[number])
            self._leaves.end_run(inherited)
        for number in others:
            shape = shapes[number]
            if rig.moves[number]:
                shape = assemble(shape._node, IDENTITY, shape._appearance)
                self._rigid[rig, number].append((shape, moment))
            rigid.append(shape)
        return len(deformed), rigid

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
                alike[finishes[use[0]]].append(use)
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
        if len(crowd) > 1 and deformable.can_join(placed := _placed(places[crowd], joints[own])):
            mesh, place = deformable.posed(placed, weights[own])
            yield mesh, place[None], crowd[:1]
        else:
            for use, moment in zip(crowd, own.tolist(), strict=True):
                single[moment].append(use)
    for moment, uses in single.items():
        mesh, place = deformable.posed(joints[moment, None], weights[moment, None])
        yield mesh, affine.compose_arrays(places[sorted(uses)], place), sorted(uses)


def _placed(places: Doubles, joints: Doubles) -> Doubles:
    """(N, J, 3, 4) joint matrices, each under its pose's place. Side by side, they take one product for a pose."""
    rows = places[..., :3] @ joints.swapaxes(1, 2).reshape(len(places), 3, -1)
    rows[..., 3::4] += places[..., 3:]
    placed: Doubles = rows.reshape(len(places), 3, -1, 4).swapaxes(1, 2)
    return placed


def _crowds(deformable: Deformable, moments: Array, kinds: Array) -> list[list[int]]:
    """Uses with equal rows of `kinds` that are best joined into one mesh. The others come each alone."""
    vertices, distinct = len(deformable.mesh.positions), len(set(moments.tolist()))
    joined, apart = len(moments) * vertices, distinct * (vertices + _VERTICES_OF_A_BATCH)
    size = max(MOST_VERTICES_AT_ONCE // vertices, 1) if distinct >= _FEWEST_JOINED and joined < apart else 1
    alike: dict[tuple[float, ...], list[int]] = defaultdict(list)
    for use, kind in enumerate(kinds.tolist()):
        alike[tuple(kind)].append(use)
    return [uses[start : start + size] for uses in alike.values() for start in range(0, len(uses), size)]
