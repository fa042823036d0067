"""From a Pillow image in any mode to RGBA bytes."""

import io
from typing import TYPE_CHECKING

import numpy as np

from p3d._errors import MAX_TEXTURE_PIXELS, LimitExceeded
from p3d._geometry.arrays import Bytes, sealed

if TYPE_CHECKING:
    from PIL.Image import Image


def image_pixels(image: "Image", name: str = "the image") -> Bytes:
    """New read-only uint8 (height, width, 4) with straight alpha, upright as a photo viewer shows it."""
    from PIL import ImageOps

    width, height = image.size
    if width * height > MAX_TEXTURE_PIXELS:
        raise LimitExceeded(
            f"{name} is {width:,} × {height:,} pixels, past the limit of {MAX_TEXTURE_PIXELS:,} "
            "(8,192²) in a texture: make it smaller"
        )
    if not width or not height:
        raise ValueError(f"{name} is {width} × {height} pixels: a texture needs at least one")
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I") or image.mode == "F":
        return _deep_grey(image)
    if image.mode == "La":
        image = image.convert("LA")
    if image.info.get("icc_profile") and image.mode in ("RGB", "RGBA", "P", "CMYK"):
        image = _in_srgb(image)
    return sealed(np.asarray(image if image.mode == "RGBA" else image.convert("RGBA")), np.uint8)


def on_white(image: "Image") -> "Image":
    """RGB from RGBA, for a format that has no alpha."""
    from PIL import Image

    paper = Image.new("RGB", image.size, "white")
    paper.paste(image, mask=image)
    return paper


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
