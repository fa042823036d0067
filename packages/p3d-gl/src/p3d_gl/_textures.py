"""Textures on the GPU, with the core's own mipmap levels so that every backend shrinks them alike."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d import LimitExceeded
from p3d.backend import Bitmap, Sampler
from p3d_gl._context import Context

_TEXTURE_2D, _MAX_LEVEL, _RGBA8, _RGBA, _UNSIGNED_BYTE = 0x0DE1, 0x813D, 0x8058, 0x1908, 0x1401


class Picture(NamedTuple):
    texture: Any
    cell: tuple[float, float]
    """The width and height of one cell of the first level."""
    levels: int = 1

    @property
    def axis(self) -> tuple[int, int]:
        """Along which the levels of an atlas lie."""
        return (1, 0) if self.cell[0] >= self.cell[1] else (0, 1)

    def release(self) -> None:
        self.texture.release()


def upload_texture(context: Context, sampler: Sampler, limit: int) -> tuple[Picture, int]:
    """One with more than `limit` texels on a side is shrunk."""
    if sampler.tiles != (1, 1):
        return _upload_atlas(context.gl, sampler, limit)
    height, width = sampler.bitmap.pixels.shape[:2]
    if max(width, height) > limit:
        from PIL import Image

        width, height = min(width, limit), min(height, limit)
        image = Image.fromarray(sampler.bitmap.pixels).resize((width, height), Image.Resampling.BOX)
        sampler = replace(sampler, bitmap=Bitmap.of(np.array(image)))
    levels = [np.ascontiguousarray(level[0, 0]) for level in sampler.levels()]
    texture = context.gl.texture((width, height), 4, levels[0])
    texture.use()
    for number, level in enumerate(levels[1:], 1):
        size = level.shape[1::-1]
        context.calls.TexImage2D(
            _TEXTURE_2D, number, _RGBA8, *size, 0, _RGBA, _UNSIGNED_BYTE, level.ctypes.data
        )
    context.calls.TexParameteri(_TEXTURE_2D, _MAX_LEVEL, len(levels) - 1)
    return Picture(texture, (width, height), len(levels)), sum(level.nbytes for level in levels)


def _upload_atlas(gl: Any, sampler: Sampler, limit: int) -> tuple[Picture, int]:
    levels = sampler.levels()
    if max(_room(levels)) > limit:
        smaller = levels if sampler.mipmaps else replace(sampler, mipmaps=True).levels()
        chains = (smaller[k:] if sampler.mipmaps else smaller[k : k + 1] for k in range(len(smaller)))
        levels = next((chain for chain in chains if max(_room(chain)) <= limit), [])
        if not levels:
            raise LimitExceeded(
                f"an atlas has more than {limit} cells on a side, which is this driver's limit"
            )
    rows, columns, height, width, _ = levels[0].shape
    sheet = np.zeros((*_room(levels), 4), np.uint8)
    for number, level in enumerate(levels):
        # As `p3d_level` in texture.glsl finds it.
        start = 2 * max(width, height) - (2 * max(width, height) >> number)
        left, top = (start * columns, 0) if width >= height else (0, start * rows)
        pixels = level.swapaxes(1, 2).reshape(rows * level.shape[2], -1, 4)
        sheet[top : top + pixels.shape[0], left : left + pixels.shape[1]] = pixels
    return Picture(gl.texture(sheet.shape[1::-1], 4, sheet), (width, height), len(levels)), sheet.nbytes


def _room(levels: list[NDArray[np.uint8]]) -> tuple[int, int]:
    """The height and width of an image that holds all levels of an atlas."""
    rows, columns, height, width, _ = levels[0].shape
    times = min(len(levels), 2)
    return (
        (rows * height, times * columns * width)
        if width >= height
        else (times * rows * height, columns * width)
    )
