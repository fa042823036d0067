"""A model's shapes on the nodes of its skeleton, and the scene graph's nodes for it at rest and in a pose."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from p3d_core._animation.deformable import Deformable
from p3d_core._animation.skeleton import Moment, Posture, Skeleton
from p3d_core._geometry import affine
from p3d_core._geometry.affine import IDENTITY, Affine
from p3d_core._geometry.arrays import Doubles
from p3d_core._geometry.cached import cached_property
from p3d_core._geometry.camera import Camera
from p3d_core._geometry.deformer import Uncached
from p3d_core._geometry.lazy_transform import matrix_of
from p3d_core._scene.nodes import Group, Shape, Surface
from p3d_core._scene.shape3d import assemble


class Piece(NamedTuple):
    """A shape on a node."""

    shape: Shape
    """In the node's space, or with a skin in the model's. Its transform is a whole `Affine`."""
    node: int
    deformable: Deformable | None = None
    """Takes the place of the shape's mesh."""
    weights: int = 0
    """The column of its first morph weight among the skeleton's values."""

    def places(self, posture: Posture) -> Doubles:
        """(N, 3, 4): from the space of the shape's node to the model's."""
        # A skin's joints place it, and its own node does not.
        skinned = self.deformable is not None and self.deformable.nodes is not None
        worlds = posture.worlds[-1 if skinned else self.node, :, :3]
        m = matrix_of(self.shape._m)
        return worlds if m is IDENTITY else affine.compose_arrays(worlds, affine.stack([m]))

    def placed(self, posture: Posture) -> Shape:
        """As it stands at the posture's one moment."""
        node, deformable, place = self.shape._node, self.deformable, self.places(posture)[0]
        if deformable is not None:
            assert isinstance(node, Surface)
            weights = deformable.added_weights(posture, self.weights)
            mesh, own = deformable.posed(deformable.joint_matrices(posture), weights)
            node, place = Surface(node.name, mesh, node.texture), affine.compose_arrays(place, own)
        return assemble(node, tuple(place.ravel().tolist()), self.shape._appearance)


@dataclass(frozen=True, eq=False)
class Rig(Uncached):
    skeleton: Skeleton
    pieces: tuple[Piece, ...]
    cameras: tuple[tuple[int, Camera], ...]
    """Each with its node, at whose origin it stands and along whose −Z it looks."""

    @cached_property
    def rest(self) -> Group:
        """The pieces at rest. Their meshes are ordinary ones."""
        posture, shapes = self.skeleton.rest, []
        worlds: list[Affine] = list(map(tuple, posture.worlds[:, 0, :3].reshape(-1, 12).tolist()))
        plain: dict[Deformable, Surface] = {}
        for piece in self.pieces:
            node, m = piece.shape._node, affine.compose(worlds[piece.node], matrix_of(piece.shape._m))
            if piece.deformable is not None:
                with np.errstate(all="ignore"):
                    posed: Any = piece.placed(posture)
                own = posed._node
                node = plain.setdefault(piece.deformable, Surface(own.name, replace(own.mesh), own.texture))
                m = posed._m
            shapes.append(assemble(node, m, piece.shape._appearance))
        return Group(tuple(shapes))

    @cached_property
    def moves(self) -> list[bool]:
        """For each piece, whether some clip may move it."""
        moving = self.skeleton.moving
        return [
            bool(moving[node])
            if own is None
            else bool(len(own.weights) or moving[node if own.nodes is None else own.nodes].any())
            for _, node, own, _ in self.pieces
        ]

    @cached_property
    def by_kind(self) -> tuple[list[int], list[int]]:
        """The numbers of the pieces that a clip may deform, and of the others."""
        deformed = [
            moves and piece.deformable is not None
            for piece, moves in zip(self.pieces, self.moves, strict=True)
        ]
        return np.flatnonzero(deformed).tolist(), np.flatnonzero(np.logical_not(deformed)).tolist()

    @cached_property
    def lone(self) -> Shape | None:
        """Its one mesh, if that is all there is and it never moves. Programs draw thousands of such models."""
        shapes = self.rest.children
        if len(shapes) != 1 or self.moves[0] or type(shapes[0]._node) is not Surface:
            return None
        node, m = shapes[0]._node, shapes[0]._m
        return assemble(node, IDENTITY if m == IDENTITY else m, shapes[0]._appearance)

    @cached_property
    def clip_numbers(self) -> dict[str, int]:
        return {clip.name: number for number, clip in enumerate(self.skeleton.clips)}

    def posture(self, moment: Moment | None) -> Posture:
        """At one moment, or at rest. The last is kept, since a program asks a pose for one joint after another."""
        if moment is None:
            return self.skeleton.rest
        latest: tuple[Moment, Posture] | None = vars(self).get("_latest")
        if latest is None or latest[0] != moment:
            latest = vars(self)["_latest"] = moment, self.skeleton.at([moment])
        return latest[1]


class Rigged(Group):
    """A rig at a moment, or with none at rest.

    It holds nothing else, so a pose costs next to nothing to make, keep and pickle. Its children are worked out
    when they are asked for. The frame compiler does not ask, but works out all poses of a rig together.
    """

    __slots__ = ("moment", "rig")

    def __init__(self, rig: Rig, moment: Moment | None = None) -> None:
        rest, self.rig, self.moment = rig.rest, rig, moment
        self.leaves, self.triangles, self.has_settings = rest.leaves, rest.triangles, rest.has_settings
        self.depth, self.copy_depth = rest.depth, rest.copy_depth

    @property
    def children(self) -> tuple[Shape, ...]:  # type: ignore[override]
        rig = self.rig
        if self.moment is None:
            return rig.rest.children
        posture, each = rig.posture(self.moment), zip(rig.pieces, rig.moves, rig.rest.children, strict=True)
        with np.errstate(all="ignore"):
            return tuple([piece.placed(posture) if moves else still for piece, moves, still in each])

    def __reduce__(self) -> tuple[Any, ...]:
        return Rigged, (self.rig, self.moment)
