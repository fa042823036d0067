"""A user's array of pixels as RGBA bytes."""

import numpy as np

from p3d_core import checks
from p3d_core._errors import MAX_TEXTURE_PIXELS, LimitExceeded
from p3d_core._geometry.arrays import Array, Bytes


def array_pixels(array: Array, name: str) -> Bytes:
    """New uint8 (height, width, 4) from grey or RGB, with or without alpha. Masked pixels are transparent."""
    if array.dtype != np.uint8:
        fix = "(array * 255).astype('uint8') if it runs from 0 to 1, else array.astype('uint8')"
        raise TypeError(f"{name} must be a uint8 array, got {array.dtype}: use {fix}")
    if array.ndim < 2 or array.shape[2:] not in [(), (1,), (2,), (3,), (4,)]:
        wanted = "(height, width), (height, width, 3) or (height, width, 4)"
        raise ValueError(f"{name} must have shape {wanted}, got {array.shape}")
    height, width = array.shape[:2]
    check_texture_size(name, width, height)
    channels = np.atleast_3d(np.asarray(array))
    if channels.shape[2] == 4:
        pixels = channels.copy()
    else:
        pixels = np.full((height, width, 4), 255, np.uint8)
        for target, source in enumerate([(0, 0, 0), (0, 0, 0, 1), (0, 1, 2)][channels.shape[2] - 1]):
            pixels[..., target] = channels[..., source]
    if checks.is_masked(array):
        pixels[np.atleast_3d(np.ma.getmaskarray(array)).any(axis=2)] = 0
    return pixels


def check_texture_size(name: str, width: int, height: int) -> None:
    if width * height > MAX_TEXTURE_PIXELS:
        raise LimitExceeded(
            f"{name} is {width:,} × {height:,} pixels, past the limit of {MAX_TEXTURE_PIXELS:,} "
            "(8,192²) in a texture: make it smaller"
        )
    if not width or not height:
        raise ValueError(f"{name} is {width} × {height} pixels: a texture needs at least one pixel")
