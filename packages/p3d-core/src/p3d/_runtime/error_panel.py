"""The panel that shows an error in a watched program."""

import textwrap
from typing import NamedTuple

from p3d._geometry.area import Screen
from p3d._runtime.panels import _ACCENT, _BRIGHT, _DIM, _panel, overlay
from p3d._scene.shape2d import words
from p3d._scene.view import View

_RED = "#ff7b72"
_WIDTH, _PITCH, _COLUMNS = 640, 23, 66


class Failure(NamedTuple):
    place: str
    """The file and line, if they are known."""
    code: str
    message: str


def error_view(screen: Screen, failure: Failure) -> View:
    """To draw over the last picture that worked."""
    parts = [(_RED, 18, failure.place, 2), (_ACCENT, 15, failure.code, 2), (_BRIGHT, 15, failure.message, 8)]
    content, y = [], 10.0
    for color, size, text, most in [*parts, (_DIM, 13, "Save the file to go on.", 1)]:
        printable = "".join(letter if letter.isprintable() else " " for letter in text[:2000])
        lines = textwrap.wrap(printable, _COLUMNS * 15 // size, max_lines=most, placeholder=" …")
        for line in lines:
            y += _PITCH
            content.append(words(color, line, size=size, align="left").move(22 - _WIDTH / 2, -y))
        y += 8 if lines else 0
    height = 2 * round(y / 2) + 20
    panel = _panel(screen, (_WIDTH, height), (0, 1), [line.move_y(height / 2 + 4) for line in content])
    return overlay(panel)
