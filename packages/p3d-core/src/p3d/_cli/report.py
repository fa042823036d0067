"""Telling the user what went wrong: a mistake in one line, a fault in code with its traceback."""

import sys
import traceback
from types import TracebackType

from p3d._errors import P3dError
from p3d.backend._discovery import plugins


class Mistake(Exception):
    """A wrong command, flag or target."""


def say(message: object) -> None:
    print("p3d:", *str(message).splitlines(), file=sys.stderr)


def show_warning(message: object, *place: object, **more: object) -> None:
    """Stands in for `warnings.showwarning`."""
    say(f"warning: {message}")


def report(error: Exception) -> int:
    """Print an error, and return the exit status."""
    theirs = _from_users_code(error.__traceback__)
    if theirs is None and isinstance(error, Mistake | P3dError | TypeError | ValueError):
        say(error)
        return 2
    # A syntax error holds its own place, and has no frame of the user's.
    start = theirs or (None if isinstance(error, SyntaxError) else error.__traceback__)
    traceback.print_exception(type(error), error, start)
    return 1


def _from_users_code(entry: TracebackType | None) -> TracebackType | None:
    """A traceback from its first frame that is not in p3d, a backend or Python's own library."""
    ours = {"p3d", *sys.stdlib_module_names}
    ours.update(plugin.entry.value.partition(":")[0].partition(".")[0].strip() for plugin in plugins())
    while entry and str(entry.tb_frame.f_globals.get("__name__")).partition(".")[0] in ours:
        entry = entry.tb_next
    return entry
