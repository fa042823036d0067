"""Writing WAV files. The standard library's writer has no floats, and needs a stream."""

import struct

from p3d_core._errors import LimitExceeded

_INTEGERS, _FLOATS, _MOST_BYTES = 1, 3, 2**32 - 64


def wav_header(frames: int, channels: int, rate: int, *, floats: bool = False) -> bytes:
    """What comes before interleaved, little-endian samples: 16-bit integers, or 32-bit floats."""
    kind, width = (_FLOATS, 4) if floats else (_INTEGERS, 2)
    size = frames * channels * width
    if size > _MOST_BYTES:
        hours = _MOST_BYTES / (rate * channels * width) / 3600
        raise LimitExceeded(f"a WAV file has a limit of 4 GiB, which is {hours:.1f} hours of this sound")
    layout = struct.pack(
        "<IHHIIHH", 16, kind, channels, rate, rate * channels * width, channels * width, 8 * width
    )
    return b"RIFF" + struct.pack("<I", 36 + size) + b"WAVEfmt " + layout + b"data" + struct.pack("<I", size)
