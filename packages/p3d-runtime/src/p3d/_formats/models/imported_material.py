"""A model's material, in terms that all formats share, as far as p3d can show it."""

from dataclasses import dataclass

import numpy as np

from p3d_core._geometry.arrays import Array, Bytes


@dataclass(frozen=True, slots=True, eq=False)
class ImportedMaterial:
    color: tuple[float, float, float] | None = None
    """sRGB, from 0 to 1. It multiplies vertex colours and the image."""
    alpha: float = 1
    pixels: Bytes | None = None
    uv_matrix: Array | None = None
    """(2, 3), for coordinates from the image's top left."""
    repeat: bool | None = None
    smooth: bool | None = None
    two_sided: bool = False
    glow: float = 0


def resized(pixels: Bytes, like: Bytes) -> Bytes:
    from PIL import Image

    return np.asarray(Image.fromarray(pixels).resize(like.shape[1::-1], Image.Resampling.BILINEAR))


def with_alpha(pixels: Bytes | None, mask: Bytes) -> Bytes:
    """An image, or white, with the alpha of a mask; or if that has none, with its brightness as alpha."""
    if pixels is mask:
        return mask
    result = np.full_like(mask, 255) if pixels is None else pixels.copy()
    result[..., 3] = resized(np.ascontiguousarray(mask[..., 3 if mask[..., 3].min() < 255 else 1]), result)
    return result
