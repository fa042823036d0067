"""Sending a browser to the live page without its token, since every user can read a command line."""

import contextlib
import html
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from p3d_web._server import Server

# Set by WSL, a remote VS Code and ChromeOS, where the browser runs on another system than the program.
_GUEST_VARIABLES = ("WSL_DISTRO_NAME", "VSCODE_IPC_HOOK_CLI", "SOMMELIER_VERSION")
_SNAPS = Path("/snap/bin")


@contextlib.contextmanager
def redirect(server: Server) -> Iterator[str]:
    """An address for the browser: of a file that only this user can read, as Jupyter makes.

    Where a browser could not open that file, it is an address that works once.
    """
    folder = _private_folder()
    if folder is None:
        yield server.one_time_address()
        return
    owner = os.getpid()
    try:
        file, address = folder / "open.html", html.escape(server.address)
        file.touch(0o600)
        file.write_text(
            f'<!doctype html><title>p3d</title><meta http-equiv="refresh" content="0;url={address}">'
            f'<a href="{address}">Open the program</a>',
            "utf-8",
        )
        yield file.as_uri()
    finally:
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)


def _private_folder() -> Path | None:
    # Windows keeps command lines private, and may hand an HTML file to an editor.
    if sys.platform == "win32" or any(map(os.environ.get, _GUEST_VARIABLES)):
        return None
    try:
        # A snap has a /tmp of its own, and of the home folder it sees only what is not hidden.
        return Path(tempfile.mkdtemp(prefix="p3d-", dir=Path.home() if _SNAPS.is_dir() else None))
    except (OSError, RuntimeError):
        return None
