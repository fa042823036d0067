"""Flattening ovals and stroked lines into polygons, to within a small part of a pixel."""

import math

import numpy as np

from p3d_core._geometry.arrays import Doubles

# How far, in pixels, a chord may lie from its arc.
_TOLERANCE = 0.01
_MOST_CHORDS = 1024


def oval_outline(radii: Doubles, low: Doubles, high: Doubles) -> Doubles:
    """(1, points, 2) about (0, 0). A huge one is accurate only in the box from `low` to `high`."""
    radius = float(radii.max())
    chords = 4 * _chords(radius, math.pi / 2)
    angles, step = np.linspace(0, math.tau, chords + 1), math.tau / chords
    points = _unit(angles) * radii
    while (bulge := radius * step**2 / 8) > _TOLERANCE and step > 1e-7:
        a, b = points[:-1], points[1:]
        near = ((np.minimum(a, b) - bulge <= high) & (np.maximum(a, b) + bulge >= low)).all(axis=1)
        if not 0 < near.sum() <= 4 * _MOST_CHORDS:
            break
        step /= 4
        angles = np.sort(np.append(angles, angles[:-1][near, None] + step * np.arange(1, 4)))
        points = _unit(angles) * radii
    result: Doubles = points[None, :-1]
    return result


def line_outline(points: Doubles, width: float) -> list[Doubles]:
    """A rectangle for each segment, and a round join at each bend. All wind one way, so they fill as one shape."""
    points = points[np.append(True, np.diff(points, axis=0).any(axis=1))]
    starts, ends, radius = points[:-1], points[1:], width / 2
    headings = np.arctan2(ends[:, 1] - starts[:, 1], ends[:, 0] - starts[:, 0])
    left = _unit(headings + math.pi / 2) * radius
    bars = np.stack([starts + left, ends + left, ends - left, starts - left], axis=1)

    joins = len(starts) - (points[0] != points[-1]).any()
    before, after, centres = headings[:joins], np.roll(headings, -1)[:joins], ends[:joins, None]
    turns = (after - before + math.pi) % math.tau - math.pi
    sweep = np.linspace(0, 1, _chords(radius, float(np.abs(turns).max(initial=0))) + 1)
    first = np.where(turns < 0, before + math.pi / 2, after - math.pi / 2)
    arcs = centres + _unit(first[:, None] - np.abs(turns)[:, None] * sweep) * radius
    return [bars, np.concatenate([centres, arcs], axis=1)]


def _chords(radius: float, angle: float) -> int:
    return math.ceil(min(2 + angle * math.sqrt(radius) / math.sqrt(8 * _TOLERANCE), _MOST_CHORDS // 4))


def _unit(angles: Doubles) -> Doubles:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)
