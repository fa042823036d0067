"""Textures on the GPU, with the core's own mipmap levels so that every backend shrinks them alike."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d import LimitExceeded
from p3d.backend import Bitmap, Marks, Sampler
from p3d_gl._context import Context
from p3d_gpu.atlas import AtlasLayout, atlas_layouts
from p3d_gpu.marks import mark_texels

_TEXTURE_2D, _MAX_LEVEL, _RGBA8, _RGBA, _UNSIGNED_BYTE = 0x0DE1, 0x813D, 0x8058, 0x1908, 0x1401
_SRGB8_ALPHA8, _RGB9_E5, _RGB, _UNSIGNED_INT_5_9_9_9_REV = 0x8C43, 0x8C3D, 0x1907, 0x8C3E


class GpuTexture(NamedTuple):
    texture: Any
    cell_size: tuple[float, float]
    """The width and height of one cell of the first level."""
    levels: int = 1
    level_span: tuple[int, int] = (0, 0)

    def release(self) -> None:
        self.texture.release()


def upload_texture(context: Context, sampler: Sampler, limit: int) -> tuple[GpuTexture, int]:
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
    texture = context.gl.texture((width, height), 4, levels[0], internal_format=_format(sampler))
    texture.use()
    for number, level in enumerate(levels[1:], 1):
        size = level.shape[1::-1]
        context.calls.TexImage2D(
            _TEXTURE_2D, number, _format(sampler), *size, 0, _RGBA, _UNSIGNED_BYTE, level.ctypes.data
        )
    context.calls.TexParameteri(_TEXTURE_2D, _MAX_LEVEL, len(levels) - 1)
    return GpuTexture(texture, (width, height), len(levels)), sum(level.nbytes for level in levels)


def upload_radiance(context: Context, texels: NDArray[np.uint32]) -> tuple[Any, int]:
    """A bilinear texture that repeats only across, from RGB9_E5."""
    texture = context.gl.texture(texels.shape[::-1], 4)
    texture.repeat_y = False
    texture.use()
    context.calls.TexImage2D(
        _TEXTURE_2D, 0, _RGB9_E5, *texture.size, 0, _RGB, _UNSIGNED_INT_5_9_9_9_REV, texels.ctypes.data
    )
    return texture, texels.nbytes


def upload_marks(gl: Any, marks: Marks, limit: int) -> tuple[Any, int]:
    texels = mark_texels(marks)
    height, width = texels.shape[:2]
    if width > limit:
        raise LimitExceeded(f"a shape has more than {limit**2:,} points, which is this OpenGL driver's limit")
    texture = gl.texture((width, height), 4, texels, dtype="u4")
    texture.filter = gl.NEAREST, gl.NEAREST
    return texture, texels.nbytes


def _format(sampler: Sampler) -> int:
    """A driver decodes sRGB before it filters."""
    return _SRGB8_ALPHA8 if sampler.encoding == "srgb" else _RGBA8


def _upload_atlas(gl: Any, sampler: Sampler, limit: int) -> tuple[GpuTexture, int]:
    levels, layout = _fitted_atlas(sampler, limit)
    image = np.zeros((*layout.size[::-1], 4), np.uint8)
    for level, (left, top) in zip(levels, layout.corners, strict=True):
        pixels = level.swapaxes(1, 2).reshape(sampler.tiles[1] * level.shape[2], -1, 4)
        image[top : top + pixels.shape[0], left : left + pixels.shape[1]] = pixels
    height, width = levels[0].shape[2:4]
    texture = gl.texture(layout.size, 4, image, internal_format=_format(sampler))
    return GpuTexture(texture, (width, height), len(levels), layout.level_span), image.nbytes


def _fitted_atlas(sampler: Sampler, limit: int) -> tuple[list[NDArray[np.uint8]], AtlasLayout]:
    """The largest levels that fit into one texture, and their layout."""
    levels, skipped = sampler.levels(), 0
    while chain := levels[skipped:] if sampler.mipmaps else levels[skipped : skipped + 1]:
        height, width = chain[0].shape[2:4]
        for layout in atlas_layouts(sampler.tiles, (width, height), len(chain)):
            if max(layout.size) <= limit:
                return chain, layout
        if not (sampler.mipmaps or skipped):
            levels = replace(sampler, mipmaps=True).levels()
        skipped += 1
    raise LimitExceeded(f"an atlas has more than {limit} cells on a side, which is this driver's limit")
