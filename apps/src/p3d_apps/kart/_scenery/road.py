"""The road, its markings and its embankments."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from p3d_apps._mesh_builder import both_sides, quads, sheet
from p3d_apps._paint import Array, Rgb
from p3d_apps.kart._courses import GAP, PAD_LENGTH, PAD_WIDTH, RAMP_LENGTH, VERGE, Course
from p3d_apps.kart._karts import on_the_grid

WHITE, DARK, YELLOW = (250, 248, 240), (38, 38, 48), (255, 208, 40)
WALL_HEIGHT, WALL_WIDTH, DECK = 0.95, 0.6, 1.4
_STEP, _KERB, _PAINT = 3, 0.9, 0.05
_PLANK = (150, 96, 66)


class Palette(NamedTuple):
    asphalt: Rgb
    dashes: Rgb
    kerb: Rgb
    verge: Rgb
    wall: Rgb
    bank: Rgb
    stone: Rgb


def edge_of(course: Course) -> float:
    """The offset of the walls. A course is as wide all the way."""
    return course.track.at(0).width / 2 + VERGE


def surface(course: Course, distances: ArrayLike, offsets: ArrayLike, heights: ArrayLike = 0) -> Array:
    """Points (distances, offsets, 3) over the ground that the karts feel."""
    track, along = course.track, np.asarray(distances, float).tolist()
    rows = np.array([[track.point(d, side, course.ramp(d)) for side in (0, 1)] for d in along])
    points = rows[:, :1] + (rows[:, 1:] - rows[:, :1]) * np.asarray(offsets)[..., None]
    points[..., 1] += heights
    return np.asarray(points)


def roadway(course: Course, palette: Palette, bridge: tuple[float, float]) -> Iterator[Array]:
    """Between the distances `bridge` it is a deck, and elsewhere it lies on a bank."""
    jump, edge = course.jump, edge_of(course)
    half, outer = edge - VERGE, edge + WALL_WIDTH
    breaks = np.unique([0, jump - RAMP_LENGTH, jump, jump + GAP, *bridge, *np.ravel(course.unfenced)])
    ends = np.append(breaks[1:], course.track.length)
    for start, end in zip(breaks, ends, strict=True):
        middle = (start + end) / 2
        if course.is_gap(middle):
            continue
        pieces = 2 * max(round((end - start) / _STEP / 2), 1)
        distances, odd = np.linspace(start, end, pieces + 1), np.arange(pieces)[:, None] % 2 == 1
        aloft = bridge[0] < middle < bridge[1]
        asphalt = np.multiply(palette.asphalt, 1 + 0.035 * odd)
        kerb, verge = np.where(odd, palette.kerb, WHITE), np.multiply(palette.verge, 1 + 0.07 * odd)
        dash = np.where(np.arange(pieces)[:, None] % 3 == 1, palette.dashes, asphalt)
        if not course.has_walls(middle):
            # Planks, so that the brink shows against the ground far below.
            verge = np.where(odd, _PLANK, (128, 80, 58))
        if course.ramp(middle):
            asphalt = dash = np.where(odd, YELLOW, (40, 130, 235))
            verge = np.where(odd, YELLOW, DARK)
        offsets = [-edge, -half - 0.4, -half - 0.4 + _KERB, -0.14, 0.14, half + 0.4 - _KERB, half + 0.4, edge]
        colors = np.stack([verge, kerb, asphalt, dash, asphalt, kerb, verge], axis=1)
        yield sheet(colors, surface(course, distances, offsets))
        top = WALL_HEIGHT if course.has_walls(middle) else 0
        wall = (
            np.where(np.arange(pieces)[:, None] // 2 % 2, palette.wall, WHITE)
            if top
            else np.where(odd, YELLOW, DARK)
        )
        rim = [(edge, 0), (edge, top), (outer, top)][not top :]
        below = [(outer, -DECK), (0, -DECK)] if aloft else [(outer, -0.1), (outer + 5, -3), (outer + 7, -22)]
        under = [palette.stone] * 2 if aloft else [palette.stone, palette.bank, palette.bank]
        section = np.array(rim + below)
        colors = np.stack(np.broadcast_arrays(*[wall] * (len(rim) - 1), *under), axis=1)
        yield sheet(colors, surface(course, distances, *section.T))
        yield sheet(colors[:, ::-1], surface(course, distances, *(section[::-1] * (-1, 1)).T))
        for distance in (start, end):
            yield _end_face(course, palette, distance, top, below)
    yield from _markings(course, half)


def _end_face(
    course: Course, palette: Palette, distance: float, top: float, below: Sequence[tuple[float, float]]
) -> Array:
    edge = edge_of(course)
    outer = edge + WALL_WIDTH
    outline = [(outer, -0.08), *[point for point in below if point[0]]]
    faces = [[(-a, y), (a, y), (b, low), (-b, low)] for (a, y), (b, low) in pairwise(outline)]
    faces += [[(s * edge, -0.1), (s * outer, -0.1), (s * outer, top), (s * edge, top)] for s in (-1, 1)]
    corners = surface(course, [distance], *np.reshape(faces, (-1, 2)).T)
    return both_sides(quads(palette.stone, corners.reshape(-1, 4, 3)))


def _patch(
    course: Course, color: ArrayLike, distance: float, offset: float, length: float, width: float
) -> Array:
    along = np.linspace(distance - length / 2, distance + length / 2, 2 + int(length // 2))
    return sheet(color, surface(course, along, [offset - width / 2, offset + width / 2], _PAINT))


def _markings(course: Course, half: float) -> Iterator[Array]:
    """The line, and the grid behind it."""
    squares = np.indices((3, 16)).sum(axis=0)[..., None] % 2
    across = np.linspace(0.5 - half, half - 0.5, 17)
    yield sheet(np.where(squares, WHITE, DARK), surface(course, np.linspace(0, 2.8, 4), across, _PAINT))
    for slot in range(8):
        distance, offset, _ = on_the_grid(course, slot, slot).place
        yield _patch(course, WHITE, distance + 1.9, offset, 0.25, 3)
        for side in (-1.4, 1.4):
            yield _patch(course, WHITE, distance + 1.1, offset + side, 1.35, 0.2)


def pads(course: Course) -> Iterator[Array]:
    """Arrows, in bands that fill each boost pad."""
    bands = [
        (255, 84, 16),
        (255, 238, 90),
        (255, 124, 16),
        (255, 238, 90),
        (255, 84, 16),
        (255, 238, 90),
        (255, 84, 16),
    ]
    for distance, offset in course.pads:
        tips = np.linspace(0, 1.2, 8)[:, None] - (0.2, 0, 0.2)
        grid = [
            [
                course.track.point(
                    distance + (share - 0.5) * PAD_LENGTH, offset + side * PAD_WIDTH / 2, 1.5 * _PAINT
                )
                for share, side in zip(row, (-1, 0, 1), strict=True)
            ]
            for row in np.vstack([tips[:-1].clip(0, 1), [1, 1, 1]]).tolist()
        ]
        yield sheet(np.array(bands)[:, None], np.array(grid))
