"""A sound as the bytes of files, for a window that decodes and mixes by itself."""

from collections.abc import Iterator
from pathlib import Path

from p3d_core._sound.sound import Sound
from p3d_core._sound.sources import SoundFile

_PIECE_BYTES = 1 << 19
_LOWEST_BROWSER_RATE = 8000


def sound_parts(sound: Sound) -> dict[Sound, list[float]]:
    """What to mix for a sound, each with the seconds at which it starts: its files, and all the rest as one.

    `sound_bytes` then has nothing to decode, which it can't do without the extra `sound`.

    >>> list(sound_parts(p3d.tone(440, 0.5) & p3d.sound("coin.ogg")).values())
    [[0.0], [0.0]]
    """
    parts: dict[Sound, list[float]] = {}
    for start, origin in sound._parts:
        if isinstance(origin, SoundFile):
            parts.setdefault(Sound(((0.0, origin),)), []).append(start)
    if rest := [part for part in sound._parts if not isinstance(part[1], SoundFile)]:
        first = min(start for start, _ in rest)
        parts[Sound(tuple([(start - first, origin) for start, origin in rest]))] = [first]
    return parts


def sound_bytes(sound: Sound) -> Iterator[bytes]:
    """A voice's sound as a WAV, OGG, MP3 or FLAC file, in pieces that each take a few milliseconds to make.

    A file comes as it is, and anything else as a WAV of floats. Reading may raise `AssetError`.

    >>> next(sound_bytes(p3d.tone(440, 0.1)))[:4]
    b'RIFF'
    """
    from p3d._formats.wav import wav_header
    from p3d._sound.decoding import reading
    from p3d_core._sound.track import Mixdown, source_of

    match sound._parts:
        case [(_, SoundFile(path))]:
            with reading(path), Path(path).open("rb") as file:
                while piece := file.read(_PIECE_BYTES):
                    yield piece
            return
    source = source_of(sound)
    if source.rate % 1 or source.rate < _LOWEST_BROWSER_RATE:
        source = Mixdown(sound)
    rate = int(source.rate)
    yield wav_header(source.frames, source.channels, rate, floats=True)
    for start in range(0, source.frames, rate):
        yield source.read(start, min(start + rate, source.frames)).T.tobytes()
