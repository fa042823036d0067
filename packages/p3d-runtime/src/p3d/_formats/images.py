"""Image files, decoded to RGBA."""

import contextlib
import functools
import io
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from p3d._formats.exr import EXR_SIGNATURE
from p3d._formats.hdr import HDR_SIGNATURE
from p3d._system.background import BackgroundWorker
from p3d_core import checks
from p3d_core._errors import AssetError, LimitExceeded
from p3d_core._geometry.arrays import Bytes

if sys.platform == "emscripten":
    from p3d._formats import magick_decoder as decoder
else:
    from p3d._formats import pillow_decoder as decoder

# Smaller files decode in less time than Pillow takes to load all its formats.
_WORTH_THREADS = 500_000


def read_image(path: str) -> Bytes:
    """uint8 (height, width, 4) from a file, whatever its suffix says."""
    with opened_image(path) as stream:
        return _decode(stream, path)


@contextlib.contextmanager
def opened_image(path: str) -> Iterator[BinaryIO]:
    """A failure to open or read the file is an `AssetError`."""
    file = Path(path)
    try:
        if not file.is_file():
            names = [other.name for other in file.parent.iterdir()] if file.parent.is_dir() else []
            missing = "there is no such file" + checks.suggestion(file.name, names)
            raise _failure(path, "it is not a file" if file.exists() else missing)
        with file.open("rb") as stream:
            yield stream
    except OSError as error:
        raise _failure(path, error.strerror or str(error)) from None


def decode_image(data: bytes, name: str) -> Bytes:
    """uint8 (height, width, 4) from the bytes of an image file. `name` is for messages."""
    return _decode(io.BytesIO(data), name)


def decode_images(files: Sequence[tuple[bytes, str]], *, stored: bool) -> list[Bytes | AssetError]:
    """`decode_image` of a few files, side by side. With `stored`, colour profiles and orientations are ignored."""
    results: dict[int, Bytes | AssetError] = {}

    def decode(k: int) -> None:
        try:
            results[k] = _decode(io.BytesIO(files[k][0]), files[k][1], stored)
        except AssetError as error:
            results[k] = error

    large = [k for k, (data, _) in enumerate(files) if len(data) > _WORTH_THREADS]
    workers = {k: BackgroundWorker("p3d images") for k in large[1:]}
    if workers:
        decoder.prepare_for_threads()
    for k, worker in workers.items():
        worker.submit(functools.partial(decode, k))
        worker.close()
    for k in range(len(files)):
        if k not in workers:
            decode(k)
    for worker in workers.values():
        worker.wait()
    return [results[k] for k in range(len(files))]


def _decode(stream: BinaryIO, name: str, stored: bool = False) -> Bytes:
    start = stream.read(512)
    stream.seek(0)
    try:
        is_panorama = start.startswith((HDR_SIGNATURE, EXR_SIGNATURE))
        pixels = None if is_panorama else decoder.decode(stream, f"the image {name}", stored)
    except (AssetError, LimitExceeded):
        raise
    except Exception as error:
        raise _failure(name, f"it is damaged or cut short ({error})") from error
    if pixels is None:
        raise _failure(name, _not_an_image(start))
    return pixels


def _not_an_image(start: bytes) -> str:
    if not start:
        return "it is empty"
    if start.startswith((HDR_SIGNATURE, EXR_SIGNATURE)):
        return "it is an HDR or EXR image, which only p3d.environment reads"
    if b"<html" in start.lower() or b"<!doctype html" in start.lower():
        return "it is a web page (HTML), not an image: use the address of the image itself"
    return "it is not an image in a known format, such as PNG, JPEG, WebP or GIF"


def _failure(name: str, cause: str) -> AssetError:
    return AssetError(f"can't load the image {name}: {cause}")
