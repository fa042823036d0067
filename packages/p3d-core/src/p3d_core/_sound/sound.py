"""Sounds as values: files, arrays and tones, in sequence and together."""

import functools
import re
from os import PathLike, fsdecode
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from p3d_core import _hooks, checks
from p3d_core._geometry.arrays import sealed
from p3d_core._sound.oscillator import WAVES, Oscillator
from p3d_core._sound.sources import RATE, Samples, SoundFile, Source

Origin: TypeAlias = Samples | Oscillator | SoundFile
Parts: TypeAlias = tuple[tuple[float, Origin], ...]
"""Each with the second at which it starts."""

_NOTE = re.compile(r"([A-Ga-g])([#♯b♭]?)([0-9])")
_SEMITONES_FROM_A = {"C": -9, "D": -7, "E": -5, "F": -4, "G": -2, "A": 0, "B": 2}
_ACCIDENTALS = {"": 0, "#": 1, "♯": 1, "b": -1, "♭": -1}
_HIGHEST_HERTZ, _LONGEST_TONE_SECONDS = 20_000, 86_400
_LOWEST_RATE, _HIGHEST_RATE = 1000, 768_000


class Sound:
    """Something for a `speaker` to play. `sound(...)` and `tone(...)` make one, and it never changes.

    `a + b` plays one after the other, `sum` does so with a list, and `a & b` plays them together.

    >>> fanfare = p3d.tone("G4", 0.25) + (p3d.tone("C5", 0.5) & p3d.tone("E5", 0.5))
    >>> fanfare.seconds
    0.75
    """

    __slots__ = ("_hash", "_parts", "_seconds")
    _scene_hint = "wrap it in p3d.speaker(sound, since), to play it"

    def __init__(self, _parts: Parts) -> None:
        self._parts = _parts
        self._hash: int | None = None
        self._seconds: float | None = None
        _hooks.sound_made()

    @property
    def seconds(self) -> float:
        """How long it lasts. A file is opened for this, and raises `AssetError` if it is missing or damaged."""
        if self._seconds is not None:
            return self._seconds
        sources = [(start, opened(origin)) for start, origin in self._parts]
        seconds = max([start + source.frames / source.rate for start, source in sources])
        # A file may be saved again.
        if not any(isinstance(origin, SoundFile) for _, origin in self._parts):
            self._seconds = seconds
        return seconds

    def __add__(self, other: "Sound") -> "Sound":
        if not isinstance(other, Sound):
            return NotImplemented
        end = self.seconds
        both = Sound(self._parts + tuple([(end + start, origin) for start, origin in other._parts]))
        # Otherwise a melody would be measured again for each note that is added.
        if self._seconds is not None and not any(isinstance(each, SoundFile) for _, each in other._parts):
            both._seconds = end + other.seconds
        return both

    def __radd__(self, other: int) -> "Sound":
        return self if type(other) is int and other == 0 else NotImplemented

    def __and__(self, other: "Sound") -> "Sound":
        return Sound(self._parts + other._parts) if isinstance(other, Sound) else NotImplemented

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sound) and self._parts == other._parts

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(self._parts)
        return self._hash

    def __deepcopy__(self, memo: object) -> "Sound":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Sound, (self._parts,)

    def __repr__(self) -> str:
        match self._parts:
            case [(_, SoundFile(path))]:
                return f"<Sound: {path}>"
            case [(_, Oscillator(wave, hertz))]:
                return f"<Sound: {wave}, {hertz:g} Hz, {self.seconds:g} s>"
            case [_]:
                return f"<Sound: samples, {self.seconds:g} s>"
        return f"<Sound: {len(self._parts):,} parts>"


def sound(src: Sound | str | PathLike[str] | ArrayLike, *, rate: float | None = None) -> Sound:
    """A WAV, OGG, MP3 or FLAC file; or floats from −1 to 1, (N,) or (N, 2), with their `rate` in samples a second.

    A file is read when it is first needed, and only as far as it is played.

    >>> hum = sound(0.3 * np.sin(2 * np.pi * 110 * np.arange(8000) / 8000), rate=8000)
    >>> hum.seconds
    1.0
    """
    if isinstance(src, Sound | str | PathLike):
        if rate is not None:
            raise TypeError("sound: rate is only for an array: to play faster, use speaker(src, pitch=2)")
        return to_sound("sound", src)
    samples = checks.table("sound", "src", src, 0, 1, 2)
    if rate is None:
        raise TypeError("sound: an array needs its samples a second: write sound(samples, rate=44100)")
    rate = checks.within("sound", "rate", rate, _LOWEST_RATE, _HIGHEST_RATE)
    if not len(samples):
        raise ValueError("sound: src has no samples")
    peak = max(float(samples.max()), -float(samples.min()))
    if not peak <= 1.001:
        fix = "divide them by the largest" if np.isfinite(peak) else "check the sums that made them"
        raise ValueError(f"sound: src must be floats from -1 to 1, got {peak:g}: {fix}")
    channels = np.array(samples.reshape(len(samples), -1).T, np.float32, order="C")
    return Sound(((0.0, Samples(sealed(channels, np.float32), rate)),))


def tone(hertz: float | str, seconds: float, *, wave: str = "sine", to: float | str | None = None) -> Sound:
    """A note, with no click at its ends. `hertz` may be a name such as `"A4"` or `"F#3"`, and 0 is a rest.

    `wave` is `"sine"`, `"square"`, `"triangle"`, `"saw"` or `"noise"`, which is duller at a low `hertz`. With `to`,
    the pitch slides there. Its amplitude is 0.5.

    >>> coin = tone(880, 0.15, wave="square", to=1760)
    """
    first = _frequency("hertz", hertz)
    last = first if to is None else _frequency("to", to)
    if first != last:
        # A slide is even in octaves, so it can't reach 0.
        first, last = max(first, 1), max(last, 1)
    seconds = checks.positive("tone", "seconds", seconds)
    checks.within("tone", "seconds", seconds, 0, _LONGEST_TONE_SECONDS)
    if not isinstance(wave, str) or wave not in WAVES:
        raise ValueError(f"tone: wave must be one of {', '.join(WAVES)}, got {checks.describe(wave)}")
    return Sound(((0.0, Oscillator(wave, first, last, max(round(seconds * RATE), 1))),))


def to_sound(function: str, src: object) -> Sound:
    if isinstance(src, Sound):
        return src
    if isinstance(src, str | PathLike):
        return Sound(((0.0, SoundFile(_hooks.absolute_path(fsdecode(src)))),))
    raise TypeError(
        f"{function}: src must be a file name, p3d.tone(hertz, seconds) or p3d.sound(samples, rate=...), "
        f"got {checks.describe(src)}"
    )


def opened(origin: Origin) -> Source:
    source: Source = _hooks.open_sound(origin) if isinstance(origin, SoundFile) else origin
    return source


def sustained(sound: Sound) -> Sound:
    """What a loop plays. A steady tone or chord is held, and does not fade out and in at each lap."""
    notes = [each for start, each in sound._parts if not start and isinstance(each, Oscillator)]
    if len(notes) == len(sound._parts) and all(
        each.to == each.hertz and each.frames == notes[0].frames for each in notes
    ):
        return Sound(tuple([(0.0, each.sustained()) for each in notes]))
    return sound


def _frequency(name: str, value: object) -> float:
    if isinstance(value, str):
        if (hertz := _note(value)) is None:
            raise ValueError(
                f"tone: {name} must be a number, or a note such as 'A4', 'F#3' or 'Bb5', got {checks.describe(value)}"
            )
        return hertz
    return checks.within("tone", name, value, 0, _HIGHEST_HERTZ)


@functools.lru_cache(512)
def _note(name: str) -> float | None:
    if (note := _NOTE.fullmatch(name)) is None:
        return None
    semitones = _SEMITONES_FROM_A[note[1].upper()] + _ACCIDENTALS[note[2]] + 12 * (int(note[3]) - 4)
    return float(440 * 2 ** (semitones / 12))
