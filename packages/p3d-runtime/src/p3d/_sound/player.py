"""The sound of a running program. A window that has `play_sound` gets the voices, and else the device does."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from p3d._sound import hooks
from p3d._sound.listener import Listener
from p3d_core._errors import AssetError
from p3d_core._scene.view import View
from p3d_core._sound.voice import Voice

if TYPE_CHECKING:
    from p3d._sound.device_process import DeviceProcess


class SoundPlayer:
    def __init__(self, window: object) -> None:
        self._listener = Listener(forgiving=True)
        self._output: Callable[[Sequence[Voice], float], None] | None = getattr(window, "play_sound", None)
        self._device: DeviceProcess | None = None
        self._needs_device, self._time = self._output is None, 0.0
        self._failure: AssetError | None = None
        """Why there is no device, which is told only to a program that has a speaker."""
        self._first_frame = True
        # It gets ready while the first frame is drawn.
        if hooks.sounds_exist and self._needs_device:
            self._open_device()

    @property
    def has_speakers(self) -> bool:
        """If so, the scene is needed even for a frame that nobody sees."""
        return self._listener.has_speakers

    def play(self, views: Sequence[View], time: float) -> None:
        first_frame, self._first_frame = self._first_frame, False
        if not hooks.sounds_exist:
            return
        # Ahead of the first speaker if that can be, since opening may take longer than a frame.
        if self._needs_device:
            self._open_device()
        if first_frame and self._device:
            self._device.wait_until_ready()
        self._time = time
        self._send(self._listener.hear(views, time))

    def silence(self) -> None:
        """The next `play` starts from what its scene says."""
        self._listener.forget()
        self._send(())

    def reload(self) -> None:
        self._listener.reload()

    def close(self) -> None:
        if self._device:
            self._device.close()

    def _send(self, voices: Sequence[Voice]) -> None:
        if not self.has_speakers:
            return
        if self._failure:
            self._listener.warn(str(self._failure))
        try:
            if self._output:
                self._output(voices, self._time)
        except AssetError as error:
            self._listener.fail(error)
        while self._device and self._device.failures:
            self._listener.fail(self._device.failures.popleft())

    def _open_device(self) -> None:
        from p3d._sound.device import open_device
        from p3d._sound.device_process import DeviceProcess

        self._needs_device = False
        try:
            if local := open_device():
                self._device = DeviceProcess(local)
                self._output = self._device.play_sound
        except AssetError as error:
            self._failure = error
