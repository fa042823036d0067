"""Animated GIF, WebP and PNG files, written a frame at a time. Each loops for ever.

Pillow compresses each frame. The containers are written here, since Pillow's own writers hold the whole clip.
"""

import io
import itertools
import struct
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import GifImagePlugin, Image

from p3d._formats.frame_deltas import bounding_box, deltas
from p3d._formats.gif import CLEAR, Palette
from p3d._system.atomic import replacing
from p3d._system.spool import spool_for
from p3d_core._errors import LimitExceeded
from p3d_core._geometry.arrays import Bytes

_GIF_HAS_256_COLORS, _GIF_KEEP, _GIF_ERASE = 0xF7, 1, 2
_GIF_LOOP = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"
_WEBP_HAS_ALPHA_AND_ANIMATION, _WEBP_BLEND, _WEBP_OVERWRITE = 0x12, 0, 2
_LARGEST_WEBP = 2**32 - 2
_PNG_SIGNATURE, _PNG_RGBA = b"\x89PNG\r\n\x1a\n", 6


def write_gif(path: Path, frames: Iterable[Bytes], fps: float, seconds: float) -> None:
    """The palette depends on every frame, so they wait on disk until it is chosen."""
    with spool_for(path) as spool:
        holes = False
        for pixels in frames:
            holes = holes or bool(pixels[..., 3].min() < 128)
            height, width = pixels.shape[:2]
            spool.append(zlib.compress(pixels.tobytes(), 1))

        def spooled() -> Iterator[Bytes]:
            for record in spool:
                yield np.frombuffer(zlib.decompress(record), np.uint8).reshape(height, width, 4)

        palette = Palette(spooled(), len(spool))
        with replacing(path) as stream:
            screen = struct.pack("<HHBBB", width, height, _GIF_HAS_256_COLORS, CLEAR if holes else 0, 0)
            stream.write(b"GIF89a" + screen + palette.table() + _GIF_LOOP)
            for number, delta in enumerate(deltas(map(palette.apply, spooled()), fps, seconds, 10)):
                # In a clip with holes each frame is erased. In any other, a frame holds only what it changes.
                drawn = delta.pixels != CLEAR if holes and number else delta.changed
                rows, columns = box = bounding_box(drawn)
                image = Image.fromarray(np.where(drawn[box], delta.pixels[box], np.uint8(CLEAR)))
                blocks = GifImagePlugin.getdata(
                    image,
                    (columns.start, rows.start),
                    duration=delta.duration,
                    disposal=_GIF_ERASE if holes else _GIF_KEEP,
                    **({"transparency": CLEAR} if holes or number else {}),
                )
                stream.writelines(blocks)
                # Pillow leaves the list in a cycle, which only a rare full collection would free.
                blocks.clear()
            stream.write(b";")


def write_webp(path: Path, frames: Iterable[Bytes], fps: float, seconds: float) -> None:
    (height, width), frames = _with_shape(frames)
    with replacing(path) as stream:
        canvas = bytes([_WEBP_HAS_ALPHA_AND_ANIMATION, 0, 0, 0]) + _uint24(width - 1, height - 1)
        stream.write(b"RIFF\0\0\0\0WEBP" + _riff_chunk(b"VP8X", canvas) + _riff_chunk(b"ANIM", bytes(6)))
        for number, delta in enumerate(deltas(frames, fps, seconds)):
            rows, columns = box = bounding_box(delta.changed, step=2)
            pixels, changed = delta.pixels[box], delta.changed[box]
            # Where all that changes is opaque, the rest can be left clear, which compresses better.
            blends = number > 0 and bool((pixels[..., 3][changed] == 255).all())
            # With `lossless`, quality is the effort spent.
            still = _encoded(
                pixels * changed[..., None] if blends else pixels, "WEBP", lossless=True, quality=25, method=2
            )
            place = columns.start // 2, rows.start // 2, pixels.shape[1] - 1, pixels.shape[0] - 1
            header = _uint24(*place, delta.duration) + bytes([_WEBP_BLEND if blends else _WEBP_OVERWRITE])
            stream.write(_riff_chunk(b"ANMF", header + still[still.index(b"VP8L", 12) :]))
            if stream.tell() > _LARGEST_WEBP:
                raise LimitExceeded("record: a .webp has a limit of 4 GiB: use .mp4 or numbered frames")
        size = stream.tell() - 8
        stream.seek(4)
        stream.write(struct.pack("<I", size))


def write_png(path: Path, frames: Iterable[Bytes], fps: float, seconds: float) -> None:
    (height, width), frames = _with_shape(frames)
    header = _PNG_SIGNATURE + _png_chunk(b"IHDR", struct.pack(">IIBB3x", width, height, 8, _PNG_RGBA))
    sequence, count = itertools.count(), 0
    with replacing(path) as stream:
        stream.write(header + _png_chunk(b"acTL", bytes(8)))
        for count, delta in enumerate(deltas(frames, fps, seconds), 1):
            rows, columns = box = bounding_box(delta.changed)
            pixels = delta.pixels[box]
            place = pixels.shape[1], pixels.shape[0], columns.start, rows.start
            # The last two bytes say that the frame overwrites its rectangle, and stays.
            control = struct.pack(">5I2H2x", next(sequence), *place, delta.duration, 1000)
            stream.write(_png_chunk(b"fcTL", control))
            data = b"".join(_image_data(_encoded(pixels, "PNG")))
            if count == 1:
                stream.write(_png_chunk(b"IDAT", data))
            else:
                stream.write(_png_chunk(b"fdAT", struct.pack(">I", next(sequence)) + data))
        stream.write(_png_chunk(b"IEND", b""))
        stream.seek(len(header))
        stream.write(_png_chunk(b"acTL", struct.pack(">II", count, 0)))


def _with_shape(frames: Iterable[Bytes]) -> tuple[tuple[int, ...], Iterator[Bytes]]:
    remaining = iter(frames)
    first = next(remaining)
    return first.shape[:2], itertools.chain([first], remaining)


def _encoded(pixels: Bytes, kind: str, **settings: Any) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, kind, **settings)
    return stream.getvalue()


def _uint24(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)


def _riff_chunk(kind: bytes, data: bytes) -> bytes:
    return kind + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)


def _png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def _image_data(png: bytes) -> Iterator[bytes]:
    """The contents of a PNG's IDAT chunks."""
    start = len(_PNG_SIGNATURE)
    while start < len(png):
        length, kind = struct.unpack_from(">I4s", png, start)
        if kind == b"IDAT":
            yield png[start + 8 : start + 8 + length]
        start += length + 12
