"""The points and lines of a model, which are submeshes with one or two corners to a face."""

import numpy as np

from p3d._formats.models.imported_material import ImportedMaterial
from p3d._formats.models.imported_mesh import Indexed, Submesh
from p3d_core._geometry.arrays import Array, Bytes, unit_rows
from p3d_core._geometry.marks import PIECE
from p3d_core._kinds.marks import check_mark_count, marks_shape
from p3d_core._scene.appearance import appearance_of
from p3d_core._scene.shape3d import Shape3d
from p3d_core._surface.color import Color
from p3d_core._surface.srgb import to_linear, to_srgb
from p3d_core._surface.texture import PixelSource, Texture

_POINT_SIZE, _LINE_WIDTH = 3, 1
# Marks are unlit, so the light gray of unpainted faces would hardly show on white.
_UNPAINTED_LINES = Color(96, 104, 116)
_HEIGHT_RAMP = np.array([(58, 52, 140), (36, 120, 170), (40, 170, 130), (170, 195, 50), (240, 150, 40)])
_TO_LIGHT = unit_rows(np.array([0.3, 0.8, 0.5]))


def marks_submesh(
    positions: Array,
    ends: Array | None = None,
    colors: Array | None = None,
    normals: Array | None = None,
    material: ImportedMaterial | None = None,
) -> Submesh:
    """`ends` is (N, 1) or (N, 2) vertices, or `None` for a point at each. Colours are RGBA, in 0..1 or uint8."""
    corners = np.arange(len(positions), dtype=np.int32)[:, None] if ends is None else ends
    return Submesh(
        Indexed(positions, corners),
        np.broadcast_to(0, len(corners)),
        None if normals is None else Indexed(normals, corners),
        colors=None if colors is None else Indexed(colors, corners),
        material=material or ImportedMaterial(),
    )


def polyline_segments(vertices: Array, counts: Array) -> Array:
    """(N, 2): the segments of lines whose vertices lie end to end, with `counts` in each."""
    goes_on = np.ones(len(vertices), bool)
    goes_on[counts.cumsum() - 1] = False
    starts = np.flatnonzero(goes_on)
    return np.column_stack([vertices[starts], vertices[starts + 1]])


def imported_marks(submesh: Submesh, color: Color | None) -> Shape3d:
    """`color` paints what the file does not. Without it, a cloud is coloured by height, so that its shape shows."""
    material, corners = submesh.material, submesh.positions.corners
    name, size = ("point_cloud", _POINT_SIZE) if corners.shape[1] == 1 else ("line_segments", _LINE_WIDTH)
    check_mark_count("load_model", corners.size)
    positions = submesh.positions.values.take(corners, axis=0)
    levels = None if submesh.colors is None else _bytes(submesh.colors.values).take(corners, axis=0)
    if material.texture is not None and submesh.uvs is not None:
        texels = _texels(material.texture, submesh.uvs.values).take(submesh.uvs.corners, axis=0)
        levels = texels if levels is None else _bytes(levels / 255 * texels / 255)
    if material.color is not None:
        color = _shown_color(material)
    elif levels is not None:
        color = Color(255, 255, 255)
    elif color is None and corners.shape[1] == 1:
        normals = None if submesh.normals is None else submesh.normals.values.take(corners[:, 0], axis=0)
        color, levels = Color(255, 255, 255), _by_height(positions[:, 0, 1], normals)[:, None]
    look = appearance_of("load_model", color or _UNPAINTED_LINES)
    # Scanners mark the points that they missed with NaN.
    missing = np.isnan(positions[..., 0] + positions[..., 1] + positions[..., 2]).any(axis=1)
    shape = marks_shape(name, look, positions, levels, submesh.mark_size or size, missing)
    shape = shape.material(additive=True) if material.fields.get("additive") else shape
    return shape.fade(material.alpha) if material.alpha < 1 else shape


def _shown_color(material: ImportedMaterial) -> Color:
    """Its colour and its own light together, as glTF shows a mark that has no normal."""
    light, emission = to_linear(np.array(material.color)), material.fields.get("emission")
    if isinstance(emission, Color) and "emission_map" not in material.fields:
        light = light + to_linear(np.divide(emission, 255)) * np.array(
            material.fields.get("emission_strength", 1)
        )
    return Color(*(255 * to_srgb(light.clip(0, 1))).tolist())


def _bytes(levels: Array) -> Bytes:
    result: Bytes = levels if levels.dtype == np.uint8 else (levels.clip(0, 1) * 255 + 0.5).astype(np.uint8)
    return result


def _texels(texture: Texture, uvs: Array) -> Bytes:
    """The nearest to each vertex."""
    assert isinstance(texture._source, PixelSource)
    pixels = texture._source.pixels
    sides = np.array(pixels.shape[1::-1])
    uvs = uvs if texture.repeat is False else np.where(uvs == 1, uvs, uvs % 1)
    x, y = np.nan_to_num(uvs * sides).clip(0, sides - 1).astype(np.intp).T
    result: Bytes = pixels[y, x]
    return result


def _by_height(heights: Array, normals: Array | None) -> Bytes:
    """RGBA from low to high, and darker where a normal is turned from the light."""
    some = heights[:: len(heights) // PIECE + 1]
    some = some[np.isfinite(some)]
    # A few stray points must not squeeze the ramp.
    low, high = np.percentile(some, (1, 99)) if len(some) else (0, 0)
    stops, levels = np.linspace(low, high, len(_HEIGHT_RAMP)), np.full((len(heights), 4), 255, np.uint8)
    for start in range(0, len(heights), PIECE):
        rows, light = slice(start, start + PIECE), np.ones(1)
        if normals is not None:
            light = 0.55 + 0.45 * np.nan_to_num(np.abs(unit_rows(normals[rows]) @ _TO_LIGHT))
        for channel, ramp in enumerate(_HEIGHT_RAMP.T):
            shades = np.interp(heights[rows], stops, ramp) if high > low else ramp[1]
            levels[rows, channel] = np.nan_to_num(shades) * light
    return levels
