"""A glTF file's scene graph: the world transform of each mesh instance."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from p3d._formats.models.gltf import accessors
from p3d._formats.models.gltf.document import Document, JsonObject
from p3d._formats.models.imported_mesh import BadModel
from p3d_core._geometry.affine import IDENTITY_MATRIX, compose_arrays
from p3d_core._geometry.arrays import Array


class Pose(NamedTuple):
    """Nodes with equal poses share their triangles."""

    mesh: int
    weights: tuple[float, ...] = ()
    """The weights of its morph targets."""
    skin: int | None = None


class Nodes:
    def __init__(self, document: Document) -> None:
        self._document, self._parents = document, _parents(document)
        self._worlds: dict[int, Array] = {}

    def places(self) -> dict[Pose, list[Array]]:
        """The (N, 3, 4) transforms of the nodes that show each pose."""
        document, places = self._document, defaultdict(list)
        roots = [k for k in range(len(document.all("nodes"))) if k not in self._parents]
        if document.all("scenes"):
            roots = document.one("scenes", document.root.whole("scene", 0)).wholes("nodes")
        elif not roots:
            return {Pose(k): [IDENTITY_MATRIX[None]] for k in range(len(document.all("meshes")))}
        waiting, seen = roots[::-1], set()
        while waiting:
            index = waiting.pop()
            node = document.one("nodes", index)
            if index in seen or not node.child("extensions", "KHR_node_visibility").flag("visible", True):
                continue
            seen.add(index)
            waiting += reversed(node.wholes("children"))
            if "mesh" not in node:
                continue
            mesh = document.one("meshes", node.whole("mesh"))
            owner = node if "weights" in node else mesh
            weights = owner.numbers("weights", *[0] * len(owner.entries("weights")))
            skinned = "skin" in node and any(
                "JOINTS_0" in each.child("attributes") for each in mesh.children("primitives")
            )
            pose = Pose(
                node.whole("mesh"), tuple(weights) * any(weights), node.whole("skin") if skinned else None
            )
            # A skin's joints place it, and its own node does not.
            places[pose].append(
                compose_arrays(IDENTITY_MATRIX if skinned else self._world(index), _copies(document, node))
            )
        return places

    def joints(self, index: int) -> Array:
        """(J, 3, 4): where each joint of a skin takes a vertex, at rest."""
        skin = self._document.one("skins", index)
        worlds = np.reshape([self._world(joint) for joint in skin.wholes("joints")], (-1, 3, 4))
        if "inverseBindMatrices" not in skin:
            return worlds
        binds = accessors.floats(self._document, skin.whole("inverseBindMatrices"), 16)[: len(worlds)]
        if len(binds) < len(worlds):
            raise BadModel(f"{skin.path} has fewer inverseBindMatrices than joints")
        return compose_arrays(worlds, binds.reshape(-1, 4, 4).swapaxes(1, 2)[:, :3].astype(float))

    def _world(self, index: int) -> Array:
        path: list[int] = []
        above: int | None = index
        while above is not None and above not in self._worlds:
            path.append(above)
            above = self._parents.get(above)
        matrix = IDENTITY_MATRIX if above is None else self._worlds[above]
        for each in reversed(path):
            matrix = self._worlds[each] = compose_arrays(
                matrix, _own_matrix(self._document.one("nodes", each))
            )
        return matrix


def _parents(document: Document) -> dict[int, int]:
    """Nodes must form trees."""
    parents: dict[int, int] = {}
    twice = None
    for index, node in enumerate(document.all("nodes")):
        for child in node.wholes("children"):
            twice = child if child in parents else twice
            parents[child] = index
    sound: set[int] = set()
    for index in parents:
        path: dict[int, None] = {}
        while index in parents and index not in sound:
            if index in path:
                raise BadModel(f"it has a node cycle: nodes[{index}] is its own descendant")
            path[index], index = None, parents[index]
        sound.update(path)
    if twice is not None:
        raise BadModel(f"nodes[{twice}] has two parents, or is in a node cycle: nodes must form trees")
    return parents


def _own_matrix(node: JsonObject) -> Array:
    if "matrix" in node:
        return np.reshape(node.numbers("matrix", *[0] * 16), (4, 4)).T[:3]
    given = (
        node.numbers("translation", 0, 0, 0),
        node.numbers("rotation", 0, 0, 0, 1),
        node.numbers("scale", 1, 1, 1),
    )
    matrix: Array = _matrices(*(np.array([each]) for each in given))[0]
    return matrix


def _matrices(shifts: Array, quaternions: Array, scales: Array) -> Array:
    x, y, z, w = (
        quaternions / np.linalg.norm(quaternions.astype(float), axis=1, keepdims=True).clip(1e-300)
    ).T
    halves = [
        [0.5 - y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, 0.5 - x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, 0.5 - x * x - y * y],
    ]
    return np.dstack([2 * np.moveaxis(np.array(halves), 2, 0) * scales[:, None], shifts])


def _copies(document: Document, node: JsonObject) -> Array:
    given = node.child("extensions", "EXT_mesh_gpu_instancing", "attributes")
    usual = {"TRANSLATION": [0, 0, 0], "ROTATION": [0, 0, 0, 1], "SCALE": [1, 1, 1]}
    found = {
        name: accessors.floats(document, given.whole(name), len(row))
        for name, row in usual.items()
        if name in given
    }
    if not found:
        return IDENTITY_MATRIX[None]
    count, *others = set(map(len, found.values()))
    if others or not count:
        raise BadModel(f"{given.path} are empty, or differ in length")
    document.reserve(12 * count)
    return _matrices(
        *(found[name] if name in found else np.tile(row, (count, 1)) for name, row in usual.items())
    )
