"""Telling the user what went wrong: a mistake in one line, a fault in code with its traceback."""

import sys
import traceback
from types import FrameType, TracebackType

from p3d._hints.tracebacks import shortened
from p3d._plugins.discovery import plugins
from p3d_core._errors import P3dError, is_library


class UsageError(Exception):
    """A wrong command, flag or target."""


def say(message: object) -> None:
    print("p3d:", *str(message).splitlines(), file=sys.stderr)


def show_warning(
    message: object, category: object, filename: str, lineno: int, file: object = None, line: object = None
) -> None:
    """Stands in for `warnings.showwarning`. The place is told only if it is in the program's own code."""
    frames = (frame for frame, _ in traceback.walk_stack(None) if frame.f_code.co_filename == filename)
    users = any(_is_users(frame) for frame in frames)
    say(f"warning: {message}" + (f' (in "{filename}", line {lineno})' if users else ""))


def report(error: Exception) -> int:
    """Print an error, and return the exit status."""
    users = _from_users_code(error.__traceback__)
    if users is None and isinstance(error, UsageError | P3dError | TypeError | ValueError):
        say(error)
        return 2
    if users is not None:
        users = _from_users_code(shortened(error).__traceback__)
    # A syntax error holds its own place, and has no frame of the user's.
    start = users or (None if isinstance(error, SyntaxError) else error.__traceback__)
    traceback.print_exception(type(error), error, start)
    return 1


def _from_users_code(entry: TracebackType | None) -> TracebackType | None:
    """A traceback from its first frame of the user's."""
    while entry and not _is_users(entry.tb_frame):
        entry = entry.tb_next
    return entry


def _is_users(frame: FrameType) -> bool:
    """Whether it is not in p3d, a backend or Python's own library."""
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    backends = {plugin.entry.value.partition(":")[0].partition(".")[0].strip() for plugin in plugins()}
    return not (is_library(frame) or package in sys.stdlib_module_names or package in backends)
