"""A speaker as it is heard at one moment."""

from typing import NamedTuple

from p3d_core._sound.sound import Sound

MAX_PITCH = 16
MAX_VOICES = 128


class Voice(NamedTuple):
    """One sound that is playing, or waiting for its time, as the cameras hear it."""

    number: int
    """The same from frame to frame while it plays on. Only `position`, `pitch`, `left` and `right` then change."""
    sound: Sound
    """It is hashable, and equal sounds have equal samples."""
    seconds: float
    """The sound's length, or infinity for a file that Python has no decoder for."""
    since: float
    """The program's time at which it starts."""
    position: float
    """The seconds of the sound that have gone by, over all laps: where to join a voice that began earlier."""
    pitch: float
    """The playback rate, from 0 to 16."""
    left: float
    """The factor of its amplitude in the left channel."""
    right: float
    """The same in the right."""
    loop: bool
    """Whether it starts again at its end."""
    placed: bool
    """Whether it comes from one point, so that its channels are averaged before `left` and `right` apply."""
