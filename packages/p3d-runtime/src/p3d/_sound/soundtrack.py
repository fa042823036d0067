"""The sound of a recording. It waits on disk, and a program with no speaker costs nothing."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from p3d._sound import hooks
from p3d._sound.listener import Listener
from p3d._system.spool import Spool, spool_for
from p3d_core._scene.view import View
from p3d_core._sound.limiter import DELAY
from p3d_core._sound.mixer import Mixer
from p3d_core._sound.sources import RATE

# Half of a step, so that blocks end where steps do.
_BLOCK = RATE // 120
_LAST_FADE = RATE // 500


class Soundtrack:
    def __init__(self, output: Path) -> None:
        self._output, self._files = output, contextlib.ExitStack()
        self._listener = Listener()
        self._mixer: Mixer | None = None
        self._spool: Spool | None = None
        # The samples before the first voice, and those that the mixer has been given in all.
        self._silent = self._mixed = 0

    @property
    def listening(self) -> bool:
        """Whether it should hear every step, and not only those that are drawn."""
        return hooks.sounds_exist

    def hear(self, views: Sequence[View], time: float) -> None:
        """Mix up to `time`, with the scene of that moment."""
        voices = self._listener.hear(views, time) if self.listening else []
        if voices and self._mixer is None:
            self._mixer, self._silent = Mixer(live=False, time=self._mixed / RATE), self._mixed
            self._spool = self._files.enter_context(spool_for(self._output))
        if self._mixer:
            self._mixer.play(voices, time)
        self._mix_to(round(time * RATE) // _BLOCK * _BLOCK)

    def samples(self, seconds: float) -> Iterator[NDArray[np.int16]]:
        """The first `seconds`, in (N, 2) pieces. Past the last scene, its voices play on."""
        left = round(seconds * RATE)
        self._mix_to(left + DELAY)
        for piece in self._pieces():
            if left <= 0:
                return
            piece = piece[:left]
            if left - len(piece) < _LAST_FADE:
                fade = np.minimum((left - np.arange(1, len(piece) + 1)) / _LAST_FADE, 1)
                piece = np.rint(piece * fade[:, None]).astype(np.int16)
            left -= len(piece)
            yield piece

    def of_clip(self, seconds: float) -> Iterator[NDArray[np.int16]] | None:
        """As `samples`, or `None` if nothing has sounded, so that the clip needs no soundtrack."""
        return None if self._mixer is None else self.samples(seconds)

    def close(self) -> None:
        self._files.close()

    def _pieces(self) -> Iterator[NDArray[np.int16]]:
        silent = self._mixed if self._spool is None else self._silent
        for start in range(0, silent, RATE):
            yield np.zeros((min(RATE, silent - start), 2), np.int16)
        for number, record in enumerate(() if self._spool is None else self._spool):
            yield np.frombuffer(record, np.int16).reshape(-1, 2)[0 if number else DELAY :]

    def _mix_to(self, end: int) -> None:
        if self._mixer is None or self._spool is None:
            self._mixed = max(self._mixed, end)
            return
        while self._mixed < end:
            for track, number in self._mixer.missing(_BLOCK / RATE):
                track.load(number)
            self._spool.append(
                np.rint(self._mixer.mix(_BLOCK).clip(-1, 1) * 32767).astype(np.int16).tobytes()
            )
            self._mixed += _BLOCK
