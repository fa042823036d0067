"""The skin and the morph targets of a glTF primitive."""

import itertools

import numpy as np

from p3d._formats.models.gltf import accessors
from p3d._formats.models.gltf.document import Document
from p3d._formats.models.gltf.json_object import JsonObject
from p3d._formats.models.gltf.nodes import Variant
from p3d._formats.models.gltf.primitives import Vertices
from p3d._formats.models.imported_mesh import BadModel, Submesh
from p3d._formats.models.imported_scene import ImportedDeformation
from p3d_core._geometry.arrays import Array, Doubles


def read_deformation(
    document: Document, primitive: JsonObject, variant: Variant, submesh: Submesh
) -> ImportedDeformation | None:
    """None if the primitive is rigid."""
    targets = primitive.children("targets")[: len(variant.weights)] if variant.morphs else []
    skin = variant.skin if "JOINTS_0" in primitive.child("attributes") else None
    if skin is None and not targets:
        return None
    vertices, count = Vertices(document, primitive, ()), len(submesh.positions.values)
    joints, shares, nodes, binds = np.zeros((count, 1)), np.ones((count, 1)), None, np.eye(4)[None]
    if skin is not None:
        nodes, binds = _skin(document, document.one("skins", skin))
        joints, shares = _influences(vertices, len(nodes))
    shifts, turns = _offsets(document, vertices, targets, "POSITION", count), None
    if submesh.normals and (turns := _offsets(document, vertices, targets, "NORMAL", count)) is not None:
        # The mesh's normals will be made one long.
        lengths = np.linalg.norm(submesh.normals.values, axis=1, keepdims=True)
        turns = np.nan_to_num(turns / lengths, posinf=0, neginf=0)
    weights = np.array(variant.weights[: len(targets)], np.float64)
    return ImportedDeformation(joints, shares, shifts, turns, nodes, binds, weights)


def _skin(document: Document, skin: JsonObject) -> tuple[Array, Doubles]:
    """The nodes of its joints, and their inverse bind matrices."""
    nodes = skin.wholes("joints")
    document.reserve(16 * len(nodes))
    for node in nodes:
        document.one("nodes", node)
    binds = np.tile(np.eye(4), (len(nodes), 1, 1))
    if "inverseBindMatrices" in skin:
        stored = accessors.floats(document, skin.whole("inverseBindMatrices"), 16)[: len(nodes)]
        if len(stored) < len(nodes):
            raise BadModel(f"{skin.path} has fewer inverseBindMatrices than joints")
        binds[:, :3] = stored.reshape(-1, 4, 4).swapaxes(1, 2)[:, :3]
    return np.array(nodes, np.intp), binds


def _influences(vertices: Vertices, joint_count: int) -> tuple[Array, Array]:
    """The joints of each vertex, and their shares."""
    sets = list(itertools.takewhile(lambda k: f"JOINTS_{k}" in vertices.given, itertools.count()))
    numbers, shares = (
        np.hstack([vertices.read(f"{name}_{k}", 4) for k in sets]) for name in ("JOINTS", "WEIGHTS")
    )
    numbers = np.where(shares > 0, numbers, 0)
    if not ((numbers >= 0) & (numbers < joint_count)).all():
        raise BadModel(f"{vertices.given.path} has a joint index out of range: its skin has {joint_count}")
    # A vertex with no weights follows the first joint.
    shares = shares.clip(0).astype(float)
    shares[~shares.any(axis=1), 0] = 1
    return numbers, shares / shares.sum(axis=1, keepdims=True)


def _offsets(
    document: Document, vertices: Vertices, targets: list[JsonObject], name: str, count: int
) -> Array | None:
    """(T, V, 3): what each target adds to an attribute."""
    if not any(name in target for target in targets):
        return None
    document.reserve(len(targets) * count, f"{vertices.given.path} has {len(targets)} morph targets")
    offsets = np.zeros((len(targets), count, 3), np.float32)
    for own, target in zip(offsets, targets, strict=True):
        if name in target:
            own[:] = vertices.stored(target, name, (3,))
    return offsets
