"""Supersampling antialiasing (SSAA) with a box filter, for backends that have no antialiasing of their own."""

import itertools

import numpy as np

from p3d_core._errors import MAX_SIDE
from p3d_core._geometry.arrays import Bytes

_MOST_PIXELS = 8192**2


def sample_count(size: tuple[int, int]) -> int:
    """Samples along each side of a pixel: 3, or fewer where the larger frame would be too large."""
    width, height = size
    fitting = (n for n in (3, 2) if n * max(size) <= MAX_SIDE and n * n * width * height <= _MOST_PIXELS)
    return next(fitting, 1)


def reduce(pixels: Bytes, samples: int) -> Bytes:
    """The mean of each square of `samples` pixels a side. Colours are weighted by their alpha."""
    from PIL import Image

    pixels = np.ascontiguousarray(pixels)
    # Read as CMYK, the four channels are averaged apart. As RGBA, Pillow would round the colours times
    # alpha to 8 bits, which shifts faint ones, and would take longer.
    size = pixels.shape[1], pixels.shape[0]
    result = np.array(Image.frombuffer("CMYK", size, pixels, "raw", "CMYK", 0, 1).reduce(samples))
    alpha = result[..., 3]
    rows, columns = np.nonzero((alpha != 0) & (alpha != 255))
    colors, weights = np.zeros((len(rows), 3), np.uint32), np.zeros((len(rows), 1), np.uint32)
    for y, x in itertools.product(range(samples), repeat=2):
        sample = pixels[y::samples, x::samples][rows, columns].astype(np.uint32)
        colors += sample[:, :3] * sample[:, 3:]
        weights += sample[:, 3:]
    result[rows, columns, :3] = (colors + weights // 2) // weights
    return result
