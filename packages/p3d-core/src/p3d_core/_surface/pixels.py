"""From a Pillow image in any mode, or an array, to RGBA bytes."""

import io
from typing import TYPE_CHECKING

import numpy as np

from p3d_core import checks
from p3d_core._errors import MAX_TEXTURE_PIXELS, LimitExceeded
from p3d_core._geometry.arrays import Array, Bytes, sealed

if TYPE_CHECKING:
    from PIL.Image import Image


def image_pixels(image: "Image", name: str = "the image") -> Bytes:
    """New read-only uint8 (height, width, 4) with straight alpha, upright as a photo viewer shows it."""
    from PIL import ImageOps

    _check_size(name, *image.size)
    # Pillow scales the levels of a deep PGM file to 16 bits, but gives it the mode of any integers.
    is_16_bit = image.mode.startswith("I;16") or (image.mode == "I" and image.format in ("PPM", "PNG"))
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I") or image.mode == "F":
        return _deep_grey(image, is_16_bit)
    if image.mode == "La":
        image = image.convert("LA")
    if image.info.get("icc_profile") and image.mode in ("RGB", "RGBA", "P", "CMYK"):
        image = _in_srgb(image)
    return sealed(np.asarray(image if image.mode == "RGBA" else image.convert("RGBA")), np.uint8)


def array_pixels(array: Array, name: str) -> Bytes:
    """New uint8 (height, width, 4) from grey or RGB, with or without alpha. Masked pixels are transparent."""
    if array.dtype != np.uint8:
        mend = "(array * 255).astype('uint8') if it runs from 0 to 1, else array.astype('uint8')"
        raise TypeError(f"{name} must be a uint8 array, got {array.dtype}: use {mend}")
    if array.ndim < 2 or array.shape[2:] not in [(), (1,), (2,), (3,), (4,)]:
        wanted = "(height, width), (height, width, 3) or (height, width, 4)"
        raise ValueError(f"{name} must have shape {wanted}, got {array.shape}")
    height, width = array.shape[:2]
    _check_size(name, width, height)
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


def _deep_grey(image: "Image", is_16_bit: bool) -> Bytes:
    """Pillow's own conversion clips these at 255.

    Where the mode names no range, floats are 0..1 if they fit, and anything else has as many bits as it needs,
    8 or more.
    """
    stored = np.asarray(image)
    levels = np.nan_to_num(stored.astype(np.float64))
    brightest = float(levels.max(initial=0, where=np.isfinite(stored)))
    bits = 16 if is_16_bit else max(8, int(brightest).bit_length())
    white = 1.0 if image.mode == "F" and brightest <= 1 else 2.0**bits - 1
    pixels = np.full((*stored.shape, 4), 255, np.uint8)
    pixels[..., :3] = np.rint(levels.clip(0, white) * (255 / white))[..., None]
    if "transparency" in image.info:
        pixels[stored == image.info["transparency"], 3] = 0
    return sealed(pixels, np.uint8)
