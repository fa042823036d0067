"""Where a sound's samples come from. Nothing is computed or decoded until it is read."""

from typing import NamedTuple, Protocol

from p3d_core._geometry.arrays import Floats, content_key

RATE = 48_000
"""Samples a second, of tones and of the mix."""


class Source(Protocol):
    @property
    def rate(self) -> float: ...

    @property
    def channels(self) -> int:
        """1 or 2."""

    @property
    def frames(self) -> int:
        """The number of samples in each channel."""

    def read(self, start: int, stop: int) -> Floats:
        """(channels, stop − start), for a range within `frames`. The caller does not change it."""


class Samples:
    """A (channels, frames) array, compared by its contents."""

    __slots__ = ("_array", "_key", "channels", "frames", "rate")

    def __init__(self, array: Floats, rate: float) -> None:
        self._array, self._key, self.rate = array, (content_key(array), rate), rate
        self.channels, self.frames = array.shape

    def read(self, start: int, stop: int) -> Floats:
        return self._array[:, start:stop]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Samples) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


class SoundFile(NamedTuple):
    """The runtime opens it as a `Source`."""

    path: str
    stamp: object = None
    """Set once it is in play, so that a file that was saved again is another sound."""
