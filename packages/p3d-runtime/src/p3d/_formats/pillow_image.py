"""Pillow images in any mode, to RGBA bytes and back."""

import io
import sys
from typing import TYPE_CHECKING

import numpy as np

from p3d_core._errors import BackendUnavailable
from p3d_core._geometry.arrays import Bytes, sealed
from p3d_core._surface.pixels import check_texture_size

if TYPE_CHECKING:
    from PIL.Image import Image

# The usual levels of white: of a mask or fractions, and of 8, 10, 12 and 16 bits.
_WHITES = (1, 255, 1023, 4095, 65535)
# Resampling leaves floats a little above white.
_OVERSHOOT = 1.25


def check_pillow(function: str) -> None:
    if sys.platform == "emscripten":
        raise BackendUnavailable(
            f"{function} can't make a picture inside a web page, where there is no Pillow: "
            "show it with p3d.show or p3d.run_app3d, or run the program with Python on a computer"
        )


def image_pixels(image: "Image", name: str = "the image") -> Bytes:
    """A Pillow image as new read-only uint8 (height, width, 4) with straight alpha. `name` is for errors.

    It is upright, as a photo viewer shows it.
    """
    return rgba_pixels(image, name, stored=False)


def rgba_pixels(image: "Image", name: str, *, stored: bool) -> Bytes:
    """With `stored`, the image's colour profile and its orientation are ignored."""
    from PIL import ImageOps

    check_texture_size(name, *image.size)
    # Pillow scales the levels of a deep PGM file to 16 bits, but gives it the mode of any integers.
    is_16_bit = image.mode.startswith("I;16") or (image.mode == "I" and image.format in ("PPM", "PNG"))
    if not stored:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I") or image.mode == "F":
        return _deep_grey(image, is_16_bit)
    if image.mode == "La":
        image = image.convert("LA")
    if not stored and image.info.get("icc_profile") and image.mode in ("RGB", "RGBA", "P", "CMYK"):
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


def _deep_grey(image: "Image", is_16_bit: bool) -> Bytes:
    """Pillow's own conversion clips these at 255. Where the mode names no range, the least that fits is taken."""
    stored = np.asarray(image)
    levels = np.nan_to_num(stored.astype(np.float64))
    brightest = float(levels.max(initial=0, where=np.isfinite(stored)))
    fitting = (top for top in _WHITES if brightest <= top * (_OVERSHOOT if image.mode == "F" else 1))
    white = 65535 if is_16_bit else next(fitting, 2.0 ** int(brightest).bit_length() - 1)
    pixels = np.full((*stored.shape, 4), 255, np.uint8)
    pixels[..., :3] = np.rint(levels.clip(0, white) * (255 / white))[..., None]
    if "transparency" in image.info:
        pixels[stored == image.info["transparency"], 3] = 0
    return sealed(pixels, np.uint8)
