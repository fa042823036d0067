"""A program that was started by a click has no console, so its errors go to a log and into a dialog."""

import contextlib
import faulthandler
import os
import stat
import subprocess
import sys
import textwrap
import time
import traceback
from functools import partial
from pathlib import Path
from types import TracebackType

_LONGEST_LOG, _LONGEST_CAUSE = 1_000_000, 600
_ERROR_ICON, _IN_FRONT = 0x10, 0x10000
_ALERT = ["on run argv", "display alert (item 1 of argv) message (item 2 of argv) as critical", "end run"]


def report_crashes(name: str) -> None:
    """Does nothing if a terminal or another program reads standard error."""
    if not _is_read():
        sys.excepthook = partial(_report, name, _start_log(name))


def _is_read() -> bool:
    try:
        # Windows takes its null device for a terminal too, but no click leads there.
        return sys.stderr.isatty() or stat.S_ISFIFO(os.fstat(sys.stderr.fileno()).st_mode)
    except (AttributeError, OSError):
        return False


def _start_log(name: str) -> Path | None:
    """Sends standard error to a file, with any crash in machine code. Earlier runs stay in it."""
    import platformdirs

    path = platformdirs.user_log_path("p3d", appauthor=False) / f"{name}.log"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        full = path.exists() and path.stat().st_size > _LONGEST_LOG
        log = path.open("w" if full else "a", buffering=1, encoding="utf-8", errors="backslashreplace")
        log.write(f"Started {time.strftime('%Y-%m-%d %H:%M:%S')}\n")
    except OSError:
        return None
    sys.stdout, sys.stderr = sys.stdout or log, log
    faulthandler.enable(log)
    return path


def _report(
    name: str, log: Path | None, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    sys.__excepthook__(kind, error, trace)
    if not isinstance(error, KeyboardInterrupt):
        cause = "".join(traceback.format_exception_only(error)).strip()[:_LONGEST_CAUSE]
        details = f"\n\nThe details, for its maker, are in\n{log}" if log else ""
        _show(f"{name} has stopped", cause + details)
    # Exiting here keeps PyInstaller from showing a second dialog on Windows.
    sys.exit(1)


def _show(title: str, text: str) -> None:
    text = text.replace("\0", " ").encode(errors="replace").decode()
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.user32.MessageBoxW(None, text, title, _ERROR_ICON | _IN_FRONT)
    elif sys.platform == "darwin":
        subprocess.run(["osascript", *(f"-e{line}" for line in _ALERT), "--", title, text], check=False)
    else:
        _show_on_linux(title, text)


def _show_on_linux(title: str, text: str) -> None:
    """By the desktop's own tool, or else in a window of p3d's."""
    # Those tools must load the system's libraries, not the bundle's.
    environment = os.environ | {"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH_ORIG", "")}
    for command in (
        ["zenity", "--error", "--no-markup", f"--title={title}", f"--text={text}"],
        ["kdialog", f"--title={title}", f"--error={text}"],
    ):
        with contextlib.suppress(OSError):
            subprocess.run(command, env=environment, check=False)
            return
    # Whatever goes wrong here, the log has the error.
    with contextlib.suppress(Exception):
        import p3d

        lines = [part for line in text.splitlines() for part in textwrap.wrap(line, 70) or [""]]
        words = p3d.hud(p3d.words(p3d.black, "\n".join(lines)))
        camera, size = p3d.camera((0, 0, 1), (0, 0, 0)), (800, 100 + 28 * len(lines))
        p3d.run_app3d(p3d.picture3d(camera, words, title=title, size=size))
