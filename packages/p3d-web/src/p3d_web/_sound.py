"""Voices as messages for one page, which decodes and mixes them: see js/sound/live.js.

The messages are plain JSON. Each lists all the voices, so any but those with pieces of a file may be left out.
"""

import base64
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import p3d
from p3d.backend import Voice, sound_bytes, sound_parts

# A message takes no more pieces once it has so many bytes, so that long music does not stall a frame.
_MESSAGE_BYTES = 1 << 17
# The page keeps so many seconds of sounds that are not playing.
_MOST_IDLE_SECONDS = 60

_Piece: TypeAlias = str | list[float]
"""Base64 of a file; or, before each of the files of a mix, the seconds at which it starts."""


def _pieces_of(sound: p3d.Sound) -> Iterator[_Piece]:
    parts = sound_parts(sound)
    is_mix = list(parts.values()) != [[0]]
    for part, starts in parts.items():
        if is_mix:
            yield starts
        yield from (base64.b64encode(piece).decode() for piece in sound_bytes(part))


class SoundEncoder:
    def __init__(self) -> None:
        self._numbers = itertools.count()
        # The number and seconds of each sound that the page holds, in the order of their last use.
        self._held: dict[p3d.Sound, tuple[int, float]] = {}
        self._unsent: dict[p3d.Sound, Iterator[_Piece]] = {}
        self._sounding = False
        self.failures: list[p3d.AssetError] = []
        """Of files that could not be read to their end. The caller takes them."""

    def message(self, voices: Sequence[Voice], time: float) -> dict[str, Any] | None:
        """`None` if it was silent, and still is."""
        if not (voices or self._sounding):
            return None
        self._sounding, playing = bool(voices), {voice.sound: voice.seconds for voice in voices}
        for sound, seconds in playing.items():
            if sound not in self._held:
                self._held[sound], self._unsent[sound] = (next(self._numbers), seconds), _pieces_of(sound)
            self._held[sound] = self._held.pop(sound)
        return {
            "time": time,
            "free": self._freed(len(playing)),
            "pieces": self._pieces(),
            "voices": [self._fields(voice) for voice in voices],
        }

    def _fields(self, voice: Voice) -> dict[str, Any]:
        fields = voice._asdict()
        fields["sound"] = self._held[voice.sound][0]
        return fields

    def _freed(self, playing: int) -> list[int]:
        freed, idle = [], 0.0
        for sound, (number, seconds) in list(self._held.items())[::-1][playing:]:
            cost = max(seconds, 0.1)
            if idle + cost <= _MOST_IDLE_SECONDS:
                idle += cost
                continue
            freed.append(number)
            del self._held[sound]
            self._unsent.pop(sound, None)
        return freed

    def _pieces(self) -> list[tuple[int, _Piece | None]]:
        """`None` follows a sound's last piece. Short sounds go first."""
        pieces: list[tuple[int, _Piece | None]] = []
        size = 0
        for sound in sorted(self._unsent, key=lambda each: self._held[each][1]):
            number = self._held[sound][0]
            try:
                for piece in self._unsent[sound]:
                    pieces.append((number, piece))
                    if (size := size + len(piece)) >= _MESSAGE_BYTES:
                        return pieces
            except p3d.AssetError as error:
                self.failures.append(error)
            pieces.append((number, None))
            del self._unsent[sound]
        return pieces
