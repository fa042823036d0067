"""The samples of a tone, any range of which comes from a closed formula."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from p3d_core._geometry.arrays import Array, Floats
from p3d_core._sound.sources import RATE

# Two tones together still fit in −1..1.
_AMPLITUDE = 0.5
_FADE_FRAMES = RATE // 200
_NOISE_VALUES_PER_CYCLE = 32
_SUSTAINED_SECONDS = 4


class Oscillator(NamedTuple):
    wave: str
    hertz: float
    """0 is a rest."""
    to: float
    frames: int
    fades: bool = True

    @property
    def rate(self) -> float:
        return RATE

    @property
    def channels(self) -> int:
        return 1

    def sustained(self) -> "Oscillator":
        """The same note as a seamless loop: whole cycles, with no fades."""
        hertz = round(self.hertz * _SUSTAINED_SECONDS) / _SUSTAINED_SECONDS
        return Oscillator(self.wave, hertz, hertz, _SUSTAINED_SECONDS * RATE, fades=False)

    def read(self, start: int, stop: int) -> Floats:
        if not self.hertz:
            return np.zeros((1, stop - start), np.float32)
        ticks, step = np.arange(start, stop, dtype=np.float64), self.hertz / RATE
        if growth := math.log(self.to / self.hertz) / self.frames:
            rise = np.expm1(growth * ticks)
            wave = WAVES[self.wave](step / growth * rise, step * (rise + 1))
        else:
            wave = WAVES[self.wave](step * ticks, step)
        if self.fades:
            fade = min(_FADE_FRAMES, self.frames / 2)
            ramp = np.minimum(np.minimum(ticks, self.frames - 1 - ticks) / fade, 1)
            wave *= ramp * ramp * (3 - 2 * ramp)
        samples: Floats = (_AMPLITUDE * wave).astype(np.float32)[None]
        return samples


def _ramp(cycles: Array, step: Array | float) -> Array:
    """A saw that falls at each whole cycle. PolyBLEP rounds the fall, which would otherwise alias."""
    phase = cycles - np.floor(cycles)
    after, before = np.maximum(1 - phase / step, 0), np.maximum(1 - (1 - phase) / step, 0)
    wave: Array = 2 * phase - 1 + after * after - before * before
    return wave


def _noise(cycles: Array, step: Array | float) -> Array:
    """Sample and hold. The values are a hash of their numbers (SplitMix64), so every run has the same."""
    bits = (_NOISE_VALUES_PER_CYCLE * cycles + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    wave: Array = bits.view(np.int64) / 2.0**63
    return wave


# Each takes the phase in cycles, and the cycles from one sample to the next.
WAVES: dict[str, Callable[[Array, Array | float], Array]] = {
    "sine": lambda cycles, step: np.sin(2 * np.pi * cycles),
    "square": lambda cycles, step: _ramp(cycles + 0.5, step) - _ramp(cycles, step),
    "triangle": lambda cycles, step: 1 - 4 * np.abs((cycles + 0.25) % 1 - 0.5),
    "saw": lambda cycles, step: _ramp(cycles + 0.5, step),
    "noise": _noise,
}
