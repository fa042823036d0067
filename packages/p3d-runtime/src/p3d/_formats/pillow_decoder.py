"""Image files, decoded by Pillow."""

from typing import BinaryIO

from PIL import Image, UnidentifiedImageError

from p3d._formats.pillow_image import rgba_pixels
from p3d_core._errors import MAX_TEXTURE_PIXELS, LimitExceeded
from p3d_core._geometry.arrays import Bytes


def decode(stream: BinaryIO, name: str, stored: bool) -> Bytes | None:
    """`None` if its format is unknown. A broken file raises any kind of error."""
    try:
        with Image.open(stream) as image:
            # Pillow would run that as a program, in Ghostscript.
            return None if image.format == "EPS" else rgba_pixels(image, name, stored=stored)
    except UnidentifiedImageError:
        return None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        limit = f"the limit of {MAX_TEXTURE_PIXELS:,} pixels (8,192²) in a texture"
        raise LimitExceeded(f"{name} is past {limit}: make it smaller") from None


def prepare_for_threads() -> None:
    """Pillow finds its formats when it first needs them, which two threads must not do at once."""
    Image.init()
