"""What the core asks about sound. This is all of it that `import p3d` loads."""

from p3d_core import _hooks
from p3d_core._sound.sources import SoundFile, Source

sounds_exist = False
"""Whether a sound or speaker was ever made. Until then no scene is searched for one, and no device is opened."""


def connect_sound() -> None:
    _hooks.sound_made, _hooks.open_sound = _sound_made, _open_sound


def _sound_made() -> None:
    global sounds_exist
    sounds_exist = True


def _open_sound(file: SoundFile) -> Source:
    from p3d._sound.decoding import Decoder

    return Decoder(file)
