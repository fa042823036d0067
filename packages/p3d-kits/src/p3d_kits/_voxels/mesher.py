"""Meshing a chunk's exposed faces in numpy, with ambient occlusion at each vertex."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import p3d
from p3d_kits._voxels.blocks import Layer, Palette

Array = NDArray[Any]

# For each side of a block: its normal, and the ways right and up as seen from outside.
_NORMALS, _RIGHTS, _UPS = np.array(
    [
        [(1, 0, 0), (0, 0, -1), (0, 1, 0)],
        [(-1, 0, 0), (0, 0, 1), (0, 1, 0)],
        [(0, 1, 0), (1, 0, 0), (0, 0, -1)],
        [(0, -1, 0), (1, 0, 0), (0, 0, 1)],
        [(0, 0, 1), (1, 0, 0), (0, 1, 0)],
        [(0, 0, -1), (-1, 0, 0), (0, 1, 0)],
    ]
).swapaxes(0, 1)
_PICTURES = np.array([0, 0, 1, 2, 0, 0])
# The corners of a face, counter-clockwise from its bottom left.
_ACROSS, _ALONG = np.array([(-1, 1, 1, -1), (-1, -1, 1, 1)])
_SIDEWAYS, _UPWARDS = _ACROSS[:, None] * _RIGHTS[:, None], _ALONG[:, None] * _UPS[:, None]
_CORNERS = ((1 + _NORMALS[:, None] + _SIDEWAYS + _UPWARDS) / 2).astype(np.float32)
_UVS = np.column_stack([1 + _ACROSS, 1 - _ALONG]) / 2
# The brightness that a block lends to the corners around it.
_BESIDE_A_BLOCK = 0.35


def chunk_shapes(padded: Array, palette: Palette, occlusion: bool, shade: float) -> list[p3d.Shape3d]:
    """`padded` has a rim of one block from the neighbours. The chunk's first block fills 0..1 on each axis."""
    used = np.flatnonzero(padded[1:-1, :, 1:-1].any(axis=(0, 2)))
    if not len(used):
        return []
    padded = np.ascontiguousarray(padded[:, : used[-1] + 2])
    opaque = palette.opaque.take(padded)
    steps = np.array([padded.shape[1] * padded.shape[2], padded.shape[2], 1])
    cells, sides = _exposed_faces(padded, opaque, steps)
    kinds = padded.take(cells)
    places = np.column_stack(np.unravel_index(cells, padded.shape)) - 1
    layers, shapes = palette.layer.take(kinds), []
    for number in np.flatnonzero(np.bincount(layers)).tolist():
        layer, own = palette.layers[number], np.flatnonzero(layers == number)
        if layer.texture is None:
            shape = _greedy_quads(places[own], sides[own], layer)
        else:
            light = (
                None
                if layer.glowing
                else _ambient_occlusion(opaque, cells[own], sides[own], steps, occlusion, shade)
            )
            shape = _textured_quads(places[own], sides[own], kinds[own], light, layer, palette.columns)
        shapes.append(shape.glowing() if layer.glowing else shape)
    return shapes


def _exposed_faces(padded: Array, opaque: Array, steps: Array) -> tuple[Array, Array]:
    """The index of the block, and its side. Those of one side come together, and are culled together."""
    inner = np.zeros(padded.shape, bool)
    inner[1:-1, 1:-1, 1:-1] = padded[1:-1, 1:-1, 1:-1] != 0
    first, last = steps[0], padded.size - steps[0]
    kinds, clear, own = padded.ravel(), ~opaque.ravel(), inner.ravel()[first:last]
    found = []
    for step in (_NORMALS @ steps).tolist():
        beside = slice(first + step, last + step)
        found.append(np.flatnonzero(own & clear[beside] & (kinds[beside] != kinds[first:last])) + first)
    return np.concatenate(found), np.repeat(np.arange(6), [len(each) for each in found])


def _ambient_occlusion(
    opaque: Array, cells: Array, sides: Array, steps: Array, occlusion: bool, shade: float
) -> Array:
    """(faces, 4): at each corner, the mean of the four cells in front of it."""
    light = np.ones(opaque.shape, np.float32)
    if shade < 1:
        light[np.logical_or.accumulate(opaque[:, ::-1], axis=1)[:, ::-1]] = shade
    front = (cells + (_NORMALS @ steps).take(sides))[:, None]
    own = light.take(front)
    if not occlusion:
        return np.repeat(own, 4, axis=1)
    beside, above = front + (_SIDEWAYS @ steps)[sides], front + (_UPWARDS @ steps)[sides]
    diagonal = beside + above - front
    a, b = opaque.take(beside), opaque.take(above)
    # Between two blocks, the cell on the diagonal lends no light.
    around = (a, beside), (b, above), (opaque.take(diagonal) | a & b, diagonal)
    total: Array = own + sum(np.where(closed, own * _BESIDE_A_BLOCK, light.take(at)) for closed, at in around)
    return total / 4


def _textured_quads(
    places: Array, sides: Array, kinds: Array, light: Array | None, layer: Layer, columns: int
) -> p3d.Shape3d:
    row, column = np.divmod(3 * (kinds.astype(np.intp) - 1) + _PICTURES.take(sides), columns)
    uvs = (np.column_stack([column, row])[:, None] + _UVS) / columns
    faces, colors = np.arange(4 * len(sides)).reshape(-1, 4), None
    if light is not None:
        # Each square is cut along the diagonal that keeps a dark corner from streaking across it.
        turned = np.abs(light[:, 0] - light[:, 2]) > np.abs(light[:, 1] - light[:, 3])
        faces[turned] = faces[turned][:, [1, 2, 3, 0]]
        colors = np.rint(light.reshape(-1, 1) * 255).astype(np.uint8).repeat(3, axis=1)
    points = (places.astype(np.float32)[:, None] + _CORNERS[sides]).reshape(-1, 3)
    return p3d.mesh(
        layer.color, points, faces, uvs=uvs.reshape(-1, 2), colors=colors, texture=layer.texture, smooth=False
    )


def _greedy_quads(places: Array, sides: Array, layer: Layer) -> p3d.Shape3d:
    """Translucent faces are sorted in every frame, so greedy meshing joins neighbours into rectangles."""
    sizes = np.ones_like(places)
    for axis in range(3):
        others = [k for k in range(3) if k != axis]
        alike = np.column_stack([sides, places[:, others], sizes[:, others]])
        order = np.lexsort((places[:, axis], *alike.T))
        places, sizes, sides, alike = places[order], sizes[order], sides[order], alike[order]
        goes_on = (alike[1:] == alike[:-1]).all(axis=1) & (np.diff(places[:, axis]) == 1)
        starts = np.flatnonzero(np.append(True, ~goes_on | (_NORMALS[sides[1:], axis] != 0)))
        lengths = np.diff(starts, append=len(sides))
        places, sizes, sides = places[starts], sizes[starts], sides[starts]
        sizes[:, axis] = lengths
    points = (places[:, None] + _CORNERS[sides] * sizes[:, None]).reshape(-1, 3).astype(np.float32)
    sheets = p3d.mesh(layer.color, points, np.arange(len(points)).reshape(-1, 4), smooth=False)
    return sheets.material(two_sided=True).fade(layer.alpha)
