"""Transforms as glTF nodes, which hold only a translation, a rotation and a scale."""

import numpy as np

from p3d._formats.export.glb_file import GlbFile, Json
from p3d_core._geometry.arrays import Array, Doubles, unit_rows

_USUAL = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


def add_nodes(file: GlbFile, matrices: Doubles, contents: list[Json]) -> list[int]:
    """The root nodes that put each of `contents` under its own one of (N, 3, 4) transforms.

    A shear takes two nodes: by the singular value decomposition, it is a turn, a stretch and another turn.
    """
    turns, scales, sheared = _decomposed(matrices)
    inner_turns = np.tile(np.eye(3), (len(matrices), 1, 1))
    turns[sheared], scales[sheared], inner_turns[sheared] = np.linalg.svd(matrices[sheared, :, :3])
    for each, columns in ((turns, turns.swapaxes(1, 2)), (inner_turns, inner_turns)):
        mirrors = np.linalg.det(each) < 0
        columns[mirrors, 0] *= -1
        scales[mirrors, 0] *= -1
    parts = matrices[..., 3], _quaternions(turns), scales, _quaternions(inner_turns), sheared
    roots = []
    for content, *own, inner, is_sheared in zip(contents, *(each.tolist() for each in parts), strict=True):
        if is_sheared:
            content = {"children": [file.add("nodes", {"rotation": inner, **content})]}
        fields = {name: value for name, value in zip(_USUAL, own, strict=True) if value != _USUAL[name]}
        roots.append(file.add("nodes", fields | content))
    return roots


def add_crowd(file: GlbFile, matrices: Doubles, mesh: int) -> list[int]:
    """As `add_nodes` for one mesh, with EXT_mesh_gpu_instancing. Viewers take no mirror or shear in that."""
    turns, scales, sheared = _decomposed(matrices)
    alone = sheared | (np.linalg.det(turns) < 0)
    roots = add_nodes(file, matrices[alone], [{"mesh": mesh}] * int(alone.sum()))
    if alone.all():
        return roots
    # Measured from one of them, so that a crowd far from the origin keeps its digits in float32.
    shifts = matrices[~alone, :, 3]
    node: Json = {"mesh": mesh, "translation": shifts[0].tolist()}
    arrays = {
        "TRANSLATION": shifts - shifts[0],
        "ROTATION": _quaternions(turns[~alone]),
        "SCALE": scales[~alone],
    }
    attributes = {
        name: file.accessor(values)
        for name, values in arrays.items()
        if name == "TRANSLATION" or (values != _USUAL[name.lower()]).any()
    }
    file.extend(node, "EXT_mesh_gpu_instancing", {"attributes": attributes}, required=True)
    return [*roots, file.add("nodes", node)]


def _decomposed(matrices: Doubles) -> tuple[Array, Array, Array]:
    """Unit axes, their lengths, and which transforms have axes that are not three at right angles."""
    scales = np.linalg.norm(matrices[..., :3], axis=1)
    turns = matrices[..., :3] / scales[:, None].clip(1e-300)
    return turns, scales, (np.abs(turns.swapaxes(1, 2) @ turns - np.eye(3)) > 1e-6).any(axis=(1, 2))


def _quaternions(turns: Array) -> Array:
    """(N, 4) as x, y, z, w. Each row of the table is a multiple of the answer, and the largest is the most exact."""
    (a, b, c), (d, e, f), (g, h, i) = turns.transpose(1, 2, 0)
    table = np.array(
        [
            (1 + a - e - i, b + d, c + g, h - f),
            (b + d, 1 - a + e - i, f + h, c - g),
            (c + g, f + h, 1 - a - e + i, d - b),
            (h - f, c - g, d - b, 1 + a + e + i),
        ]
    )
    return unit_rows(table[table.diagonal().argmax(axis=1), :, np.arange(len(turns))]).clip(-1, 1)
