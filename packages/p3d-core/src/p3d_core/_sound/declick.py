"""A source with silence around it, or looped. An edge that would click is faded, and any other is left exact.

p3d_web/js/sound/declick.js does the same in a page.
"""

from functools import cached_property

import numpy as np

from p3d_core._geometry.arrays import Floats
from p3d_core._sound.sources import Source

_FADE_SECONDS = 0.002
# An edge clicks if it is so many times rougher than anything in the frames beside it.
_ROUGHER, _FRAMES_BESIDE, _INAUDIBLE = 1.5, 1024, 1e-3
# A shorter loop is one cycle of a wave, whose seam is part of its timbre.
_SHORTEST_FADED_LOOP_SECONDS = 0.02


class Declicked:
    def __init__(self, source: Source, loop: bool) -> None:
        self._source, self._loop = source, loop
        self._fade = min(round(_FADE_SECONDS * source.rate), source.frames // 2)

    def read(self, start: int, stop: int) -> Floats:
        """(channels, stop − start), for any range. Before 0 it is silent."""
        frames, fade = self._source.frames, self._fade
        result = np.zeros((self._source.channels, stop - start), np.float32)
        for lap in range(max(start // frames, 0), (stop - 1) // frames + 1 if self._loop else 1):
            first, last = max(start - lap * frames, 0), min(stop - lap * frames, frames)
            if first >= last:
                continue
            piece = result[:, lap * frames + first - start : lap * frames + last - start]
            piece[:] = self._source.read(first, last)
            if first < fade and (self._seam_clicks if lap else self._start_clicks):
                piece[:, : fade - first] *= self._rise[first:last]
            if (outside := frames - last) < fade and (self._seam_clicks if self._loop else self._end_clicks):
                piece[:, ::-1][:, : fade - outside] *= self._rise[outside : frames - first]
        return result

    @cached_property
    def _rise(self) -> Floats:
        rise: Floats = np.sin(np.linspace(0, np.pi / 2, self._fade + 2, dtype=np.float32)[1:-1]) ** 2
        return rise

    @cached_property
    def _head(self) -> Floats:
        return self._source.read(0, min(_FRAMES_BESIDE, self._source.frames))

    @cached_property
    def _tail(self) -> Floats:
        return self._source.read(max(self._source.frames - _FRAMES_BESIDE, 0), self._source.frames)

    @cached_property
    def _start_clicks(self) -> bool:
        return _stands_out(self._head[:, 0], np.diff(self._head))

    @cached_property
    def _end_clicks(self) -> bool:
        return _stands_out(self._tail[:, -1], np.diff(self._tail))

    @cached_property
    def _seam_clicks(self) -> bool:
        """By second differences, which show a kink as well as a jump."""
        if self._source.frames < _SHORTEST_FADED_LOOP_SECONDS * self._source.rate:
            return False
        seam = np.hstack([self._tail[:, -2:], self._head[:, :2]])
        return _stands_out(np.diff(seam, 2), np.diff(np.vstack([self._tail, self._head]), 2))


def _stands_out(edge: Floats, beside: Floats) -> bool:
    return bool(np.abs(edge).max() > _ROUGHER * np.abs(beside).max(initial=0) + _INAUDIBLE)
