"""Pixels from the live page, in a browser that has no window."""

import contextlib
import subprocess
import tempfile
import time
import weakref
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from p3d import BackendUnavailable
from p3d.backend import Frame, Memory, WindowSpec
from p3d_web._browsers import headless_command
from p3d_web._window import WebWindow

_START_SECONDS, _END_SECONDS = 60, 5


class HeadlessRenderer:
    def __init__(self, samples: int) -> None:
        with contextlib.ExitStack() as stack:
            profile = stack.enter_context(
                tempfile.TemporaryDirectory(prefix="p3d-", ignore_cleanup_errors=True)
            )
            self._window = WebWindow(WindowSpec(), 0, samples, headless=True)
            stack.callback(self._window.close)
            command, quiet = headless_command(self._window.address, Path(profile)), subprocess.DEVNULL
            browser = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
            stack.callback(_end, browser)
            deadline = time.monotonic() + _START_SECONDS
            while not self._window.connected:
                if browser.poll() is not None or time.monotonic() > deadline:
                    raise BackendUnavailable(f"the browser {command[0]} did not open the page with WebGL 2")
                time.sleep(0.01)
                self._window.poll()
            # Also when the program ends, or the browser's profile would be left behind.
            self._close = weakref.finalize(self, stack.pop_all().close)

    @property
    def memory(self) -> Memory:
        return self._window.memory

    def render(self, frame: Frame) -> NDArray[np.uint8]:
        return self._window.render(frame)

    def close(self) -> None:
        self._close()


def _end(browser: subprocess.Popen[bytes]) -> None:
    browser.terminate()
    try:
        browser.wait(_END_SECONDS)
    except subprocess.TimeoutExpired:
        browser.kill()
        browser.wait()
