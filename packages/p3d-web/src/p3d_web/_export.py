"""A still or a clip as one HTML file."""

import itertools
import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from p3d import LimitExceeded
from p3d.backend import Frame
from p3d_web._encoder import Encoder
from p3d_web._page import page

# In base64 the first is near the longest string that a browser has, and the second near its longest array.
_MOST_PACKED_BYTES, _MOST_BYTES = 350_000_000, 2_000_000_000
_SAMPLES = 4


def viewer_page(frames: Iterable[Frame], fps: float) -> bytes:
    frames = iter(frames)
    first, encoder, packer = next(frames), Encoder(for_viewer=True), zlib.compressobj()
    scene, unpacked = bytearray(), 0
    for frame in itertools.chain([first], frames):
        message = encoder.message(frame, **({} if frame.soundtrack is None else _sound(frame.soundtrack)))
        scene += packer.compress(message)
        unpacked += len(message)
        if len(scene) > _MOST_PACKED_BYTES or unpacked > _MOST_BYTES:
            raise LimitExceeded(
                f"a page can hold {_MOST_PACKED_BYTES // 10**6} MB of scene, or {_MOST_BYTES // 10**6:,} MB before "
                "compression, which is the limit: show less, or record a shorter clip or an .mp4"
            )
    settings: dict[str, object] = {"fps": fps, "samples": _SAMPLES * first.antialias}
    return page("viewer/main.js", first.title, settings, bytes(scene + packer.flush()))


def _sound(samples: NDArray[np.int16]) -> dict[str, object]:
    """Each channel as differences, which compress better. Equal channels go once."""
    channels = samples.T[:1] if np.array_equal(samples[:, 0], samples[:, 1]) else samples.T
    return {"soundtrack": list(np.diff(channels, prepend=np.int16(0)))}
