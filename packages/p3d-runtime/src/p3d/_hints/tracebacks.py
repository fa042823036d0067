"""Tracebacks for beginners: only their own lines, and a hint for the slips that Python itself reports."""

import dis
import re
import sys
from types import TracebackType

from p3d_core._errors import is_library

_IMMUTABLE = (
    "A shape never changes, and has no position or colour to read: keep those in your model, and build"
)
_HINTS = {
    r"'Shape[23]d' object (has no attribute|attribute) '(x|y|z|pos|position|rotation|color|colour|size|scale)'": (
        f"{_IMMUTABLE} the shape from them in view, as in p3d.cube(color, 1).move(position)."
    ),
    r"'(list|tuple)' object has no attribute '(move|rotate|scale|fade|tint)": (
        "To change several shapes at once, group them first: p3d.group3d(shapes), or p3d.group(shapes) in 2D."
    ),
    r"unsupported operand .* 'Shape[23]d'|can only concatenate list \(not .Shape[23]d.\)": (
        "To draw several shapes, put them in one list: [a, b]."
    ),
    r"'Shape2d' object has no attribute '(move_z|rotate_.)'": (
        "This is a 2D shape, which has move(x, y) and rotate(degrees)."
    ),
    r"'App' object has no attribute '(run|start|show|mainloop)'": "To play an app, write p3d.run_app3d(app).",
    r"'Sound' object has no attribute '(play|stop|pause)'": (
        "A sound plays while it is in the scene: return p3d.speaker(sound, since) among the shapes of view."
    ),
    r"Button.__init__\(\) (takes|got an unexpected keyword argument '(on_click|command|action|callback)')": (
        'A button calls nothing: after `menu = menu.after(computer)`, ask `if "Play" in menu.clicked`.'
    ),
    r"'Color' object is not callable": "A colour is a value: write p3d.red with no brackets.",
}


def shorten_tracebacks() -> None:
    """Changes how an uncaught error is printed, unless the program has a way of its own or runs with `-X dev`."""
    if sys.excepthook is sys.__excepthook__ and not sys.flags.dev_mode:
        sys.excepthook = _print_shortened


def shortened(error: BaseException) -> BaseException:
    """The error, without p3d's frames if it is the program's mistake or Ctrl-C. A fault in p3d keeps them all."""
    entries = []
    entry = error.__traceback__
    while entry:
        entries.append(entry)
        entry = entry.tb_next
    if isinstance(error, AttributeError | TypeError):
        for pattern, hint in _HINTS.items():
            if re.match(pattern, str(error)) and hint not in getattr(error, "__notes__", ()):
                error.add_note(hint)
    if isinstance(error, KeyboardInterrupt):
        entries = [entry for entry in entries if not _is_backend_or_python(entry)]
    elif not entries or (is_library(entries[-1].tb_frame) and not _is_raise(entries[-1])):
        return error
    kept = None
    for entry in reversed(entries):
        if not is_library(entry.tb_frame):
            kept = TracebackType(kept, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return error.with_traceback(kept)


def _is_backend_or_python(entry: TracebackType) -> bool:
    """Ctrl-C mostly finds a game drawing or waiting, which says nothing about the program."""
    package = str(entry.tb_frame.f_globals.get("__name__")).partition(".")[0]
    return package.startswith("p3d_") or package in sys.stdlib_module_names


def _is_raise(entry: TracebackType) -> bool:
    """Whether the error comes from a `raise` statement, and so was meant."""
    return entry.tb_frame.f_code.co_code[entry.tb_lasti] == dis.opmap["RAISE_VARARGS"]


def _print_shortened(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
    sys.__excepthook__(kind, shortened(error), error.__traceback__)
