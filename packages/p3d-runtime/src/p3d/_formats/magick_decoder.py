"""Image files in a browser, which has no Pillow. They are decoded by ImageMagick: see magick_decoder.js."""

import functools
import importlib
import struct
from typing import BinaryIO

import numpy as np

from p3d_core._errors import AssetError
from p3d_core._geometry.arrays import Bytes, sealed
from p3d_core._surface.pixels import check_texture_size

_D50 = (0.9642, 1, 0.8249)
# Those of sRGB, adapted to D50.
_PRIMARIES = {
    b"rXYZ": (0.436065, 0.222488, 0.013916),
    b"gXYZ": (0.385147, 0.716873, 0.097076),
    b"bXYZ": (0.143066, 0.060608, 0.714096),
}


def decode(stream: BinaryIO, name: str, stored: bool) -> Bytes | None:
    """`None` if its format is unknown. A broken file raises any kind of error."""
    try:
        magick = importlib.import_module("p3d_magick")
    except ImportError:
        cause = "this site was built with no image decoder, as the game had no image or model file"
        raise AssetError(f"can't load {name}: {cause}. Add one to its folder, and build it again") from None
    to_js = importlib.import_module("pyodide.ffi").to_js
    data = to_js(stream.read())
    if not (header := magick.identify(data)):
        return None
    check_texture_size(name, header.width, header.height)
    image = magick.decode(data, header.format, None if stored else to_js(_srgb_profile()))
    pixels = np.frombuffer(image.pixels.to_memoryview(), np.uint8).reshape(image.height, image.width, 4)
    return sealed(pixels, np.uint8)


def prepare_for_threads() -> None:
    """A browser has none."""


@functools.cache
def _srgb_profile() -> bytes:
    """The ICC profile that other colour spaces are converted to. ImageMagick comes with none."""

    def fixed(*values: float) -> bytes:
        return struct.pack(f">{len(values)}i", *(round(value * 65536) for value in values))

    curve = b"para" + struct.pack(">4xH2x", 3) + fixed(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
    tags = {name: b"XYZ \0\0\0\0" + fixed(*xyz) for name, xyz in {b"wtpt": _D50, **_PRIMARIES}.items()}
    tags |= dict.fromkeys([b"rTRC", b"gTRC", b"bTRC"], curve)
    table, at = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for name, body in tags.items():
        table += struct.pack(">4sII", name, at, len(body))
        at += len(body)
    header = struct.pack(">I4xI12s12x4s28x12s48x", at, 0x04300000, b"mntrRGB XYZ ", b"acsp", fixed(*_D50))
    return header + table + b"".join(tags.values())
