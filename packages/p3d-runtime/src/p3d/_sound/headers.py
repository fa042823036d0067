"""The length of a sound file, told with no decoder. A browser has none that Python can wait for."""

import re
import struct
from typing import NamedTuple

# Kilobits a second in layer III, for MPEG 1 and for the later versions.
_BIT_RATES = (
    (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
    (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),
)
_MP3_SYNC = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]..", re.DOTALL)
_ADPCM = (2, 17)


class Header(NamedTuple):
    rate: int
    channels: int
    frames: int


def read_header(kind: str, data: bytes) -> Header:
    """Of a whole file, less any ID3 tag at its start. It raises `ValueError` if that is not of this kind."""
    try:
        return {"wav": _wav, "flac": _flac, "vorbis": _vorbis, "mp3": _mp3}[kind](data)
    except (struct.error, LookupError, ZeroDivisionError) as error:
        raise ValueError(f"it is no {kind} file") from error


def _wav(data: bytes) -> Header:
    chunks: dict[bytes, tuple[int, int]] = {}
    at = 12
    while b"data" not in chunks:
        name, size = struct.unpack_from("<4sI", data, at)
        chunks[name] = at + 8, min(size, len(data) - at - 8)
        at += 8 + size + size % 2
    encoding, channels, rate, block = struct.unpack_from("<HHI4xH", data, chunks[b"fmt "][0])
    frames = chunks[b"data"][1] // block
    if encoding in _ADPCM:
        (frames,) = struct.unpack_from("<I", data, chunks[b"fact"][0])
    return Header(rate, channels, frames)


def _flac(data: bytes) -> Header:
    (bits,) = struct.unpack_from(">Q", data, 18)
    return Header(bits >> 44, (bits >> 41 & 7) + 1, bits & (1 << 36) - 1)


def _vorbis(data: bytes) -> Header:
    channels, rate = struct.unpack_from("<11xBI", data, data.index(b"\1vorbis", 0, 512))
    (frames,) = struct.unpack_from("<6xq", data, data.rindex(b"OggS\0"))
    return Header(rate, channels, max(frames, 0))


def _mp3(data: bytes) -> Header:
    """Counts the frames, less the one that holds a Xing tag and the silence that the tag owns up to."""
    rate = channels = total = at = 0
    while found := _MP3_SYNC.search(data, at):
        at, (_, version, rates, mode) = found.start(), found[0]
        halvings = {3: 0, 2: 1, 0: 2}[version >> 3 & 3]
        own_rate, samples = (44_100, 48_000, 32_000, 0)[rates >> 2 & 3] >> halvings, 576 if halvings else 1152
        bit_rate = _BIT_RATES[bool(halvings)][rates >> 4]
        end = at + 125 * samples * bit_rate // (own_rate or 1) + (rates >> 1 & 1)
        # Other bytes may look like a header, but seldom twice in a row.
        if not (bit_rate and own_rate and (own_rate == rate or (not rate and _MP3_SYNC.match(data, end)))):
            at += 1
            continue
        tag = None if rate else re.search(b"Xing|Info", data[at : at + 42])
        total += -_mp3_silence(data[at + tag.start() : end]) if tag else samples * (end <= len(data))
        rate, channels, at = own_rate, 1 if mode >> 6 == 3 else 2, end
    if total <= 0:
        raise ValueError("it has no MP3 frames")
    return Header(rate, channels, total)


def _mp3_silence(tag: bytes) -> int:
    """The samples that the encoder added at both ends, from the LAME tag after the Xing tag's optional fields."""
    lame = tag[8 + sum(size for bit, size in enumerate((4, 4, 100, 4)) if tag[7] >> bit & 1) :]
    both = int.from_bytes(lame[21:24]) if any(lame[:1]) else 0
    return (both >> 12) + (both & 0xFFF)
