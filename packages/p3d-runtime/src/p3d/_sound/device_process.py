"""The device in a process of its own, where nothing that holds the game's GIL can make a gap.

OpenGL calls, garbage collections and `sorted` all hold it, for longer than a buffer that lets a sound start promptly.
"""

import contextlib
import json
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from typing import Any

from p3d._sound.device import Device, open_device
from p3d._system.bundle import bundle_folder
from p3d_core._errors import AssetError
from p3d_core._sound.sound import Sound
from p3d_core._sound.voice import Voice

_ARGUMENTS = ["-P", "-m", __name__]
_READY, _PATIENCE_SECONDS = "ready", 3


class VoicePipe:
    """One end of a pipe of voices. A voice's sound crosses only the first time."""

    def __init__(self) -> None:
        self._sounds: dict[int, Sound] = {}

    def pack(self, voices: Sequence[Voice]) -> list[Any]:
        known, self._sounds = self._sounds, {voice.number: voice.sound for voice in voices}
        return [(voice.number, None if voice.number in known else voice.sound, voice[2:]) for voice in voices]

    def unpack(self, rows: list[Any]) -> list[Voice]:
        self._sounds = {number: sound or self._sounds[number] for number, sound, _ in rows}
        return [Voice(number, self._sounds[number], *rest) for number, _, rest in rows]


class DeviceProcess:
    """The `local` device plays the voices that start before the process is ready, or all if there can be none."""

    def __init__(self, local: Device) -> None:
        self.failures = local.failures
        self._local: Device | None = local
        self._local_numbers: set[int] = set()
        self._pipe, self._ready, self._answered = VoicePipe(), False, threading.Event()
        self._process = _start(local.backend)
        threading.Thread(target=self._listen, name="p3d-sound-reports", daemon=True).start()

    def wait_until_ready(self) -> None:
        """For the start of a game, before any voice."""
        self._answered.wait(_PATIENCE_SECONDS)
        if self._ready and self._local:
            self._local.close()
            self._local = None

    def play_sound(self, voices: Sequence[Voice], time: float) -> None:
        if self._ready:
            rows = self._pipe.pack([voice for voice in voices if voice.number not in self._local_numbers])
            if self._send((rows, time)):
                voices = [voice for voice in voices if voice.number in self._local_numbers]
            else:
                self._ready, self._local = False, self._local or open_device()
                if self._local:
                    self._local.failures = self.failures
        self._local_numbers = {voice.number for voice in voices}
        if self._local:
            self._local.play_sound(voices, time)

    def close(self) -> None:
        # A fork of the game may hold the pipe open, so its end is no signal.
        fading = self._ready and self._send(None)
        if self._local:
            self._local.close()
        if process := self._process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_PATIENCE_SECONDS if fading else 0)
            process.kill()
            process.wait()
            assert process.stdin
            with contextlib.suppress(OSError):
                process.stdin.close()

    def _send(self, message: object) -> bool:
        assert self._process
        assert self._process.stdin
        try:
            pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
        except OSError:
            return False
        return True

    def _listen(self) -> None:
        if self._process and self._process.stdout:
            with self._process.stdout as lines:
                self._ready = any(line.strip() == _READY.encode() for line in lines)
                self._answered.set()
                for line in lines:
                    self.failures.append(AssetError(json.loads(line)))
        self._answered.set()


def _start(backend: str) -> "subprocess.Popen[bytes] | None":
    # A bundle's start-up script takes these arguments too. Any other frozen program would start the game again.
    if not sys.executable or (getattr(sys, "frozen", False) and not bundle_folder()):
        return None
    try:
        return subprocess.Popen(
            [sys.executable, *_ARGUMENTS, backend],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # The threads of numpy's linear algebra would only slow its start.
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError:
        return None


def serve(backend: str) -> None:
    """Play the voices from standard input until the game ends, and print the files' failures."""
    if (device := open_device(backend)) is None:
        return
    pipe = VoicePipe()
    with contextlib.closing(device), contextlib.suppress(EOFError):
        print(_READY, flush=True)
        while message := pickle.load(sys.stdin.buffer):
            rows, time = message
            # Opening a long MP3 takes a while, for which the mixer must not wait.
            for sound in {sound for _, sound, _ in rows if sound}:
                _ = sound.seconds
            device.play_sound(pipe.unpack(rows), time)
            while device.failures:
                print(json.dumps(str(device.failures.popleft())), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
