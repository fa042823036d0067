"""Taking the program from a script that would open a window, so that a command can play it its own way."""

from collections.abc import Callable
from contextvars import ContextVar

from p3d_core._app.program import Program

_capturing = ContextVar("capturing", default=False)


class _Captured(BaseException):
    """Like `SystemExit`, it passes a script's `except Exception`."""

    def __init__(self, program: Program) -> None:
        self.program = program


def capture_program(script: Callable[[], object]) -> Program | None:
    """Run a script to its end, or up to where it would open a window on a program, which is returned."""
    token = _capturing.set(True)
    try:
        script()
    except _Captured as captured:
        return captured.program
    finally:
        _capturing.reset(token)
    return None


def stop_if_capturing(program: Program) -> None:
    """Call before opening a window. Within `capture_program`, it does not return."""
    if _capturing.get():
        raise _Captured(program)
