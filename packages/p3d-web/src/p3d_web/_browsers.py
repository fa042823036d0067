"""Finding a Chromium, and the command that runs it with no window."""

import os
import shutil
from pathlib import Path

from p3d import BackendUnavailable

_VARIABLE = "P3D_CHROMIUM"
_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge", "msedge")
_INSTALLED = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)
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


def find_chromium() -> str:
    chosen = os.environ.get(_VARIABLE)
    names = [chosen] if chosen else [*_NAMES, *map(os.path.expandvars, _INSTALLED)]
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
