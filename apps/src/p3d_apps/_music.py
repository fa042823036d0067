"""Music and effects for the demos, made in code. A tune of half a minute takes some tens of milliseconds.

>>> theme = tune(
...     96,
...     Part(pluck, "E5 G5 A5 - | G5 . E5 D5 | C5 - - - | . . D5 ."),
...     Part(pad, "C4+E4+G4 A3+C4+E4", beats=4, volume=0.5),
...     Part(drums, "kick hat snare hat", volume=0.4),
... )
>>> theme.seconds
5.0
>>> coin = jingle(bell, "B5 E6 -", 0.07)
>>> footstep = noise(0.09, 300, 1500, volume=0.3) & sweep(140, 70, 0.08, volume=0.3)
>>> river = noise(3, 400, 3000, volume=0.2, loop=True)

Play one with `p3d.speaker(theme, loop=True, volume=game.volume)`.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

import p3d
from p3d_kits import Panel, Slider

RATE = 24_000
STORE = "p3d demos"
"""The demos that have this `store` share their kept `volume`. Their other kept fields need names of their own."""
VOLUME = 0.7
"""Until the player changes it."""

Samples: TypeAlias = NDArray[np.float32]
Instrument: TypeAlias = Callable[[str, float], Samples]
"""From a note's name and the seconds for which it is held. It may ring on for longer."""

_ECHO_BEATS = 0.75


class Part(NamedTuple):
    """What one instrument plays. A part that is shorter than its tune repeats."""

    instrument: Instrument
    notes: str
    """A word for each step: a note `F#4`, a chord `C4+E4`, `-` to hold the last, or `.` to rest. `|` is ignored."""
    beats: float = 0.5
    """The length of a step."""
    volume: float = 1


def tune(tempo: float, *parts: Part, echo: float = 0.25, loop: bool = True, volume: float = 0.5) -> p3d.Sound:
    """At `tempo` beats a minute, with a peak of `volume`. What rings past the end of a loop sounds at its start."""
    beat = 60 / tempo
    scores = [part.notes.replace("|", " ").split() for part in parts]
    beats = max(len(score) * part.beats for score, part in zip(scores, parts, strict=True))
    played = []
    for score, part in zip(scores, parts, strict=True):
        steps, step = (score * math.ceil(beats / part.beats / len(score))), part.beats * beat
        del steps[round(beats / part.beats) :]
        play = functools.cache(part.instrument)
        for k, word in enumerate(steps):
            if word not in ("-", "."):
                held = next(n for n, later in enumerate([*steps[k + 1 :], "."], 1) if later != "-")
                notes = word.split("+")
                gain = part.volume / math.sqrt(len(notes))
                played += [(round(k * step * RATE), gain, play(note, held * step)) for note in notes]
    length, delay = round(beats * beat * RATE), round(_ECHO_BEATS * beat * RATE) if echo else 0
    mix = np.zeros(max([length, *(at + len(note) for at, _, note in played)]) + 2 * delay, np.float32)
    for at, gain, note in played:
        mix[at : at + len(note)] += gain * note
    if echo:
        mix += echo * np.roll(mix, delay) + echo**2 * np.roll(mix, 2 * delay)
    if loop:
        mix = np.pad(mix, (0, -len(mix) % length)).reshape(-1, length).sum(axis=0)
    return finished(mix, volume)


def jingle(instrument: Instrument, notes: str, step: float = 0.1, *, volume: float = 0.5) -> p3d.Sound:
    """A few notes that play once, with `step` seconds for each."""
    return tune(60, Part(instrument, notes, step), echo=0, loop=False, volume=volume)


def noise(
    seconds: float, low: float, high: float, *, volume: float = 0.5, attack: float = 0.003, loop: bool = False
) -> p3d.Sound:
    """Noise from about `low` to `high` hertz. It dies away, as a step or a splash does, unless it is a `loop`."""
    samples = _noise(seconds, low, high)
    return finished(samples if loop else samples * _envelope(seconds, attack, seconds / 4), volume)


def sweep(hertz: float, to: float, seconds: float, *, volume: float = 0.5, bright: float = 0) -> p3d.Sound:
    """A pitch that slides and dies away, as a jump or a thud does. A `bright` of 1 to 3 makes it buzz."""
    return finished(_sweep(hertz, to, seconds, bright), volume)


def finished(samples: Samples, volume: float = 0.5) -> p3d.Sound:
    """Samples at `RATE` as a sound, with a peak of `volume`."""
    return p3d.sound(samples * (volume / max(float(np.abs(samples).max()), 1e-9)), rate=RATE)


def pluck(note: str, seconds: float) -> Samples:
    """Like a harp."""
    length = min(seconds + 0.5, 1.6)
    return _fm(_hertz(note), length, 1, 1.8 * _envelope(length, 0.001, 0.12)) * _envelope(length, 0.004, 0.35)


def bell(note: str, seconds: float) -> Samples:
    """Like a music box."""
    length = min(seconds + 0.8, 2)
    return _fm(_hertz(note), length, 4, 0.7 * _envelope(length, 0.001, 0.1)) * _envelope(length, 0.002, 0.4)


def lead(note: str, seconds: float) -> Samples:
    """A held, reedy voice for a melody."""
    return 0.6 * _fm(_hertz(note), seconds + 0.02, 2, 0.9) * _envelope(seconds + 0.02, 0.015, 1.5)


def pad(note: str, seconds: float) -> Samples:
    """Soft strings for chords, which swell and fade."""
    length = seconds + 0.5
    chorus = _fm(_hertz(note) * 0.998, length, 1, 0.8) + _fm(_hertz(note) * 1.002, length, 1, 0.5)
    return 0.3 * chorus * _envelope(length, 0.4, math.inf, release=0.7)


def bass(note: str, seconds: float) -> Samples:
    """With enough overtones to be heard on a laptop."""
    index = 1 + _envelope(seconds, 0.001, 0.1)
    return _fm(_hertz(note), seconds, 1, index) * _envelope(seconds, 0.006, 0.7)


def drums(note: str, seconds: float) -> Samples:
    """Its notes are `kick`, `snare` and `hat`."""
    match note:
        case "kick":
            return 1.4 * _sweep(150, 40, 0.2, 0)
        case "snare":
            return _noise(0.16, 900, 7000) * _envelope(0.16, 0.001, 0.045) + 0.4 * _sweep(220, 160, 0.16, 0)
        case "hat":
            return 0.4 * _noise(0.06, 7000, 11_000) * _envelope(0.06, 0.001, 0.015)
    raise ValueError(f"drums: a note must be kick, snare or hat, got {note!r}")


def _hertz(note: str) -> float:
    semitone = "C D EF G A B".index(note[0]) + {"": 0, "#": 1, "b": -1}[note[1:-1]] + 12 * int(note[-1])
    return 440 * 2 ** ((semitone - 57) / 12)


def _times(seconds: float) -> Samples:
    return np.arange(round(seconds * RATE), dtype=np.float32) / np.float32(RATE)


def _envelope(seconds: float, attack: float, decay: float, release: float = 0.04) -> Samples:
    """It rises in `attack` seconds, falls by a factor of e in each `decay`, and ends in silence."""
    times = _times(seconds)
    ends = np.minimum(times / attack, times[::-1] / min(release, seconds / 2))
    envelope: Samples = np.minimum(ends, 1) * np.exp(times / -decay)
    return envelope


def _fm(hertz: float, seconds: float, ratio: int, index: Samples | float) -> Samples:
    """Frequency modulation: a sine whose phase is bent by another of `ratio` times its pitch."""
    cycles = np.arange(round(seconds * RATE)) * (hertz / RATE)
    phase = (math.tau * (cycles - np.floor(cycles))).astype(np.float32)
    wave: Samples = np.sin(phase + index * np.sin(ratio * phase))
    return wave


def _sweep(hertz: float, to: float, seconds: float, bright: float) -> Samples:
    phase = math.tau * np.cumsum(np.geomspace(hertz, to, round(seconds * RATE))) / RATE
    wave: Samples = np.sin(phase + bright * np.sin(phase)).astype(np.float32)
    return wave * _envelope(seconds, 0.003, seconds / 2.5)


def _noise(seconds: float, low: float, high: float) -> Samples:
    """Made from its spectrum, so its end joins its start. Its peak is 1."""
    count = round(seconds * RATE)
    hertz = np.fft.rfftfreq(count, 1 / RATE)
    band = hertz**2 / np.hypot(hertz**2, low**2 + 1) / np.hypot(1, (hertz / high) ** 2)
    phases = np.random.default_rng(count).random(len(hertz))
    wave = np.fft.irfft(band * np.exp(1j * math.tau * phases), count)
    samples: Samples = (wave / np.abs(wave).max()).astype(np.float32)
    return samples


CLICK = jingle(pluck, "A5", 0.02, volume=0.3)


def volume_slider(volume: float = VOLUME) -> Slider:
    """Its key is `"Volume"`."""
    return Slider("Volume", 0, 1, volume, step=0.05, format="{:.0%}")


def was_used(before: Panel, after: Panel) -> bool:
    """Whether a step of a menu calls for a `CLICK`."""
    return bool(after.clicked or after.changed) or before.focus != after.focus
