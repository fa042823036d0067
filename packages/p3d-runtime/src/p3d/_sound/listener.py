"""Following a program's speakers from frame to frame, as voices. It needs no thread, device or decoder."""

import itertools
import math
import warnings
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from p3d._system import file_tracking
from p3d_core._errors import AssetError, P3dWarning
from p3d_core._frame.memo import Memo
from p3d_core._scene.speakers import Identity, heard_in
from p3d_core._scene.view import View
from p3d_core._sound.sound import Origin, Sound, sustained
from p3d_core._sound.sources import SoundFile
from p3d_core._sound.voice import MAX_VOICES, Voice

# Below this pitch a sound stands still, which would be a constant voltage.
_LOWEST_PITCH = 0.01
# So many voices that have left the scene are remembered, and not warned of if they come back.
_MOST_REMEMBERED = 4096


class _Loaded(NamedTuple):
    sound: Sound | None
    """`None` if it can't be loaded."""
    seconds: float


class Listener:
    """If `forgiving`, a file that can't be loaded is silent, with one warning."""

    def __init__(self, *, forgiving: bool = False) -> None:
        self._forgiving = forgiving
        self.has_speakers = False
        """Whether any scene so far had one."""
        self._numbers = itertools.count()
        self._loaded: Memo[tuple[Sound, bool], _Loaded] = Memo()
        self._warned: set[Hashable] = set()
        self._seen: dict[Identity, None] = {}
        self.forget()

    def forget(self) -> None:
        """After a jump in time, each voice starts anew from where the next scene says that it is."""
        self._time: float | None = None
        # One that was over before it appeared is `None`.
        self._voices: dict[Identity, Voice | None] = {}

    def reload(self) -> None:
        """Look at the files again too."""
        self._loaded = Memo()
        self.forget()

    def hear(self, views: Sequence[View], time: float) -> list[Voice]:
        last, self._voices = self._voices, {}
        for identity, (node, _, left, right) in heard_in(views).items():
            self.has_speakers = True
            sound, seconds = self._loaded.get((node.sound, node.loop), self._load)
            since, pitch, placed = node.since, node.pitch, node.reach is not None
            if sound is None or since is None:
                continue
            if pitch < _LOWEST_PITCH:
                left = right = 0.0
            old = last.get(identity)
            if old and self._time is not None and (old.loop, old.placed) == (node.loop, placed):
                number, position = old.number, old.position + max(time - max(self._time, since), 0) * pitch
            else:
                number, position = next(self._numbers), max(time - since, 0) * pitch
                # One that began since the last frame plays, however short it is.
                missed = self._time is None or since < self._time - 1e-6
                over = missed and not node.loop and position >= seconds
                if identity not in last:
                    self._note(identity, over, time)
                if over:
                    self._voices[identity] = None
                    continue
            self._voices[identity] = Voice(
                number, sound, seconds, since, position, pitch, left, right, node.loop, placed
            )
        self._time = time
        self._loaded.end_frame()
        voices = [voice for voice in self._voices.values() if voice]
        return voices if len(voices) <= MAX_VOICES else _loudest(voices, time)

    def warn(self, message: str, about: Hashable = None) -> None:
        """Once for each thing that it is `about`, which by default is the message."""
        if (about or message) not in self._warned:
            self._warned.add(about or message)
            warnings.warn(message, P3dWarning, stacklevel=2)

    def fail(self, error: AssetError) -> None:
        if not self._forgiving:
            raise error
        self.warn(f"{error}. The game goes on without that sound.")

    def _note(self, identity: Identity, over: bool, time: float) -> None:
        sound, since, *_ = identity
        # A time before the start is a way to say "never".
        if (
            over
            and self._time is not None
            and identity not in self._seen
            and since is not None
            and since >= 0
        ):
            self.warn(
                f"speaker: {sound!r} first appears at {time:.2f} s, when it is already over, as since={since:g}: "
                "keep the computer.time of the event in the model, and pass that as since=",
                about="over",
            )
        self._seen[identity] = None
        if len(self._seen) > _MOST_REMEMBERED:
            self._seen = dict.fromkeys(list(self._seen)[_MOST_REMEMBERED // 2 :])

    def _load(self, key: tuple[Sound, bool]) -> _Loaded:
        sound = sustained(key[0]) if key[1] else key[0]
        if any(isinstance(origin, SoundFile) for _, origin in sound._parts):
            sound = Sound(tuple([(start, _stamped(origin)) for start, origin in sound._parts]))
        try:
            return _Loaded(sound, sound.seconds)
        except AssetError as error:
            self.fail(error)
            return _Loaded(None, 0)


def _stamped(origin: Origin) -> Origin:
    if not isinstance(origin, SoundFile):
        return origin
    # As with a texture, a save is taken up with no new run of the script.
    file_tracking.about_to_read(origin.path, "texture")
    return SoundFile(origin.path, file_tracking.stamp(origin.path))


def _loudest(voices: list[Voice], time: float) -> list[Voice]:
    """Those that sound now come first, and then those that start soonest."""

    def rank(voice: Voice) -> tuple[float, float]:
        over = not voice.loop and voice.position > voice.seconds
        return math.inf if over else max(voice.since - time, 0), -max(voice.left, voice.right)

    return sorted(voices, key=rank)[:MAX_VOICES]
