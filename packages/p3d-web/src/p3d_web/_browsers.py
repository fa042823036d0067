"""Finding a Chromium, and the command that runs it with no window."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from p3d import BackendUnavailable

_VARIABLE = "P3D_CHROMIUM"
_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge", "msedge")
_MACOS_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_MACOS_FOLDERS = ("/Applications", "~/Applications")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
# The last holds what was installed for one user.
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_FLAGS = (
    *("--headless", "--no-first-run", "--no-proxy-server", "--disable-quic", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--disable-breakpad"),
    # With no GPU, WebGL runs on the processor only if asked to. The page is our own.
    "--enable-unsafe-swiftshader",
)


def headless_command(address: str, profile: Path) -> list[str]:
    # Chromium refuses to run as root inside its sandbox.
    root = hasattr(os, "geteuid") and os.geteuid() == 0
    return [find_chromium(), *_FLAGS, *["--no-sandbox"] * root, f"--user-data-dir={profile}", address]


def _installed() -> Iterator[str]:
    """Where installers put a browser that is not on the path."""
    for app in _MACOS_APPS:
        for folder in _MACOS_FOLDERS:
            yield f"{os.path.expanduser(folder)}/{app}.app/Contents/MacOS/{app}"  # noqa: PTH111 (never raises)
    for program in _WINDOWS_PROGRAMS:
        for folder in filter(None, map(os.environ.get, _WINDOWS_FOLDERS)):
            yield str(Path(folder, program))


def find_chromium() -> str:
    chosen = os.environ.get(_VARIABLE)
    names = [chosen] if chosen else [*_NAMES, *_installed()]
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    cause = (
        f"{_VARIABLE} names no program"
        if chosen
        else f"none was found: install one, or name it in {_VARIABLE}"
    )
    raise BackendUnavailable(
        f"it writes .html and runs live, but for pixels it needs Chromium, Chrome or Edge, and {cause}"
    )
