"""A sound at the mixer's rate, in pages that are made as they are needed, so that long music is streamed."""

import functools
import math

import numpy as np

from p3d_core._geometry.arrays import Array, Floats
from p3d_core._sound.declick import Declicked
from p3d_core._sound.resampling import resampled
from p3d_core._sound.sound import Sound, opened
from p3d_core._sound.sources import RATE, Source
from p3d_core._sound.voice import MAX_PITCH

BLOCK = 480
"""The most samples that are mixed at once."""
PAGE = 32_768
OVERLAP = BLOCK * MAX_PITCH + 2
"""A page runs on so far into the next, so that a block never needs two."""
# The start of a loop's first lap follows silence, so later laps wrap to this many samples in.
_LOOP_START = RATE // 10


class Mixdown:
    """The parts of a sound as one source."""

    rate: float = RATE

    def __init__(self, sound: Sound) -> None:
        open_once = functools.cache(opened)
        sources = [(round(start * RATE), open_once(origin)) for start, origin in sound._parts]
        self._parts = [(start, start + _length(source), source) for start, source in sources]
        self.channels = max(source.channels for _, source in sources)
        self.frames = max(end for _, end, _ in self._parts)

    def read(self, start: int, stop: int) -> Floats:
        result = np.zeros((self.channels, stop - start), np.float32)
        for begin, end, source in self._parts:
            if (first := max(start, begin)) < (last := min(stop, end)):
                read, step = Declicked(source, False).read, source.rate / RATE
                result[:, first - start : last - start] += resampled(read, step, first - begin, last - begin)
        return result


def source_of(sound: Sound) -> Source:
    return opened(sound._parts[0][1]) if len(sound._parts) == 1 else Mixdown(sound)


class Track:
    """A stereo sample is a complex number, left + right × i, so that one numpy call serves both channels."""

    def __init__(self, sound: Sound, loop: bool, mono: bool) -> None:
        source = source_of(sound)
        self.loop, self.mono = loop, mono or source.channels == 1
        self.pages: dict[int, Array] = {}
        self._signal, self._step = Declicked(source, loop), source.rate / RATE
        self.end = self._period = _length(source)
        """Where it stops, or wraps."""
        if loop:
            # The period must be whole samples. Over a second or more, rounding it does not change the pitch.
            laps = math.ceil(source.rate / source.frames) if source.frames * RATE % source.rate else 1
            self._period = round(laps * source.frames / self._step)
            self._step, self.end = laps * source.frames / self._period, _LOOP_START + self._period

    def wrapped(self, position: float) -> float:
        if self.loop and position >= self.end:
            return _LOOP_START + (position - _LOOP_START) % self._period
        return position

    def pages_for(self, position: float, frames: float) -> list[int]:
        """The numbers of the pages that so many frames from `position` on are read from, in order."""
        stop = position + frames
        numbers = list(range(int(position) // PAGE, int(min(stop, self.end - 1e-6)) // PAGE + 1))
        if self.loop and stop >= self.end:
            numbers += range(int(min(_LOOP_START + stop - self.end, self.end - 1)) // PAGE + 1)
        return numbers

    def load(self, number: int) -> None:
        """It may decode, and raise `AssetError`. One thread may call this while another mixes."""
        start = number * PAGE
        stop = min(start + PAGE + OVERLAP, self.end + OVERLAP * self.loop)
        samples = resampled(self._signal.read, self._step, start, stop)
        page = np.zeros(stop - start + BLOCK, float if self.mono else complex)
        if self.mono:
            page[:-BLOCK] = samples.mean(axis=0)
        else:
            page.real[:-BLOCK], page.imag[:-BLOCK] = samples
        self.pages[number] = page


def _length(source: Source) -> int:
    return max(round(source.frames * RATE / source.rate), 1)
