"""One mixer, for a device and for a file alike.

A device may mix on a thread beside a busy game. numpy gives up the GIL in any call on more than 500 elements, and
would then wait for the game. So each voice's arrays are at most a `BLOCK` long, and all are summed in one call.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from p3d_core._geometry.arrays import Array, Floats
from p3d_core._sound.limiter import Limiter
from p3d_core._sound.sound import Sound
from p3d_core._sound.sources import RATE
from p3d_core._sound.track import BLOCK, OVERLAP, PAGE, Track
from p3d_core._sound.voice import Voice

# A change takes a little longer than a step, so that one in every step makes an unbroken line.
_GLIDE = RATE // 50
# A pitch that changes by a smaller share in one block, which is 7 cents, simply steps. The wave stays unbroken.
_INAUDIBLE_BEND = 0.004
# In a window, a sound that is first seen so soon after its time still plays from its beginning.
_LATE_SECONDS = 0.1
# The mixer's clock is set by the program's only when they are so far apart, so that a rhythm stays steady.
_DRIFT_SECONDS = 0.04
# A track of more pages keeps only those that are about to play. Silent tracks keep so many samples in all.
_MOST_PAGES_KEPT, _MOST_IDLE_SAMPLES = 12, 1_500_000

_PLACES = np.arange(float(PAGE + OVERLAP + BLOCK))
_TICKS = _PLACES[:BLOCK]
_TICK_SUMS = _TICKS * (_TICKS + 1) / 2
_RAMP = _TICKS + 1
_SILENCE = np.zeros(BLOCK, np.complex128)


class _Channel:
    """A voice in the mixer. `position` is in samples, and `start` is the time until which it waits.

    A gain is a complex number, left + right × i.
    """

    __slots__ = ("gain", "glide", "pitch", "position", "start", "stopping", "to_gain", "to_pitch", "track")

    def __init__(self, track: Track, start: float | None, position: float) -> None:
        self.track, self.start, self.position = track, start, track.wrapped(position)
        self.gain = self.to_gain = 0j
        self.pitch = self.to_pitch = 1.0
        self.glide, self.stopping = 0, False

    @property
    def finished(self) -> bool:
        return self.position >= self.track.end or (self.stopping and not (self.gain and self.position))

    def aim(self, voice: Voice) -> None:
        gain, pitch = complex(voice.left, voice.right), voice.pitch
        if not self.position:
            self.gain = gain
        if not (self.position and self.gain):
            self.pitch = pitch
        if gain != self.to_gain or pitch != self.to_pitch:
            self.to_gain, self.to_pitch, self.glide = gain, pitch, _GLIDE

    def advance(self, count: int, rows: list[Array], gains: list[complex]) -> None:
        """Append each of its next signals to `rows`, and the gain before and after it to `gains`."""
        position, gain, pitch = self.position, self.gain, self.pitch
        number, place = divmod(position, PAGE)
        page = self.track.pages.get(int(number))
        if page is None:
            # A sound that has not begun waits for its samples. Any other goes on unheard, and then fades in.
            if position:
                self.gain, self.glide = 0j, _GLIDE
                self.position = self.track.wrapped(position + count * pitch)
            return
        if self.glide > count:
            share, self.glide = count / self.glide, self.glide - count
            self.gain += (self.to_gain - gain) * share
            self.pitch += (self.to_pitch - pitch) * share
        else:
            self.gain, self.pitch, self.glide = self.to_gain, self.to_pitch, 0
        bend = (self.pitch - pitch) / count
        if abs(self.pitch - pitch) < _INAUDIBLE_BEND * pitch:
            pitch, bend = self.pitch, 0.0
        self.position = self.track.wrapped(position + count * (pitch + bend * (count + 1) / 2))
        if not (gain or self.gain):
            return
        if pitch == 1 and not bend and place.is_integer():
            samples = page[int(place) : int(place) + count]
        else:
            places = _TICKS[:count] * pitch
            places += place
            if bend:
                places += _TICK_SUMS[:count] * bend
            samples = np.interp(places, _PLACES[: len(page)], page)
        if self.track.mono:
            rows.append(samples)
            gains += gain, self.gain
        else:
            rows += samples.real, samples.imag
            gains += gain.real, self.gain.real, 1j * gain.imag, 1j * self.gain.imag


def _summed(channels: Sequence[_Channel], count: int) -> NDArray[np.complex128]:
    """Their next samples, as left + right × i."""
    rows: list[Array] = []
    gains: list[complex] = []
    for channel in channels:
        channel.advance(count, rows, gains)
    if not rows:
        return _SILENCE[:count].copy()
    sums = np.einsum("vg,vn->gn", np.array(gains, complex).view(float).reshape(-1, 4), np.array(rows))
    before, after = sums[0] + 1j * sums[1], sums[2] + 1j * sums[3]
    mix: NDArray[np.complex128] = before + (after - before) * (_RAMP[:count] / count)
    return mix


class Mixer:
    """Mixes the voices that were last given to `play`. Its owner loads the `missing` pages before they are mixed.

    A `live` mixer runs by its device's clock, and starts at once what is due. Any other is handed the voices of a
    moment before it mixes up to that moment, so each starts at its exact sample.
    """

    def __init__(self, *, live: bool, time: float = 0) -> None:
        self._live, self._origin, self._mixed = live, time, 0
        self._channels: dict[int, _Channel] = {}
        self._known: set[int] = set()
        # In the order of their last start.
        self._tracks: dict[tuple[Sound, bool, bool], Track] = {}
        self._limiter = Limiter()

    @property
    def time(self) -> float:
        """The program's time at the next sample."""
        return self._origin + self._mixed / RATE

    @property
    def lacks_samples(self) -> bool:
        """Whether a voice is waiting for its page."""
        return any(each.position // PAGE not in each.track.pages for each in self._channels.values())

    def play(self, voices: Sequence[Voice], time: float) -> bool:
        """Those that are not listed fade out. Returns whether any is new."""
        if self._live and abs(time - self.time) > _DRIFT_SECONDS:
            self._origin, self._mixed = time, 0
        known, self._known = self._known, {voice.number for voice in voices}
        for number in known - self._known:
            if channel := self._channels.get(number):
                channel.to_gain, channel.glide, channel.stopping = 0j, _GLIDE, True
                if channel.finished:
                    del self._channels[number]
        for voice in voices:
            if voice.number not in known and not (channel := self._begin(voice, time)).finished:
                self._channels[voice.number] = channel
            if channel := self._channels.get(voice.number):
                channel.aim(voice)
        return not self._known <= known

    def _begin(self, voice: Voice, time: float) -> _Channel:
        key = voice.sound, voice.loop, voice.placed
        track = self._tracks[key] = self._tracks.pop(key) if key in self._tracks else Track(*key)
        if voice.since > time or (not self._live and voice.since > self.time - 0.5 / RATE):
            return _Channel(track, voice.since, 0.0)
        if self._live and time - voice.since <= _LATE_SECONDS:
            return _Channel(track, None, 0.0)
        return _Channel(track, None if self._live else time, float(round(voice.position * RATE)))

    def missing(self, seconds: float) -> list[tuple[Track, int]]:
        """The pages to load for the next `seconds`, soonest first. It also frees those that are not needed."""
        wanted: dict[Track, set[int]] = {}
        absent = []
        for channel in self._channels.values():
            track, speed = channel.track, max(channel.pitch, channel.to_pitch)
            numbers = track.pages_for(channel.position, seconds * RATE * speed)
            wanted.setdefault(track, set()).update(numbers)
            absent += [(turn, track, each) for turn, each in enumerate(numbers) if each not in track.pages]
        idle = 0
        for key, track in reversed(list(self._tracks.items())):
            is_long = track.end > _MOST_PAGES_KEPT * PAGE
            if track not in wanted:
                idle += 0 if is_long else max(track.end, BLOCK)
                if is_long or idle > _MOST_IDLE_SAMPLES:
                    del self._tracks[key]
            elif is_long:
                for number in track.pages.keys() - wanted[track]:
                    del track.pages[number]
        return list(dict.fromkeys(each[1:] for each in sorted(absent, key=lambda each: each[0])))

    def drop(self, track: Track) -> None:
        """End the voices of a track that can't be loaded."""
        self._channels = {number: each for number, each in self._channels.items() if each.track is not track}

    def mix(self, count: int = BLOCK) -> Floats:
        """The next (count, 2) samples, which lag by the limiter's `DELAY`. `count` is from that to `BLOCK`."""
        channels, time = self._channels.values(), self.time
        out = _summed([channel for channel in channels if channel.start is None], count)
        for number, channel in list(self._channels.items()):
            if (
                channel.start is not None
                and (wait := round(min(max(channel.start - time, 0), 1) * RATE)) < count
            ):
                out[wait:] += _summed([channel], count - wait)
                channel.start = None
            if channel.finished:
                del self._channels[number]
        self._mixed += count
        return self._limiter.process(out).astype(np.complex64).view(np.float32).reshape(-1, 2)
