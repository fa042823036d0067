"""From a Pillow image in any mode, or an array, to RGBA bytes."""

import io
from typing import TYPE_CHECKING

import numpy as np

from p3d._errors import MAX_TEXTURE_PIXELS, LimitExceeded
from p3d._geometry.arrays import Array, Bytes, sealed

if TYPE_CHECKING:
    from PIL.Image import Image


def image_pixels(image: "Image", name: str = "the image") -> Bytes:
    """New read-only uint8 (height, width, 4) with straight alpha, upright as a photo viewer shows it."""
    from PIL import ImageOps

    _check_size(name, *image.size)
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I") or image.mode == "F":
        return _deep_grey(image)
    if image.mode == "La":
        image = image.convert("LA")
    if image.info.get("icc_profile") and image.mode in ("RGB", "RGBA", "P", "CMYK"):
        image = _in_srgb(image)
    return sealed(np.asarray(image if image.mode == "RGBA" else image.convert("RGBA")), np.uint8)


def array_pixels(array: Array, name: str) -> Bytes:
    """New uint8 (height, width, 4) from grey or RGB, with or without alpha. `name` is for messages."""
    if array.dtype != np.uint8:
        mend = "(array * 255).astype('uint8') if it runs from 0 to 1, else array.astype('uint8')"
        raise TypeError(f"{name} must be a uint8 array, got {array.dtype}: use {mend}")
    if array.ndim < 2 or array.shape[2:] not in [(), (1,), (2,), (3,), (4,)]:
        wanted = "(height, width), (height, width, 3) or (height, width, 4)"
        raise ValueError(f"{name} must have shape {wanted}, got {array.shape}")
    height, width = array.shape[:2]
    _check_size(name, width, height)
    channels = np.atleast_3d(array)
    if channels.shape[2] == 4:
        return channels.copy()
    pixels = np.full((height, width, 4), 255, np.uint8)
    for target, source in enumerate([(0, 0, 0), (0, 0, 0, 1), (0, 1, 2)][channels.shape[2] - 1]):
        pixels[..., target] = channels[..., source]
    return pixels


def on_white(image: "Image") -> "Image":
    """RGB from RGBA, for a format that has no alpha."""
    from PIL import Image

    paper = Image.new("RGB", image.size, "white")
    paper.paste(image, mask=image)
    return paper


def _check_size(name: str, width: int, height: int) -> None:
    if width * height > MAX_TEXTURE_PIXELS:
        raise LimitExceeded(
            f"{name} is {width:,} × {height:,} pixels, past the limit of {MAX_TEXTURE_PIXELS:,} "
            "(8,192²) in a texture: make it smaller"
        )
    if not width or not height:
        raise ValueError(f"{name} is {width} × {height} pixels: a texture needs at least one pixel")


def _in_srgb(image: "Image") -> "Image":
    """A profile that is damaged, or is for other channels, is ignored, as a browser does."""
    from PIL import ImageCms

    source = image if image.mode == "CMYK" else image.convert("RGBA")
    profile, srgb = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
    mode = "RGB" if image.mode == "CMYK" else "RGBA"
    try:
        own = ImageCms.ImageCmsProfile(profile)
        # The many profiles of sRGB differ by a level, which would spoil exact colours.
        if (own.profile.profile_description or "").startswith("sRGB"):
            return image
        return ImageCms.profileToProfile(source, own, srgb, outputMode=mode) or image
    except (OSError, ImageCms.PyCMSError):
        return image


def _deep_grey(image: "Image") -> Bytes:
    """Pillow's own conversion clips these at 255. Whole numbers are 16-bit; floats are 0..1 if they fit."""
    stored = np.asarray(image)
    levels = np.nan_to_num(stored.astype(np.float32))
    white = 65535 if image.mode != "F" else 1 if levels.max() <= 1 else 255
    pixels = np.full((*stored.shape, 4), 255, np.uint8)
    pixels[..., :3] = np.rint(levels.clip(0, white) * (255 / white))[..., None]
    if "transparency" in image.info:
        pixels[stored == image.info["transparency"], 3] = 0
    return sealed(pixels, np.uint8)
