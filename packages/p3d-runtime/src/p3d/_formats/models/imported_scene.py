"""What the reader of a format with nodes returns, and how that becomes a rig."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from p3d._formats.models.imported_mesh import BadModel, Submesh
from p3d_core._animation.deformable import Deformable, make_deformable
from p3d_core._animation.rig import Piece, Rig
from p3d_core._animation.skeleton import Skeleton
from p3d_core._geometry.affine import Affine, compose
from p3d_core._geometry.arrays import Array, Doubles
from p3d_core._geometry.camera import Camera
from p3d_core._geometry.deformer import Deformer
from p3d_core._geometry.lazy_transform import matrix_of
from p3d_core._scene.nodes import Surface
from p3d_core._scene.shape3d import Shape3d, assemble


class Mount(NamedTuple):
    """One place where a submesh stands."""

    node: int
    offset: Affine
    """From the submesh's space to the node's."""
    weights: int = 0
    """The column of the node's first morph weight among the skeleton's values."""


class ImportedDeformation(NamedTuple):
    """The fields of a `Deformer` and a `Deformable`, with a row for each of a submesh's positions."""

    joints: Array
    shares: Array
    position_targets: Array | None
    normal_targets: Array | None
    nodes: Array | None
    inverse_binds: Doubles
    weights: Doubles


class Attachment(NamedTuple):
    """How a submesh goes with the nodes."""

    mounts: list[Mount]
    deformation: ImportedDeformation | None


class ImportedScene(NamedTuple):
    submeshes: list[Submesh]
    """Their `instances` are where they stand at rest, apart from any skin."""
    attachments: list[Attachment]
    """One for each submesh."""
    skeleton: Skeleton
    lights: dict[int, Shape3d]
    """By node."""
    cameras: tuple[tuple[int, Camera], ...]


def rig_of(scene: ImportedScene, shapes: Sequence[Shape3d]) -> Rig:
    """`shapes` has one for each submesh, which no instance has placed."""
    pieces = []
    for submesh, (mounts, deformation), shape in zip(scene.submeshes, scene.attachments, shapes, strict=True):
        node, m, look = shape._node, matrix_of(shape._m), shape._appearance
        deformable = None
        if deformation is not None and type(node) is Surface:
            deformable = _deformable(node, submesh, deformation)
            node = Surface(node.name, deformable.mesh, node.texture)
        pieces += [
            Piece(assemble(node, compose(offset, m), look), number, deformable, weights)
            for number, offset, weights in mounts
        ]
    rig = Rig(
        scene.skeleton, (*pieces, *[Piece(light, k) for k, light in scene.lights.items()]), scene.cameras
    )
    for piece, placed in zip(pieces, rig.rest.children, strict=False):
        if piece.deformable and (
            placed._node.triangles < piece.shape._node.triangles or not np.isfinite(placed._m).all()
        ):
            raise BadModel(f"nodes[{piece.node}] is posed so that a vertex has NaN or infinity")
    return rig


def _deformable(surface: Surface, submesh: Submesh, given: ImportedDeformation) -> Deformable:
    mesh, rows = surface.mesh, np.zeros(len(surface.mesh.positions), np.intp)
    rows[mesh.faces] = submesh.positions.corners
    shifts, turns = (
        None if own is None else own[:, rows] for own in (given.position_targets, given.normal_targets)
    )
    joints, shares = given.joints[rows].astype(np.uint32), given.shares[rows].astype(np.float32)
    deformer = Deformer(mesh.positions, mesh.normals, joints, shares, shifts, turns)
    return make_deformable(mesh, deformer, given.nodes, given.inverse_binds, given.weights)
