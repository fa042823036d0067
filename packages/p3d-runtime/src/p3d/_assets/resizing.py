"""Stretching a part of an RGBA image to a size."""

import math
from importlib.util import find_spec

import numpy as np

from p3d._assets.scanline_fill import Box
from p3d_core._geometry.arrays import Array, Bytes, Floats

_HAS_PILLOW = find_spec("PIL") is not None


def resized(pixels: Bytes, width: int, height: int, part: Box, smooth: bool) -> Bytes:
    """The `part` of the image as it would be at `width` × `height`. Transparent pixels leave no fringe."""
    left, top, right, bottom = part
    rows, columns = pixels.shape[:2]
    if (rows, columns) == (height, width):
        return pixels[top:bottom, left:right]
    down, across = _centres(top, bottom, rows, height), _centres(left, right, columns, width)
    if not smooth:
        chosen = pixels.view(np.uint32).take(down.astype(np.intp), 0, mode="clip")
        return chosen.take(across.astype(np.intp), 1, mode="clip").view(np.uint8)
    if not _HAS_PILLOW:
        return _bilinear(pixels, down, across, rows / height, columns / width)
    # The same filter, several times as quick.
    from PIL import Image

    box = left * columns / width, top * rows / height, right * columns / width, bottom * rows / height
    size = right - left, bottom - top
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR, box))


def _centres(first: int, stop: int, texels: int, size: int) -> Array:
    """Where the middles of these pixels lie among the texels."""
    result: Array = (np.arange(first, stop, dtype=np.float64) + 0.5) * texels / size
    return result


def _bilinear(pixels: Bytes, down: Array, across: Array, step_down: float, step_across: float) -> Bytes:
    planes = pixels.transpose(2, 0, 1).astype(np.float32, order="C")
    opaque = pixels[..., 3].min() == 255
    if not opaque:
        planes[:3] *= planes[3] / 255
    planes = _filtered(_filtered(planes, 2, across, step_across), 1, down, step_down)
    if not opaque:
        planes[:3] *= 255 / planes[3].clip(1e-6)
    planes += 0.5
    return planes.transpose(1, 2, 0).astype(np.uint8, order="C")


def _filtered(planes: Floats, axis: int, centres: Array, step: float) -> Floats:
    """A triangle filter along one axis, which widens as the image shrinks."""
    radius = max(step, 1)
    texels = np.ceil(centres - radius - 0.5) + np.arange(math.ceil(2 * radius))[:, None]
    weights = (1 - np.abs(texels + 0.5 - centres) / radius).clip(0)
    weights[(texels < 0) | (texels >= planes.shape[axis])] = 0
    weights = (weights / weights.sum(axis=0)).astype(np.float32)
    total: Floats | None = None
    for places, shares in zip(texels.astype(np.intp), weights, strict=True):
        tap: Floats = planes.take(places, axis, mode="clip")
        tap *= shares[:, None] if axis == 1 else shares
        total = tap if total is None else np.add(total, tap, out=total)
    assert total is not None
    return total
