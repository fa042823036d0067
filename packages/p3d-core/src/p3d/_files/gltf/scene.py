"""From a glTF file's nodes and meshes to parts. Skins and animations are left in their rest pose."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from p3d._errors import MAX_LEAVES, LimitExceeded
from p3d._files.gltf import accessors
from p3d._files.gltf.document import Document, Item
from p3d._files.gltf.materials import Materials, encoded
from p3d._files.parts import BadModel, Indexed, Part
from p3d._files.sides import SideFiles
from p3d._files.words import Tick
from p3d._geometry.affine import IDENTITY_MATRIX, compose_arrays
from p3d._geometry.arrays import Array, unit_rows

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read_gltf(data: bytes, sides: SideFiles, tick: Tick) -> list[Part]:
    document = Document(data, sides)
    materials, places, parts = Materials(document), _places(document), []
    for done, ((index, weights), matrices) in enumerate(places.items()):
        placed = np.concatenate(matrices)
        if not (np.abs(placed) < 1e38).all():
            raise BadModel(f"the transform of a node with meshes[{index}] is infinite")
        for primitive in document.one("meshes", index).parts("primitives"):
            if part := _part(document, primitive, materials, weights):
                parts.append(replace(part, places=placed))
        tick((done + 1) / len(places))
    if not parts:
        raise BadModel("its scene has no faces" + (", only points or lines" if places else ""))
    return parts


def _places(document: Document) -> dict[tuple[int, tuple[float, ...]], list[Array]]:
    """For each mesh with its morph weights, the (N, 3, 4) transforms of the nodes that show it."""
    nodes, places = document.all("nodes"), defaultdict(list)
    parents = _parents(document)
    roots = [k for k in range(len(nodes)) if k not in parents]
    if document.all("scenes"):
        roots = document.one("scenes", document.root.whole("scene", 0)).wholes("nodes")
    elif not nodes:
        return {(k, ()): [IDENTITY_MATRIX[None]] for k in range(len(document.all("meshes")))}
    waiting, count = [(root, IDENTITY_MATRIX) for root in reversed(dict.fromkeys(roots))], 0
    while waiting:
        index, outer = waiting.pop()
        node = document.one("nodes", index)
        if not node.part("extensions", "KHR_node_visibility").flag("visible", True):
            continue
        matrix = compose_arrays(outer, _own_matrix(node))
        if "mesh" in node:
            owner = node if "weights" in node else document.one("meshes", node.whole("mesh"))
            weights = owner.numbers("weights", *[0] * len(owner.entries("weights")))
            copies = compose_arrays(matrix, _copies(document, node))
            places[node.whole("mesh"), tuple(weights)].append(copies)
            if (count := count + len(copies)) > MAX_LEAVES:
                raise LimitExceeded(
                    f"can't load {document.sides.model}: it shows more than {MAX_LEAVES:,} meshes"
                )
        waiting += [(child, matrix) for child in reversed(node.wholes("children"))]
    return places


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


def _own_matrix(node: Item) -> Array:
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


def _copies(document: Document, node: Item) -> Array:
    given = node.part("extensions", "EXT_mesh_gpu_instancing", "attributes")
    usual = {"TRANSLATION": [0, 0, 0], "ROTATION": [0, 0, 0, 1], "SCALE": [1, 1, 1]}
    found = {
        name: accessors.floats(document, given.whole(name), len(row))
        for name, row in usual.items()
        if name in given
    }
    if not found:
        return IDENTITY_MATRIX[None]
    count, *others = set(map(len, found.values()))
    if others:
        raise BadModel(f"{given.path} differ in length")
    return _matrices(
        *(found[name] if name in found else np.tile(row, (count, 1)) for name, row in usual.items())
    )


def _part(
    document: Document, primitive: Item, materials: Materials, weights: tuple[float, ...]
) -> Part | None:
    given, mode = primitive.part("attributes"), primitive.whole("mode", _TRIANGLES)
    if mode > _FAN:
        raise BadModel(f"{primitive.path} has the unknown mode {mode}")
    if mode < _TRIANGLES or "POSITION" not in given:
        return None
    count = document.one("accessors", given.whole("POSITION")).whole("count")

    def attribute(name: str, *widths: int, source: Item = given) -> Array:
        values = accessors.floats(document, source.whole(name), *widths, finite=name != "NORMAL")
        if len(values) != count:
            raise BadModel(f"{source.path}.{name} has {len(values)} elements, but POSITION has {count}")
        for weight, target in zip(
            weights if source is given else (), primitive.parts("targets"), strict=False
        ):
            if weight and name in target:
                values = values + weight * attribute(name, values.shape[1], source=target)
        return values

    positions = attribute("POSITION", 3)
    corners = (
        accessors.indices(document, primitive.whole("indices"))
        if "indices" in primitive
        else np.arange(count)
    )
    if (corners >= count).any():
        raise BadModel(
            f"{primitive.path} has the index {corners.max()}, out of range: there are {count} vertices"
        )
    if mode == _TRIANGLES and len(corners) % 3:
        raise BadModel(f"{primitive.path} has {len(corners)} corners, which make no whole triangles")
    if len(corners) < 3:
        return None
    faces, material = _faces(corners, mode), materials.of(primitive)
    normals = uvs = colors = None
    if (
        "NORMAL" in given
        and (np.abs(unit_rows(values := attribute("NORMAL", 3))).sum(axis=1) > 0.5)[faces].mean() > 0.5
    ):
        normals = Indexed(values, faces)
    paint, name = material.paint, f"TEXCOORD_{material.coordinates}"
    if paint.pixels is not None and name in given:
        paint, values = materials.wrapped(material, attribute(name, 2))
        uvs = Indexed(values, faces)
    if "COLOR_0" in given:
        values = attribute("COLOR_0", 3, 4)
        alpha = (
            values[:, 3].clip(0, 1) if values.shape[1] == 4 and material.mode == "BLEND" else np.ones(count)
        )
        colors = Indexed(np.column_stack([encoded(values[:, :3]), alpha]), faces)
    return Part(Indexed(positions, faces), np.arange(len(faces)), normals, uvs, colors, paint)


def _faces(corners: Array, mode: int) -> Array:
    if mode == _TRIANGLES:
        return corners.reshape(-1, 3)
    k = np.arange(len(corners) - 2)
    places = (k, k + 1 + k % 2, k + 2 - k % 2) if mode == _STRIP else (k + 1, k + 2, 0 * k)
    faces: Array = corners[np.stack(places, axis=1)]
    return faces
