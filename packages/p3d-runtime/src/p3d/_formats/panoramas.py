"""Any image file as linear radiance."""

import io
from importlib.util import find_spec

import numpy as np

from p3d._formats.exr import EXR_SIGNATURE, decode_exr
from p3d._formats.hdr import HDR_SIGNATURE, decode_hdr
from p3d._formats.images import decode_image
from p3d_core._geometry.arrays import Array, Floats
from p3d_core._surface.srgb import to_linear


def decode_radiance(data: bytes, name: str) -> Floats:
    """float32 (height, width, 3), whatever the file's suffix says. `name` is for messages."""
    if data.startswith(HDR_SIGNATURE):
        return decode_hdr(data, name)
    if data.startswith(EXR_SIGNATURE):
        return decode_exr(data, name)
    return radiance_of(_in_full_depth(data, decode_image(data, name)[..., :3]))


def radiance_of(levels: Array) -> Floats:
    """From sRGB in 8 or 16 bits."""
    white = np.iinfo(levels.dtype).max
    light: Floats = to_linear(np.arange(white + 1) / white).astype(np.float32)[levels]
    return light


def _in_full_depth(data: bytes, levels: Array) -> Array:
    """The 16 bits of a PNG that has them, whose dark parts matter in a strong light. Pillow keeps only 8."""
    if not (data.startswith(b"\x89PNG") and data[24] == 16 and find_spec("PIL")):
        return levels
    from PIL import Image

    with Image.open(io.BytesIO(data)) as image:
        if image.mode.startswith("I"):
            deep = np.asarray(image, np.uint16)[..., None].repeat(3, axis=2)
        elif (tile := image.tile[0]).args in ("RGB;16B", "RGBA;16B"):
            # Read in the other byte order, it gives the low bytes.
            image.tile = [tile._replace(args=f"{image.mode};16L")]
            low = np.asarray(image)[..., :3]
            with Image.open(io.BytesIO(data)) as again:
                deep = np.asarray(again, np.uint16)[..., :3] << 8 | low
        else:
            return levels
    # A colour profile or an orientation was applied only to the 8 bits.
    agree = deep.shape == levels.shape and np.abs((deep >> 8).astype(np.int16) - levels).max() <= 1
    return deep if agree else levels
