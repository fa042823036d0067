"""The address and the browser tab that the windows of a process use, one after another."""

import atexit
import contextlib
import os
import sys
import threading
import time
import webbrowser

from p3d.backend import WindowSpec
from p3d_web._page import live_page
from p3d_web._redirect import redirect
from p3d_web._server import Server
from p3d_web._window import WebWindow

_OPENING_SECONDS = 10
_tabs: list["_Tab"] = []
_lock = threading.Lock()
if hasattr(os, "register_at_fork"):
    # A forked process has no server, since that runs on a thread.
    os.register_at_fork(after_in_child=_tabs.clear)


def window_in_tab(spec: WindowSpec, port: int, samples: int, *, opening: bool, waits: bool) -> WebWindow:
    """A second tab is made only for another port, or for a window that is open beside the first."""
    with _lock:
        tab = next((tab for tab in _tabs if tab.window.released and port in (0, tab.server.port)), None)
        if tab is None:
            _tabs.append(tab := _Tab(Server(live_page(), port)))
        tab.window = WebWindow(spec, tab.server, samples, waits=waits)
    tab.announce(opening)
    return tab.window


@atexit.register
def close_tabs() -> None:
    # Python keeps the exception that ended the program. At an interactive prompt, it is just the last error.
    error = None if hasattr(sys, "ps1") else getattr(sys, "last_value", None)
    while _tabs:
        _tabs.pop().close(error)


class _Tab:
    window: WebWindow
    """The latest."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self._redirect = contextlib.ExitStack()
        self._announced = self._opened = False
        server.on_connect = self._redirect.close

    def announce(self, opening: bool) -> None:
        """Print the address and open the browser, unless a page is there or on its way."""
        link = self.server.link
        if link is not None:
            if link.ended_at is None or link.reconnects:
                return
            self._announced = self._opened = False
        if not self._announced:
            self._announced = True
            print(f"p3d: running at {self.server.address} (Ctrl-C ends it)", flush=True)
        if opening and not self._opened and _has_browser():
            self._opened = True
            address = self._redirect.enter_context(redirect(self.server))
            # Some launchers return only when the browser ends.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    def close(self, error: BaseException | None) -> None:
        if isinstance(error, Exception) and not self.window.failed:
            self.window.show_error(error)
        with contextlib.closing(self.server), self._redirect, contextlib.suppress(KeyboardInterrupt):
            # A game that did not wait may have failed while the browser was still starting.
            deadline = time.monotonic() + _OPENING_SECONDS * (self._opened and self.window.failed)
            while self.server.link is None and time.monotonic() < deadline:
                time.sleep(0.01)


def _has_browser() -> bool:
    """With no display, `webbrowser` would start a text browser in the terminal."""
    return sys.platform in ("win32", "darwin") or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    )
