"""What the HUD and the menus are made of: racing letters, plates and the map."""

import functools
import math
from collections.abc import Sequence

import numpy as np

import p3d
from p3d_apps._paint import Rgb
from p3d_apps.kart._courses import Course
from p3d_apps.kart._kart_meshes import RACERS
from p3d_apps.kart._letters import HEIGHT, distances, strokes

INK, PAPER, GOLD, MIST = (18, 20, 40), (255, 255, 255), (255, 204, 40), (176, 186, 214)
RED, GREEN = (255, 84, 68), (110, 232, 96)
MEDALS = (GOLD, (206, 220, 240), (240, 150, 76))
_SLANT = 0.2
_FINE = 2.5
"""Pixels of a letter's picture for each unit of the layout, so that it stays sharp in a large window."""


@functools.lru_cache(128)
def lettering(text: str, color: Rgb, size: float, side: int = 0) -> p3d.Shape2d:
    """Bold, slanted and outlined, in one leaf. It lies to the right of the origin for `side` 1, and left for −1."""
    pixels = size * _FINE
    unit, bold, rim = pixels * 0.1, pixels * 0.078, pixels * 0.15
    height, x, letters = round(pixels * 1.4), rim + 1, [np.zeros((0, 2, 2))]
    for letter in text:
        segments, across = strokes(letter)
        slanted = segments @ np.array([(unit, 0), (_SLANT * unit, -unit)])
        letters.append(slanted + np.array([x, (height + HEIGHT * unit) / 2]))
        x += across * unit + 2.75 * bold
    width = round(x + rim + _SLANT * HEIGHT * unit - 2.75 * bold + 1)
    away = distances(np.concatenate(letters), width, height, rim + 1)[..., None]
    shine = np.interp(np.arange(height), (0.25 * height, 0.6 * height), (0.55, 0))[:, None, None]
    fill = (np.array(color) * (1 - shine) + 255 * shine - INK).astype(np.float32)
    picture = np.empty((height, width, 4), np.uint8)
    picture[..., :3] = fill * (bold + 0.5 - away).clip(0, 1) + np.array(INK, np.float32)
    # The rim reaches further below, as a shadow.
    shadowed = np.minimum(away, np.roll(away, round(0.03 * pixels), axis=0))
    picture[..., 3:] = 255 * (rim + 0.5 - shadowed).clip(0, 1)
    sign = p3d.image(width / _FINE, height / _FINE, p3d.texture(picture, smooth=True))
    return p3d.group([sign.move_x(side * (width / _FINE / 2 - 0.05 * size))])


@functools.lru_cache(64)
def plate(color: Rgb, width: float, height: float, radius: float = 8) -> p3d.Shape2d:
    """A rectangle with round corners."""
    x, y = width / 2 - radius, height / 2 - radius
    return p3d.polygon(
        color,
        [
            (cx + radius * math.cos(turn), cy + radius * math.sin(turn))
            for quarter, (cx, cy) in enumerate(((x, y), (-x, y), (-x, -y), (x, -y)))
            for turn in ((quarter + k / 6) * math.pi / 2 for k in range(7))
        ],
    )


def color_of(number: int) -> Rgb:
    return RACERS[number].paint


def ordinal(place: int) -> str:
    return {1: "st", 2: "nd", 3: "rd"}.get(place, "th")


def clock(seconds: float, digits: int = 2) -> str:
    minutes, rest = divmod(round(seconds, digits), 60)
    return f"{minutes:.0f}:{rest:0{3 + digits}.{digits}f}"


@functools.lru_cache(8)
def chart(
    course: Course, size: float, dots: Sequence[tuple[float, float]] = (), players: int = 0
) -> p3d.Shape2d:
    """The track from above, `size` across, with the karts at `dots`. The players' are larger, and on top."""
    road, middle_x, middle_z, zoom = _outline(course, size)
    karts = [
        _dot(number, size * (0.05 if number < players else 0.03), number < players).move(
            (x - middle_x) * zoom, (middle_z - z) * zoom
        )
        for number, (x, z) in enumerate(dots)
    ]
    return p3d.group([road, karts[::-1]])


@functools.lru_cache(64)
def _dot(number: int, radius: float, ringed: bool) -> p3d.Shape2d:
    dot = p3d.circle(color_of(number), radius)
    return p3d.group([p3d.circle(PAPER, radius * 1.35), dot]) if ringed else dot


@functools.lru_cache(8)
def _outline(course: Course, size: float) -> tuple[p3d.Shape2d, float, float, float]:
    points = np.array([course.track.point(d)[::2] for d in np.linspace(0, course.track.length, 81)])
    middle, zoom = (points.min(axis=0) + points.max(axis=0)) / 2, size / np.ptp(points, axis=0).max()
    loop = ((points - middle) * (zoom, -zoom)).tolist()
    start = p3d.rectangle(GOLD, size * 0.11, size * 0.03).move(*loop[0])
    road = p3d.group([p3d.line(PAPER, loop, size * 0.075), p3d.line((52, 56, 80), loop, size * 0.05), start])
    return road, float(middle[0]), float(middle[1]), float(zoom)
