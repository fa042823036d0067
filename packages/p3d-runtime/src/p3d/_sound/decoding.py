"""WAV, Ogg Vorbis, MP3 and FLAC files, decoded by miniaudio a block at a time."""

import contextlib
import functools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from p3d._sound.headers import Header, read_header
from p3d._system import file_tracking
from p3d._system.install_advice import install_advice
from p3d_core._errors import AssetError
from p3d_core._geometry.arrays import Floats
from p3d_core._sound.sources import SoundFile

# Pages overlap, so a few blocks are kept to read back into.
_BLOCK, _BLOCKS_KEPT = 16_384, 6
# An MP3 can be sought only by decoding it from its start. Damage to a longer one is found when it is reached.
_LONGEST_CHECKED_MP3_SECONDS = 20
_LARGEST_OGG_PAGE = 65_307
# A program that writes a WAV to a pipe gives such a size, for "unknown".
_UNKNOWN_RIFF_SIZE = 0x7F000000
# Some programs count the header twice in that size.
_WAV_HEADER = 44
_CUT_SHORT = "it is damaged, or cut short"


class NoDecoder(AssetError):
    """miniaudio is not installed."""


def library(purpose: str) -> Any:
    try:
        import miniaudio
    except ImportError as error:
        raise NoDecoder(f"{purpose} needs the extra `sound` ({error}): {install_advice('sound')}") from error
    return miniaudio


@contextlib.contextmanager
def reading(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = "there is no such file" if isinstance(error, FileNotFoundError) else None
        raise _unreadable(path, cause or getattr(error, "strerror", None) or str(error)) from error


class Decoder:
    """A file as a `Source`, at its own rate. More than two channels are mixed down to two."""

    def __init__(self, file: SoundFile, header: Header | None = None) -> None:
        self._path = file.path
        self.rate, self.channels, self.frames = header or _header(
            file.path, file.stamp or file_tracking.stamp(file.path)
        )
        self._blocks: dict[int, Floats] = {}
        self._stream: Any = None
        self._next = -1

    def read(self, start: int, stop: int) -> Floats:
        first = start // _BLOCK
        blocks = [self._block(number) for number in range(first, (stop - 1) // _BLOCK + 1)]
        return np.concatenate(blocks)[start - first * _BLOCK : stop - first * _BLOCK].T

    def _block(self, number: int) -> Floats:
        if number not in self._blocks:
            self._blocks = dict(list(self._blocks.items())[1 - _BLOCKS_KEPT :])
            self._blocks[number] = self._decoded(number)
        return self._blocks[number]

    def _decoded(self, number: int) -> Floats:
        miniaudio, start = library(f"reading {self._path}"), number * _BLOCK
        try:
            with reading(self._path):
                if number != self._next:
                    settings = miniaudio.SampleFormat.FLOAT32, self.channels, self.rate, _BLOCK
                    self._stream = miniaudio.stream_file(self._path, *settings, seek_frame=start)
                block = np.frombuffer(next(self._stream, b""), np.float32).reshape(-1, self.channels)
        except miniaudio.MiniaudioError as error:
            raise _unreadable(self._path, _CUT_SHORT) from error
        self._next = number + 1
        if len(block) < min(_BLOCK, self.frames - start):
            raise _unreadable(self._path, _CUT_SHORT)
        if start + _BLOCK >= self.frames:
            # That closes the file.
            self._stream, self._next = None, -1
        # A file of floats may hold anything, and one NaN would silence the whole mix.
        return np.nan_to_num(block, posinf=0, neginf=0)


@functools.lru_cache(4096)
def _header(path: str, stamp: object) -> Header:
    """The format is told by the contents, since files are often misnamed."""
    with reading(path), Path(path).open("rb") as file:
        tag_size = 0
        if (start := file.read(36)).startswith(b"ID3"):
            # A FLAC file may have this tag too. Its size has seven bits to a byte.
            tag_size = file.seek(10 + sum(byte << 7 * (3 - k) for k, byte in enumerate(start[6:10])))
            start = file.read(36)
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - _LARGEST_OGG_PAGE, 0))
        end = file.read()
    if start.endswith(b"OpusHead"):
        raise _unreadable(path, "it is Opus: save it as WAV, Ogg Vorbis, MP3 or FLAC")
    kind = {b"RIFF": "wav", b"RF64": "wav", b"OggS": "vorbis", b"fLaC": "flac"}.get(start[:4], "mp3")
    try:
        miniaudio = library(f"reading {path}")
    except NoDecoder:
        # A page decodes the file itself, so its length is enough.
        miniaudio = None
    rate, channels, frames = _stated(path, kind, tag_size, miniaudio)
    if _is_cut_short(kind, start, end, size):
        raise _unreadable(path, _CUT_SHORT)
    # miniaudio's Vorbis decoder garbles those.
    if kind == "vorbis" and channels > 2:
        raise _unreadable(path, f"it has {channels} channels: save it as mono or stereo")
    if not (frames and rate):
        raise _unreadable(path, "it holds no sound, or does not say how long it is")
    header = Header(rate, min(channels, 2), frames)
    if miniaudio and (kind != "mp3" or frames / rate <= _LONGEST_CHECKED_MP3_SECONDS):
        Decoder(SoundFile(path), header).read(header.frames - 1, header.frames)
    return header


def _stated(path: str, kind: str, tag_size: int, miniaudio: Any) -> Header:
    failures = (miniaudio.MiniaudioError, ZeroDivisionError) if miniaudio else (ValueError,)
    with reading(path):
        try:
            if not miniaudio:
                return read_header(kind, Path(path).read_bytes()[tag_size:])
            # On Windows, this one of miniaudio's functions opens only ASCII paths.
            if kind == "vorbis" and not path.isascii():
                info = miniaudio.vorbis_get_info(Path(path).read_bytes())
            else:
                info = getattr(miniaudio, f"{kind}_get_file_info")(path)
        except failures as error:
            raise _unreadable(path, "it is damaged, or is no WAV, Ogg Vorbis, MP3 or FLAC file") from error
    return Header(info.sample_rate, info.nchannels, info.num_frames)


def _is_cut_short(kind: str, start: bytes, end: bytes, size: int) -> bool:
    """For the formats whose decoders take the end of the file for the end of the sound."""
    if kind == "vorbis":
        # The third bit of a page's flags marks the end of the stream.
        flags = end.rpartition(b"OggS\0")[2][:1]
        return not (flags and flags[0] & 4)
    return kind == "wav" and size + _WAV_HEADER < int.from_bytes(start[4:8], "little") < _UNKNOWN_RIFF_SIZE


def _unreadable(path: str, cause: str) -> AssetError:
    return AssetError(f"can't load the sound {path}: {cause}")
