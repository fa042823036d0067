"""The sound device. It mixes on its own thread, so that a slow frame makes no gap, and a second thread decodes."""

import atexit
import contextlib
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from typing import Any

from p3d._sound.decoding import library
from p3d_core._errors import AssetError
from p3d_core._sound.mixer import Mixer
from p3d_core._sound.sources import RATE
from p3d_core._sound.track import BLOCK
from p3d_core._sound.voice import Voice

_PERIODS, _BYTES_PER_FRAME = 3, 8
_AHEAD_SECONDS, _POLL_SECONDS = 1.0, 0.1
# A frame waits so long for the first samples of a new sound, which load faster while the game is still.
_LOAD_WAIT_SECONDS = 0.01
# For the last voices to fade, and leave the device's buffer.
_DRAIN_SECONDS = 0.06
# Python's usual 5 ms, for each time that the device's thread asks for the GIL, would be half of a block.
_SWITCH_SECONDS = 0.001


def open_device(name: str | None = None) -> "Device | None":
    """Of the backend `name`, or the first that has one, or `None`. It raises `NoDecoder` without miniaudio."""
    miniaudio = library("playing sound")
    settings = miniaudio.SampleFormat.FLOAT32, 2, RATE, 1000 * BLOCK // RATE
    # A library that loads may still have no device, so each is tried by itself.
    for backend in [miniaudio.Backend[name]] if name else _backends(miniaudio):
        with _quiet_stderr(), contextlib.suppress(miniaudio.MiniaudioError):
            return Device(
                miniaudio.PlaybackDevice(
                    *settings, callback_periods=_PERIODS, backends=[backend], app_name="p3d"
                ),
                backend.name,
            )
    return None


def _backends(miniaudio: Any) -> list[Any]:
    """In miniaudio's order of preference."""
    real = miniaudio.get_enabled_backends() - {miniaudio.Backend.NULL, miniaudio.Backend.CUSTOM}
    return sorted(real, key=lambda backend: backend.value)


class Device:
    def __init__(self, playback: Any, backend: str) -> None:
        self.backend = backend
        self.failures: deque[AssetError] = deque()
        """Of files that turned out to be damaged while they played."""
        self._mixer, self._lock = Mixer(live=True), threading.Lock()
        self._wanted, self._loaded = threading.Event(), threading.Event()
        self._open, self._sounding = True, False
        with contextlib.ExitStack() as stack:
            stack.enter_context(_quick_thread_switches())
            stack.callback(playback.close)
            next(blocks := self._blocks())
            playback.start(blocks)
            self._resources = stack.pop_all()
        threading.Thread(target=self._load, name="p3d-sound", daemon=True).start()
        # Python hangs at its exit if a device is still calling it.
        atexit.register(self.close)

    def play_sound(self, voices: Sequence[Voice], time: float) -> None:
        self._sounding = bool(voices)
        with self._lock:
            urgent = self._mixer.play(voices, time) and self._mixer.lacks_samples
        if urgent:
            self._loaded.clear()
            self._wanted.set()
            self._loaded.wait(_LOAD_WAIT_SECONDS)

    def close(self) -> None:
        atexit.unregister(self.close)
        with self._resources:
            self._open = False
            self._wanted.set()
            if self._sounding:
                self.play_sound((), self._mixer.time)
                time.sleep(_DRAIN_SECONDS)

    def _blocks(self) -> Generator[bytes, int, None]:
        ready, block = b"", b""
        while True:
            size = _BYTES_PER_FRAME * (yield block)
            while len(ready) < size:
                with self._lock:
                    ready += self._mixer.mix().tobytes()
            block, ready = ready[:size], ready[size:]

    def _load(self) -> None:
        while self._open:
            self._wanted.clear()
            with self._lock:
                missing = self._mixer.missing(_AHEAD_SECONDS)
            for track, number in missing:
                try:
                    track.load(number)
                except AssetError as error:
                    self.failures.append(error)
                    with self._lock:
                        self._mixer.drop(track)
                with self._lock:
                    if not self._mixer.lacks_samples:
                        self._loaded.set()
                # A new sound comes before what is only needed soon.
                if self._wanted.is_set():
                    break
            self._wanted.wait(_POLL_SECONDS)


@contextlib.contextmanager
def _quick_thread_switches() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(min(_SWITCH_SECONDS, sys.getswitchinterval()))
        if sys.platform == "win32":
            import ctypes

            # Otherwise Windows rounds each wait up to 16 ms.
            ctypes.windll.winmm.timeBeginPeriod(1)
            stack.callback(ctypes.windll.winmm.timeEndPeriod, 1)
        yield


@contextlib.contextmanager
def _quiet_stderr() -> Iterator[None]:
    """ALSA and JACK print dozens of lines, from C, when they find no device."""
    with contextlib.ExitStack() as stack:
        # A program with no console may have no such descriptor.
        with contextlib.suppress(OSError):
            stack.callback(os.close, saved := os.dup(2))
            stack.callback(os.close, nowhere := os.open(os.devnull, os.O_WRONLY))
            stack.callback(os.dup2, saved, 2)
            os.dup2(nowhere, 2)
        yield
