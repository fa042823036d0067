"""A program that PyInstaller made with the hook of p3d-build, whose files lie in one folder."""

import contextlib
import sys
from pathlib import Path


def bundle_folder() -> Path | None:
    """The folder, or `None` in any other program. The hook's start-up script names it."""
    return getattr(sys, "p3d_bundle", None)


def bundled(path: Path) -> Path:
    """The program's own copy of a file that a relative path names, if it has one, and otherwise the path.

    A missing file in the working folder counts too, since the path may have been made absolute.
    """
    if folder := bundle_folder():
        with contextlib.suppress(OSError, ValueError):
            own = folder / (
                path.relative_to(Path.cwd()) if path.is_absolute() and not path.exists() else path
            )
            if own.exists():
                return own
    return path
