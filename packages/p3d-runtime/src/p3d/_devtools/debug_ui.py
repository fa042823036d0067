"""The debug overlay's panels, which are dark so that they can be read over any scene."""

import functools
import math
import textwrap
from collections.abc import Sequence

from p3d_core._geometry.area import Screen, whole
from p3d_core._geometry.camera import camera
from p3d_core._scene.atmosphere import background, hud
from p3d_core._scene.view import View
from p3d_core._scene2d.primitives import Shape2d, group, polygon, words

_PANEL, _KEY_CAP = "#16191f", "#3b4250"
_BRIGHT, _DIM, _ACCENT, _RED = "#f2f4f8", "#a3acba", "#fcaf3e", "#ff7b72"
_MARGIN = 12
_TIMELINE, _BAR, _BAR_Y = (600, 100), 560, 3
_ANY_CAMERA = camera((0, 0, 1), (0, 0, 0))


def overlay(*shapes: Shape2d) -> View:
    """A view that is all HUD, through which the views under it show."""
    return View(_ANY_CAMERA, whole, (background(None), *map(hud, shapes)))


@functools.lru_cache(maxsize=16)
def _rounded(color: str, width: float, height: float, radius: float) -> Shape2d:
    x, y = width / 2 - radius, height / 2 - radius
    points = [
        (cx + radius * math.cos(angle), cy + radius * math.sin(angle))
        for quarter, (cx, cy) in enumerate([(x, y), (-x, y), (-x, -y), (x, -y)])
        for angle in (math.radians(90 * quarter + degrees) for degrees in range(0, 91, 15))
    ]
    return polygon(color, points)


def _placed(screen: Screen, size: tuple[int, int], side: tuple[int, int]) -> tuple[float, float, float]:
    """A panel's scale, below 1 in a small window, and its middle. `side` is −1, 0 or 1 along each axis."""
    width, height = size[0] + 2 * _MARGIN, size[1] + 2 * _MARGIN
    scale = min(1, screen.width / width, screen.height / height)
    x, y = side[0] * (screen.right - scale * width / 2), side[1] * (screen.top - scale * height / 2)
    return scale, x, y


def _panel(screen: Screen, size: tuple[int, int], side: tuple[int, int], content: list[Shape2d]) -> Shape2d:
    scale, x, y = _placed(screen, size, side)
    return group([_rounded(_PANEL, *size, 10).fade(0.9), *content]).scale(scale).move(x, y)


def _key_cap(key: str, width: float, height: float, x: float, y: float) -> list[Shape2d]:
    return [_rounded(_KEY_CAP, width, height, 5).move(x, y), words(_BRIGHT, key, size=13).move(x, y)]


def key_list(screen: Screen, rows: Sequence[tuple[str, str, str]]) -> Shape2d:
    """In the middle: rows of a key, what it does, and its state."""
    width, pitch = 380, 32
    height = pitch * len(rows) + 64
    left = 20 - width / 2
    content = [words(_BRIGHT, "Keys", size=18, align="left").move(left, height / 2 - 28)]
    for index, (key, label, state) in enumerate(rows):
        y = height / 2 - 66 - pitch * index
        content += [
            *_key_cap(key, 42, 24, left + 21, y),
            words(_BRIGHT, label, size=15, align="left").move(left + 56, y),
            words(_DIM if state == "off" else _ACCENT, state, size=15, align="right").move(-left, y),
        ]
    return _panel(screen, (width, height), (0, 0), content)


def figures(screen: Screen, rows: Sequence[tuple[str, str]]) -> Shape2d:
    """At the top left: rows of a label and a figure, the first of which matters most."""
    width, pitch = 200, 20
    height = pitch * len(rows) + 20
    content = []
    for index, (label, figure) in enumerate(rows):
        y = height / 2 - 20 - pitch * index
        content += [
            words(_DIM, label, size=13, align="left").move(14 - width / 2, y),
            words(_BRIGHT if index else _ACCENT, figure, size=13, align="right").move(width / 2 - 14, y),
        ]
    return _panel(screen, (width, height), (-1, 1), content)


def badge(screen: Screen, key: str, mode: str) -> Shape2d:
    """At the top right: a mode that is on, and the key that changes it."""
    width = 8 * len(mode) + 60
    left = 8 - width / 2
    label = words(_ACCENT, mode, size=15, align="left").move(left + 42, 0)
    content = [*_key_cap(key, 32, 22, left + 16, 0), label]
    return _panel(screen, (width, 36), (1, 1), content)


def notice(screen: Screen, text: str) -> Shape2d:
    """At the bottom: a few lines at most."""
    lines = textwrap.wrap(text, 72, max_lines=6, break_on_hyphens=False)
    top = 10 * (len(lines) - 1)
    content = [words(_BRIGHT, line, size=15).move(0, top - 20 * index) for index, line in enumerate(lines)]
    return _panel(screen, (8 * max(map(len, lines)) + 32, 2 * top + 36), (0, -1), content)


def waiting(screen: Screen, text: str, done: float) -> Shape2d:
    """In the middle: what the game waits for, over a bar that is filled to `done`."""
    lines = textwrap.wrap(text, 70, max_lines=6) or [""]
    top, filled = 12 * len(lines), max(6, _BAR * min(done, 1))
    content = [words(_BRIGHT, line, size=16).move(0, top - 24 * index) for index, line in enumerate(lines)]
    content += [
        _rounded(_KEY_CAP, _BAR, 6, 2).move(0, -top - 6),
        _rounded(_ACCENT, filled, 6, 2).move((filled - _BAR) / 2, -top - 6),
    ]
    return _panel(screen, (_BAR + 48, 2 * top + 64), (0, 0), content)


def error(screen: Screen, place: str, code: str, message: str) -> Shape2d:
    """At the top: what went wrong in a watched program."""
    width, pitch, columns = 640, 23, 66
    parts = [(_RED, 18, place, 2), (_ACCENT, 15, code, 2), (_BRIGHT, 15, message, 8)]
    content, y = [], 10.0
    for color, size, text, most in [*parts, (_DIM, 13, "Save the file to go on.", 1)]:
        printable = "".join(letter if letter.isprintable() else " " for letter in text[:2000])
        lines = textwrap.wrap(printable, columns * 15 // size, max_lines=most, placeholder=" …")
        for line in lines:
            y += pitch
            content.append(words(color, line, size=size, align="left").move(22 - width / 2, -y))
        y += 8 if lines else 0
    height = 2 * round(y / 2) + 20
    return _panel(screen, (width, height), (0, 1), [line.move_y(height / 2 + 4) for line in content])


def timeline(
    screen: Screen, title: str, place: str, keys: Sequence[tuple[str, str]], progress: float | str
) -> Shape2d:
    """At the bottom: where a paused game is, a bar filled to `progress` or a note instead, and the keys."""
    left = -_BAR / 2
    content = [
        words(_ACCENT, title, size=15, align="left").move(left, 29),
        words(_BRIGHT, place, size=15, align="right").move(-left, 29),
    ]
    if isinstance(progress, str):
        note = textwrap.shorten(progress, 84, placeholder="…")
        content.append(words(_DIM, note, size=13, align="left").move(left, _BAR_Y))
    else:
        filled = max(6, _BAR * progress)
        content += [
            _rounded(_KEY_CAP, _BAR, 6, 2).move(0, _BAR_Y),
            _rounded(_ACCENT, filled, 6, 2).move(left + filled / 2, _BAR_Y),
            _rounded(_BRIGHT, 8, 18, 3).move(left + _BAR * progress, _BAR_Y),
        ]
    x = left
    for names, label in keys:
        for name in names.split():
            width = 14 + 8 * len(name)
            content += _key_cap(name, width, 22, x + width / 2, -27)
            x += width + 4
        content.append(words(_DIM, label, size=13, align="left").move(x + 3, -27))
        x += 6 * len(label) + 26
    return _panel(screen, _TIMELINE, (0, -1), content)


def place_on_timeline(screen: Screen, x: float, y: float) -> tuple[float, bool]:
    """How far along the bar a point is, from 0 to 1, and whether it is near enough to take hold of it."""
    scale, _, middle = _placed(screen, _TIMELINE, (0, -1))
    x, y = x / scale, (y - middle) / scale - _BAR_Y
    return min(max(x / _BAR + 0.5, 0), 1), abs(x) < _TIMELINE[0] / 2 and abs(y) < 16
