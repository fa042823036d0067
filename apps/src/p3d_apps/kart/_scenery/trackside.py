"""What every circuit has beside its road. Models face a driver who comes from +Z."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from p3d_apps._mesh_builder import ball, block, both_sides, copies, lathe, painted, quads, sheet
from p3d_apps._paint import Array, Rgb
from p3d_apps.kart._courses import Course
from p3d_apps.kart._scenery.road import DARK, DECK, WHITE, YELLOW, Palette, edge_of, surface

BRIGHT = np.array(
    [(240, 60, 60), (255, 200, 40), (50, 140, 245), (255, 255, 255), (255, 120, 190), (60, 200, 120)]
)
STAND = (-32, 16)
"""The distances between which the grandstands are."""
_BANNER = (
    "###  ###  ###     #  #  ##  ###  ###",
    "#  #    # #  #    # #  #  # #  #  # ",
    "###   ##  #  #    ##   #### ###   # ",
    "#       # #  #    # #  #  # # #   # ",
    "#    ###  ###     #  # #  # #  #  # ",
)


def beside(course: Course, model: Array, distance: float, offset: float = 0, turn: float = 0) -> Array:
    x, _, z = course.track.at(distance).forward
    return copies(model, course.track.point(distance, offset), math.atan2(-x, -z) + turn)


def clear_of_stands(course: Course, points: Array) -> Array:
    middle = course.track.point(sum(STAND) / 2)
    return np.asarray(points[(abs(points - middle)[:, ::2] > (33, 34)).any(axis=1)])


def furniture(course: Course, palette: Palette) -> Iterator[Array]:
    edge = edge_of(course)
    yield beside(course, _gantry(edge + 1.6, palette), 1.4)
    random = np.random.default_rng(1)
    for distance in range(STAND[0] + 8, STAND[1], 16):
        for side in (-1, 1):
            yield beside(course, _stand(palette, random), distance, side * (edge + 3), math.pi * (side < 0))


def signs(course: Course, palette: Palette) -> Iterator[Array]:
    """To be drawn glowing, so that they read as well against the sun."""
    edge, track = edge_of(course), course.track
    yield beside(course, _banner(edge + 1.6, palette), 1.4)
    for k, distance in enumerate(range(24, int(track.length) - 40, 12)):
        bend = track.at(distance + 6).curvature
        if not course.has_walls(distance) or course.ramp(distance):
            continue
        side = math.copysign(1, bend)
        if abs(bend) > 0.017:
            board = copies(_chevrons(palette, -side), (0, -0.5, 0), 0, 1.3)
            yield beside(course, board, distance, side * (edge + 2.6), -side * 0.8)
        elif k % 2:
            for each in (-1, 1):
                yield beside(course, _flag(BRIGHT[k // 2 % 6], each), distance, each * (edge + 0.3))
    for place in (course.jump - 12, 150, track.length - 130):
        yield beside(course, _bunting(course, place), place)


def piers(course: Course, palette: Palette, distances: Sequence[float]) -> Iterator[Array]:
    """Arches under a bridge, from each distance to the next: a pale ring of stones round a dark vault."""
    edge, turns = edge_of(course), np.linspace(0, np.pi, 9)
    depths = np.r_[26, 26, 7.5 - 6.4 * np.sin(turns[1:-1]), 26, 26][:, None]
    shades = np.where(
        np.arange(10)[:, None] % 2, (0.94, 1.14, 0.62, 1.14, 0.94), (0.94, 1.04, 0.68, 1.04, 0.94)
    )
    for start, end in pairwise(distances):
        along = np.r_[start, (start + end) / 2 - np.cos(turns) * ((end - start) / 2 - 1.5), end]
        grid = surface(course, along, np.repeat([edge, -edge], 3), 0.1 - DECK)
        grid[..., 1] -= (depths - (99, 1.1, 0, 0, 1.1, 99)).clip(0)
        yield sheet(shades[..., None] * palette.stone, grid)
    for distance in (distances[0], distances[-1]):
        yield _masonry(course, palette, distance)


def _masonry(course: Course, palette: Palette, distance: float) -> Array:
    """The end of a row of arches."""
    across, down = np.linspace(-1, 1, 8) * edge_of(course), np.r_[0:10:1.7, 26]
    grid = surface(course, [distance], across, 0.1 - DECK) - np.outer(down, (0, 1, 0))[:, None]
    return both_sides(sheet(np.random.default_rng(2).uniform(0.8, 1.08, (6, 7, 1)) * palette.stone, grid))


def balloon(first: ArrayLike, second: ArrayLike) -> Array:
    profile = [(1, 3), (3.6, 6), (5.4, 9.5), (5.3, 12.5), (3.4, 15), (0, 16)]
    ropes = lathe(DARK, [(0.5, 1.2), (0.15, 2), (1, 3)], 4)
    return np.concatenate(
        [lathe(np.array([first, second] * 6), profile, 12), ropes, block((150, 100, 55), (1.8, 1.3, 1.8))]
    )


def clouds(centre: Array, count: int, top: Rgb, under: Rgb, stretch: Sequence[float]) -> Array:
    """A ring of them, to be drawn glowing, so that they cast no shadows."""
    random = np.random.default_rng(5)
    bands = np.linspace(under, top, 4)[:, None]
    puff = lathe(bands, [(0, -0.25), (0.9, -0.2), (1, 0.2), (0.65, 0.68), (0, 0.85)], 7)
    cloud = copies(
        puff, [(0, 0, 0), (1.2, 0, 0.2), (-1.1, 0, 0), (2, -0.05, 0)], 0, np.c_[[1, 0.75, 0.65, 0.4]]
    )
    turns = (np.arange(count) + random.uniform(0, 0.7, count)) * 2 * np.pi / count
    reach = random.uniform(290, 420, count)
    at = np.c_[
        centre[0] + reach * np.sin(turns), random.uniform(70, 150, count), centre[1] + reach * np.cos(turns)
    ]
    return copies(cloud, at, turns, random.uniform(0.7, 1.3, (count, 1)) * stretch)


def _tiles(color: ArrayLike, x: Array, y: Array, size: float, z: float) -> Array:
    corners = np.array([(0, 0, 0), (size, 0, 0), (size, size, 0), (0, size, 0)])
    return quads(color, np.c_[x, y, np.full(len(x), z)][:, None] + corners)


def _gantry(reach: float, palette: Palette) -> Array:
    post = [
        block(WHITE, (1.3, 14, 1.3), (reach, -2, 0)),
        block(palette.kerb, (1.7, 4, 1.7), (reach, -2, 0)),
        ball(YELLOW, 0.9, (reach, 12.6, 0)),
    ]
    return copies(np.concatenate(post), np.zeros((2, 3)), [0, np.pi])


def _banner(reach: float, palette: Palette) -> Array:
    rows, columns = np.nonzero(np.array([list(row) for row in _BANNER]) == "#")
    up, along = np.nonzero(np.indices((4, 7)).sum(axis=0) % 2)
    half = [
        _tiles(WHITE, (columns - 18) * 0.42, 9.8 - rows * 0.42, 0.42, 0.56),
        block(DARK, (4.9, 2.8, 1.1), (reach - 3.1, 7.8, 0)),
        *(_tiles(WHITE, x + along * 0.7, 7.8 + up * 0.7, 0.7, 0.6) for x in (reach - 5.55, 0.65 - reach)),
    ]
    beam = block(palette.wall, (2 * reach, 3.2, 1), (0, 7.6, 0))
    return np.concatenate([beam, copies(np.concatenate(half), np.zeros((2, 3)), [0, np.pi])])


def _stand(palette: Palette, random: np.random.Generator) -> Array:
    """Sixteen long, rising to +X."""
    parts = [block((214, 212, 214), (1.7, 4.3 + k, 15.8), (0.85 + 1.7 * k, -3, 0)) for k in range(5)]
    parts += [block(WHITE, (0.3, 13, 0.3), (8.3, -2, z)) for z in (-7.6, 7.6)]
    roof = np.array(
        [[(x, y, z) for x, y in ((-0.6, 8.8), (-0.5, 9.5), (4, 11), (9, 11))] for z in range(8, -9, -2)]
    )
    parts.append(both_sides(sheet(np.array([WHITE, palette.kerb] * 4)[:, None], roof)))
    row, seat = np.nonzero(random.random((5, 11)) < 0.75)
    at = np.c_[0.8 + 1.7 * row, 1.3 + row, (seat - 5) * 1.35 + random.uniform(-0.2, 0.2, len(row))]
    skins = np.outer(random.uniform(0.5, 1, len(at)), (255, 205, 165))
    parts.append(copies(lathe(1, [(0.55, 0), (0.4, 0.95)], 3), at, np.pi, 1, random.choice(BRIGHT, len(at))))
    parts.append(copies(lathe(1, [(0, 0.7), (0.42, 1.25), (0, 1.6)], 3), at, np.pi, 1, skins))
    return np.concatenate(parts)


def _chevrons(palette: Palette, towards: float) -> Array:
    arm = np.array([(-0.55, 0.75, 0), (0.05, 0.75, 0), (0.65, 0, 0), (0.05, 0, 0)])
    arrow = both_sides(quads(WHITE, [arm * (towards, flip, 1) for flip in (1, -1)]))
    return np.concatenate(
        [
            block(palette.kerb, (3.6, 1.9, 0.15), (0, 1.5, 0)),
            lathe(DARK, [(0.2, -6), (0.2, 1.5)], 3),
            copies(arrow, [(x, 2.45, 0.12) for x in (-1.05, 0, 1.05)]),
        ]
    )


def _flag(color: ArrayLike, side: float) -> Array:
    cloth = quads(color, [(0, 2.6, 0), (side * 1.1, 3.1, 0.3), (side * 1.3, 6, 0.3), (0, 6.3, 0)])
    return np.concatenate([lathe(WHITE, [(0.1, 0), (0.08, 6.5)], 3), both_sides(cloth)])


def _bunting(course: Course, distance: float) -> Array:
    reach = edge_of(course) + 0.3
    tilt = course.track.point(distance, 1).y - course.track.point(distance).y
    x = np.linspace(-reach, reach, 19)
    cord = np.c_[x, 7.6 + tilt * x + 1.6 * (x / reach) ** 2, 0 * x]
    pennants = np.stack([cord[:-1], (cord[:-1] + cord[1:]) / 2 - (0, 1.3, 0), cord[1:]], axis=1)
    poles = copies(lathe(WHITE, [(0.18, -9.2), (0.12, 0.3)], 4), cord[[0, -1]])
    return np.concatenate([both_sides(painted(np.tile(BRIGHT, (3, 1)), pennants)), poles])
