"""Meshing a chunk's exposed faces in numpy."""

import numpy as np

import p3d
from p3d_kits._voxels.blocks import Layer, Palette
from p3d_kits._voxels.shading import Light, ambient_occlusion, cells_in_front, smooth_light
from p3d_kits._voxels.sides import CORNERS, NORMALS, PICTURES, TOP, UVS, Array, steps_of

# The share of its level that a liquid keeps at a corner beside air, so that it ends in a slope and not a wall.
_BESIDE_AIR = 0.25

Meshes = dict[int, p3d.Shape3d]
"""A chunk's meshes, under their numbers in `Palette.layers`."""


def chunk_shapes(
    padded: Array, palette: Palette, kept: Meshes, occlusion: bool, shade: float, light: Light | None
) -> Meshes:
    """`padded` has a rim of one block from the neighbours. The chunk's first block fills 0..1 on each axis.

    Textured meshes are taken from `kept`, if they are there.
    """
    used = np.flatnonzero(padded[1:-1, :, 1:-1].any(axis=(0, 2)))
    if not len(used):
        return {}
    padded = np.ascontiguousarray(padded[:, : used[-1] + 2])
    light = light and light._replace(levels=np.ascontiguousarray(light.levels[:, : used[-1] + 2]))
    opaque = palette.opaque.take(padded)
    all_cells, all_sides = _exposed_faces(padded, opaque, palette)
    layers, shapes = palette.layer.take(padded.take(all_cells)), {}
    for number in np.flatnonzero(np.bincount(layers)).tolist():
        if number in kept and palette.layers[number].texture is not None:
            shapes[number] = kept[number]
            continue
        layer, own = palette.layers[number], np.flatnonzero(layers == number)
        cells, sides, colors = all_cells[own], all_sides[own], None
        places = np.column_stack(np.unravel_index(cells, padded.shape)) - 1
        if layer.texture is None:
            if light and not layer.glowing:
                colors = smooth_light(opaque, cells, sides, light, occlusion=False)
            shape = _greedy_quads(places, sides, _sag(padded, palette, cells, sides), colors, layer)
        else:
            if light and not layer.glowing:
                colors = smooth_light(opaque, cells_in_front(opaque, cells, sides), sides, light, occlusion)
            elif not layer.glowing:
                colors = ambient_occlusion(opaque, cells, sides, occlusion, shade)[..., None]
            shape = _textured_quads(places, sides, padded.take(cells), colors, layer, palette.columns)
        if light and light.gain > 1:
            shape = shape.material(ambient=light.gain, diffuse=light.gain)
        shapes[number] = shape.glowing() if layer.glowing else shape
    return shapes


def _exposed_faces(padded: Array, opaque: Array, palette: Palette) -> tuple[Array, Array]:
    """The index of the block, and its side. Those of one side come together, and are culled together."""
    inner, steps = np.zeros(padded.shape, bool), steps_of(padded)
    inner[1:-1, 1:-1, 1:-1] = padded[1:-1, 1:-1, 1:-1] != 0
    first, last = steps[0], padded.size - steps[0]
    kinds, clear, own = padded.ravel(), ~opaque.ravel(), inner.ravel()[first:last]
    if palette.has_liquids:
        kinds = palette.body.take(kinds)
    found = []
    for side, step in enumerate((NORMALS @ steps).tolist()):
        beside = slice(first + step, last + step)
        seen = clear[beside]
        if side == TOP and palette.has_liquids:
            seen = seen | (palette.level < 1).take(padded.ravel()[first:last])
        found.append(np.flatnonzero(own & seen & (kinds[beside] != kinds[first:last])) + first)
    return np.concatenate(found), np.repeat(np.arange(6), [len(each) for each in found])


def _sag(padded: Array, palette: Palette, cells: Array, sides: Array) -> Array:
    """(faces, 4): how far each corner is lowered. The fullest cell of a liquid at a corner gives it its height."""
    if not palette.has_liquids:
        return np.zeros((len(cells), 4), np.float32)
    (x_step, y_step, _), corners = steps_of(padded), CORNERS.astype(np.intp)[sides]
    along_x, along_z = (2 * corners[..., 0] - 1) * x_step, 2 * corners[..., 2] - 1
    around = cells[:, None] + np.stack([0 * along_x, along_x, along_z, along_x + along_z])
    kinds, body = padded.take(around), palette.body.take(padded.take(cells))[:, None]
    covered = palette.body.take(padded.take(around + y_step)) == body
    shares = np.where((kinds == 0).any(axis=0) & palette.liquid.take(body), _BESIDE_AIR, 1)
    levels = np.maximum(palette.level.take(kinds) * shares, covered) * (palette.body.take(kinds) == body)
    sag: Array = (1 - levels.max(axis=0)) * CORNERS[sides, :, 1]
    return sag


def _textured_quads(
    places: Array, sides: Array, kinds: Array, colors: Array | None, layer: Layer, columns: int
) -> p3d.Shape3d:
    """`colors` are fractions, (faces, 4, 3); or (faces, 4, 1) for greys."""
    row, column = np.divmod(3 * (kinds.astype(np.intp) - 1) + PICTURES.take(sides), columns)
    uvs = (np.column_stack([column, row])[:, None] + UVS) / columns
    faces = np.arange(4 * len(sides)).reshape(-1, 4)
    if colors is not None:
        # Each square is cut along the diagonal that keeps a dark corner from streaking across it.
        red = colors[..., 0]
        turned = np.abs(red[:, 0] - red[:, 2]) > np.abs(red[:, 1] - red[:, 3])
        faces[turned] = faces[turned][:, [1, 2, 3, 0]]
        colors = colors.reshape(faces.size, -1)
        if colors.shape[1] == 1:
            colors = np.rint(colors * 255).astype(np.uint8).repeat(3, axis=1)
    points = (places.astype(np.float32)[:, None] + CORNERS[sides]).reshape(-1, 3)
    return p3d.mesh(
        layer.color, points, faces, uvs=uvs.reshape(-1, 2), colors=colors, texture=layer.texture, smooth=False
    )


def _greedy_quads(places: Array, sides: Array, sag: Array, colors: Array | None, layer: Layer) -> p3d.Shape3d:
    """Translucent faces are sorted in every frame, so greedy meshing joins neighbours into rectangles."""
    sizes, rows = np.ones_like(places), np.arange(len(sides))
    # Only faces that are the same at all four corners can join, and only with their like.
    corners = np.rint(1023 * (sag[..., None] if colors is None else np.dstack([sag, colors]))).astype(
        np.int64
    )
    codes = corners @ 1024 ** np.arange(corners.shape[2], dtype=np.int64)
    looks = np.where((codes == codes[:, :1]).all(axis=1), codes[:, 0], -1 - rows)
    for axis in range(3):
        others = [k for k in range(3) if k != axis]
        alike = np.column_stack([sides, places[:, others], sizes[:, others], looks[rows]])
        order = np.lexsort((places[:, axis], *alike.T))
        places, sizes, sides, rows, alike = (each[order] for each in (places, sizes, sides, rows, alike))
        goes_on = (alike[1:] == alike[:-1]).all(axis=1) & (np.diff(places[:, axis]) == 1)
        starts = np.flatnonzero(np.append(True, ~goes_on | (NORMALS[sides[1:], axis] != 0)))
        lengths = np.diff(starts, append=len(sides))
        places, sizes, sides, rows = (each[starts] for each in (places, sizes, sides, rows))
        sizes[:, axis] = lengths
    points = (places[:, None] + CORNERS[sides] * sizes[:, None]).astype(np.float32)
    points[..., 1] -= sag[rows]
    sheets = p3d.mesh(
        layer.color,
        points.reshape(-1, 3),
        np.arange(4 * len(rows)).reshape(-1, 4),
        colors=None if colors is None else colors[rows].reshape(-1, 3),
        smooth=False,
    )
    return sheets.material(two_sided=True).fade(layer.alpha)
