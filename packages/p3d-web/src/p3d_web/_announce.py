"""Telling the user where a live page is, and opening it in their browser."""

import os
import sys
import threading
import webbrowser


def announce(address: str, opening: bool) -> None:
    print(f"p3d: running at {address} (Ctrl-C ends it)", flush=True)
    # With no display, `webbrowser` would start a text browser in the terminal.
    has_browser = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if opening and (has_browser or sys.platform in ("win32", "darwin")):
        # Some launchers return only when the browser ends.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
