"""Radiance HDR images (RGBE and XYZE), decoded to linear radiance."""

import math
import re

import numpy as np

from p3d_core._errors import AssetError
from p3d_core._geometry.arrays import Floats
from p3d_core._surface.pixels import check_texture_size

HDR_SIGNATURE = b"#?"

_END_OF_HEADER = re.compile(rb"\n\r?\n([-+])([XY]) +(\d{1,12}) +([-+])(?!\2)[XY] +(\d{1,12})[ \r]*\n")
_LONGEST_HEADER = 65_536
_BYTES = [bytes([value]) for value in range(256)]
_XYZ_TO_RGB = np.array(
    [(3.2406, -1.5372, -0.4986), (-0.9689, 1.8758, 0.0415), (0.0557, -0.2040, 1.0570)], np.float32
)


def decode_hdr(data: bytes, name: str) -> Floats:
    """float32 (height, width, 3), with the top row first. `name` is for messages."""
    try:
        return _decode(data, name)
    except (ValueError, IndexError) as error:
        cause = f"it is damaged ({error})" if isinstance(error, ValueError) else "it is cut short"
        raise AssetError(f"can't load the image {name}: {cause}") from None


def _decode(data: bytes, name: str) -> Floats:
    found = _END_OF_HEADER.search(data, 0, _LONGEST_HEADER)
    if found is None:
        raise ValueError("its header gives no size, such as -Y 512 +X 1024")
    header, lines, length = data[: found.start()], int(found[3]), int(found[5])
    if not lines * length:
        raise ValueError("it has no pixels")
    check_texture_size(f"the image {name}", length, lines)
    # Each says what the pixels have been multiplied by.
    exposure = math.prod(map(float, re.findall(rb"^EXPOSURE= *(\S+)", header, re.M)))
    if not 1e-30 < exposure < 1e30:
        raise ValueError(f"its exposure is {exposure:g}")

    rgbe, at = np.empty((lines, length, 4), np.uint8), found.end()
    for line in rgbe:
        by_channel = 8 <= length < 0x8000 and data[at : at + 4] == b"\2\2" + length.to_bytes(2)
        values, at = _channel_runs(data, at + 4, length) if by_channel else _pixel_runs(data, at, length)
        unpacked = np.frombuffer(values, np.uint8)
        line[:] = unpacked.reshape(4, -1).T if by_channel else unpacked.reshape(-1, 4)
    first, second = found[1], found[4]
    if found[2] == b"X":
        rgbe, first, second = rgbe.swapaxes(0, 1), second, first
    rgbe = rgbe[:: 1 if first == b"-" else -1, :: 1 if second == b"+" else -1]

    # The exponent 0 is black. The limit leaves float32 room for sums.
    scales = np.minimum(np.append(0, 2.0 ** np.arange(-135, 120)) / exposure, 1e30).astype(np.float32)
    pixels: Floats = np.add(rgbe[..., :3], np.float32(0.5), order="C")
    pixels *= scales.take(rgbe[..., 3:])
    return np.maximum(pixels @ _XYZ_TO_RGB.T, 0) if b"FORMAT=32-bit_rle_xyze" in header else pixels


def _channel_runs(data: bytes, at: int, length: int) -> tuple[bytes | bytearray, int]:
    """A scanline whose four channels are run-length encoded one after another, and where the next starts."""
    values, left = bytearray(), 4 * length
    while left > 0:
        count = data[at]
        if count > 128:
            count -= 128
            values += _BYTES[data[at + 1]] * count
            at += 2
        elif count:
            values += data[at + 1 : at + 1 + count]
            at += 1 + count
        else:
            raise ValueError("a run is empty")
        left -= count
    if left:
        raise ValueError("a run passes the end of its row")
    if at > len(data):
        raise IndexError
    return values, at


def _pixel_runs(data: bytes, at: int, length: int) -> tuple[bytes | bytearray, int]:
    """A scanline of whole pixels. In the oldest files, (1, 1, 1, n) repeats the pixel before it."""
    size = 4 * length
    flat = data[at : at + size]
    if len(flat) == size and not (np.frombuffer(flat, "<u4") & 0xFFFFFF == 0x010101).any():
        return flat, at + size
    values, shift = bytearray(), 0
    while len(values) < size:
        count, at = data[at + 3] << shift, at + 4
        if not values or data[at - 4 : at - 1] != b"\1\1\1":
            values += data[at - 4 : at]
            shift = 0
        elif len(values) + 4 * count > size or shift > 16:
            raise ValueError("a run passes the end of its row")
        else:
            values += values[-4:] * count
            shift += 8
    return values, at
