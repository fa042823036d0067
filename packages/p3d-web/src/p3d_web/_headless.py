"""Pixels from the live page, in a browser that has no window."""

import contextlib
import os
import shutil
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
from p3d_web._page import live_page
from p3d_web._redirect import redirect
from p3d_web._server import Server
from p3d_web._window import WebWindow

_START_SECONDS, _END_SECONDS = 60, 2


class HeadlessRenderer:
    """A browser that has died, or has left a frame unfinished, is replaced at the next frame."""

    def __init__(self, samples: int) -> None:
        self._samples, self._process = samples, os.getpid()
        self._start()

    @property
    def memory(self) -> Memory:
        return self._window.memory

    def render(self, frame: Frame) -> NDArray[np.uint8]:
        if os.getpid() != self._process:
            raise BackendUnavailable(
                "this Canvas's browser belongs to the process that this one was forked from: make a new Canvas"
            )
        self._window.poll()
        if self._browser.poll() is not None or not self._window.connected:
            self._close()
            self._start()
        try:
            return self._window.render(frame)
        except BaseException:
            # After Ctrl-C, its late answer would be taken for the next frame's.
            self._close()
            raise

    def close(self) -> None:
        self._close()

    def _start(self) -> None:
        with contextlib.ExitStack() as stack, contextlib.ExitStack() as until_open:
            # A `TemporaryDirectory` would also be removed when a forked process ends.
            profile = Path(tempfile.mkdtemp(prefix="p3d-"))
            stack.callback(shutil.rmtree, profile, ignore_errors=True)
            server = stack.enter_context(contextlib.closing(Server(live_page(headless=True), 0)))
            window = WebWindow(WindowSpec(), server, self._samples, headless=True)
            address = until_open.enter_context(redirect(server))
            command, quiet = headless_command(address, profile), subprocess.DEVNULL
            browser = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
            stack.callback(_end, browser, window, server)
            deadline = time.monotonic() + _START_SECONDS
            while not window.connected:
                if browser.poll() is not None or time.monotonic() > deadline:
                    raise BackendUnavailable(f"the browser {command[0]} did not open the page with WebGL 2")
                time.sleep(0.01)
                window.poll()
            self._window, self._browser = window, browser
            # Also when the program ends, or the browser's profile would be left behind.
            self._close = weakref.finalize(self, _release, stack.pop_all(), self._process)


def _release(stack: contextlib.ExitStack, owner: int) -> None:
    if os.getpid() == owner:
        stack.close()


def _end(browser: subprocess.Popen[bytes], window: WebWindow, server: Server) -> None:
    """The page ends its browser when the server goes. One that is terminated leaves a temporary folder behind."""
    if not window.connected:
        browser.terminate()
    server.close()
    try:
        browser.wait(_END_SECONDS)
    except subprocess.TimeoutExpired:
        browser.kill()
        browser.wait()
