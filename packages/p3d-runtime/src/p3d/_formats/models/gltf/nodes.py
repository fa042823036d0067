"""A glTF file's scene graph: its nodes, and the meshes on them."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from p3d._formats.models.gltf import accessors
from p3d._formats.models.gltf.document import Document
from p3d._formats.models.gltf.json_object import JsonObject
from p3d._formats.models.imported_mesh import BadModel
from p3d._formats.models.imported_scene import Mount
from p3d_core._animation.transforms import WIDTH, composed
from p3d_core._geometry.affine import IDENTITY, Affine
from p3d_core._geometry.arrays import Array, Doubles

_USUAL = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


class Variant(NamedTuple):
    """Nodes with equal variants of a mesh share their triangles."""

    mesh: int
    weights: tuple[float, ...] = ()
    """The weights of its morph targets, at rest."""
    morphs: bool = False
    """Whether a clip sets them."""
    skin: int | None = None


def shown_nodes(document: Document) -> list[int]:
    """The visible nodes of its scene, depth first."""
    if document.all("scenes"):
        roots = document.one("scenes", document.root.whole("scene", 0)).wholes("nodes")
    else:
        roots = np.flatnonzero(parents_of(document) < 0).tolist()
    waiting, shown = roots[::-1], dict[int, None]()
    while waiting:
        index = waiting.pop()
        node = document.one("nodes", index)
        if index not in shown and node.child("extensions", "KHR_node_visibility").flag("visible", True):
            shown[index] = None
            waiting += reversed(node.wholes("children"))
    return list(shown)


def mounts_of(document: Document, shown: list[int], columns: Mapping[int, int]) -> dict[Variant, list[Mount]]:
    """Where each variant stands. `columns` are those of the nodes whose morph weights a clip sets."""
    if not document.all("scenes") and not document.all("nodes"):
        return {Variant(k): [Mount(-1, IDENTITY)] for k in range(len(document.all("meshes")))}
    mounts: dict[Variant, list[Mount]] = defaultdict(list)
    for index in shown:
        node = document.one("nodes", index)
        if "mesh" not in node:
            continue
        primitives = document.one("meshes", node.whole("mesh")).children("primitives")
        skinned = "skin" in node and any("JOINTS_0" in each.child("attributes") for each in primitives)
        skin, weights = node.whole("skin") if skinned else None, tuple(morph_weights(document, node))
        own = mounts[Variant(node.whole("mesh"), weights, index in columns, skin)]
        own += [Mount(index, offset, columns.get(index, 0)) for offset in _copies(document, node)]
    return mounts


def morph_weights(document: Document, node: JsonObject) -> list[float]:
    """One for each morph target of its mesh, at rest."""
    if "mesh" not in node:
        return []
    mesh = document.one("meshes", node.whole("mesh"))
    count = max([len(each.entries("targets")) for each in mesh.children("primitives")], default=0)
    document.reserve(count)
    owner = node if "weights" in node else mesh
    return [*owner.numbers("weights", *[0] * len(owner.entries("weights"))), *[0.0] * count][:count]


def parents_of(document: Document) -> Array:
    """The parent of each node, or −1. Nodes must form trees."""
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
    return np.array([parents.get(index, -1) for index in range(len(document.all("nodes")))], np.intp)


def own_values(node: JsonObject) -> list[float]:
    """Its translation, rotation and scale."""
    return [number for name, usual in _USUAL.items() for number in node.numbers(name, *usual)]


def own_matrices(document: Document) -> Doubles:
    """(K, 3, 4): from each node's space to its parent's."""
    nodes = document.all("nodes")
    matrices = composed(np.reshape(list(map(own_values, nodes)), (-1, WIDTH)))
    for index, node in enumerate(nodes):
        if "matrix" in node:
            matrices[index] = np.reshape(node.numbers("matrix", *[0] * 16), (4, 4)).T[:3]
    return matrices


def _copies(document: Document, node: JsonObject) -> list[Affine]:
    given = node.child("extensions", "EXT_mesh_gpu_instancing", "attributes")
    found = {
        name: accessors.floats(document, given.whole(name.upper()), len(row))
        for name, row in _USUAL.items()
        if name.upper() in given
    }
    if not found:
        return [IDENTITY]
    count, *others = set(map(len, found.values()))
    if others or not count:
        raise BadModel(f"{given.path} are empty, or differ in length")
    document.reserve(12 * count)
    values = np.hstack(
        [found[name] if name in found else np.tile(row, (count, 1)) for name, row in _USUAL.items()]
    )
    return list(map(tuple, composed(values).reshape(-1, 12).tolist()))
