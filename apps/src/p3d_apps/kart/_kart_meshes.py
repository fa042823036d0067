"""The karts, their drivers and the items, each as one small mesh. All face −Z, and stand on Y = 0."""

import functools
from typing import NamedTuple

import numpy as np

import p3d
from p3d_apps._mesh_builder import turned
from p3d_apps._paint import Rgb, merged


class Racer(NamedTuple):
    name: str
    paint: Rgb
    fur: Rgb
    trim: Rgb
    """The colour of its ears."""
    ear: tuple[float, float, float, float]
    """The half width, the half height, the distance from the middle of the head, and the degrees from upright."""
    pointed: bool = False


_WHITE, _DARK, _STEEL, _FLAME = (250, 248, 240), (44, 44, 56), (186, 192, 206), (255, 70, 40)
RACERS = (
    Racer("Fox", (236, 52, 48), (246, 138, 48), (84, 48, 40), (0.17, 0.22, 0.5, 30), True),
    Racer("Bear", (48, 124, 246), (164, 108, 64), (128, 80, 48), (0.15, 0.15, 0.42, 44)),
    Racer("Frog", (44, 190, 84), (140, 216, 76), (168, 232, 104), (0.16, 0.16, 0.38, 32)),
    Racer("Rabbit", (255, 204, 36), _WHITE, (255, 214, 220), (0.11, 0.33, 0.6, 16)),
    Racer("Cat", (160, 88, 232), (104, 108, 128), (76, 78, 98), (0.16, 0.17, 0.46, 36), True),
    Racer("Panda", (255, 132, 32), _WHITE, _DARK, (0.15, 0.15, 0.42, 42)),
    Racer("Pig", (36, 204, 208), (255, 176, 180), (244, 132, 148), (0.16, 0.15, 0.46, 52), True),
    Racer("Mouse", (250, 112, 180), (196, 196, 208), (248, 176, 190), (0.24, 0.24, 0.52, 48)),
)
HUBS = np.array([(-0.68, 0.25, -0.68), (0.68, 0.25, -0.68), (-0.72, 0.33, 0.6), (0.72, 0.33, 0.6)])
"""The centres of the wheels, front ones first. A wheel's radius is its height."""
PIPES = np.array([(-0.24, 0.44, 1.16), (0.24, 0.44, 1.16)])


def _hull(color: Rgb, *sections: tuple[float, float, float, float]) -> p3d.Shape3d:
    """With no floor. Each section is z, half the width, the bottom and the top, from front to back."""
    points = [
        point
        for z, w, low, high in sections
        for point in ((-w, low, z), (-0.8 * w, high, z), (0.8 * w, high, z), (w, low, z))
    ]
    last = len(points) - 4
    sides = [(k, k + 4, k + 5, k + 1) for k in range(last) if k % 4 < 3]
    return p3d.mesh(color, points, [(0, 1, 2, 3), *sides, (last + 3, last + 2, last + 1, last)])


def _ball(color: Rgb, radius: float, segments: int, rings: int) -> p3d.Shape3d:
    turn = np.linspace(0, np.pi, rings + 1)
    return turned(
        color, list(zip(radius * np.sin(turn).round(6), -radius * np.cos(turn), strict=True)), segments
    )


def _both(part: p3d.Shape3d) -> list[p3d.Shape3d]:
    return [part, part.scale(-1, 1, 1)]


def _patch(color: Rgb, width: float, height: float) -> p3d.Shape3d:
    """Seen from behind."""
    return p3d.plane(color, width, height).rotate(90, 0, 0)


def _head(racer: Racer) -> list[p3d.Shape3d]:
    width, height, reach, angle = racer.ear
    ear = (
        turned(racer.trim, [(1, -1), (0, 1)], 5)
        if racer.pointed
        else _ball(racer.trim, 1, 8, 2).rotate(90, 0, 0)
    )
    eye = turned(_DARK, [(0.06, 0), (0, 0.03)], 5).rotate(-90, 0, 0).move_z(-0.4).rotate(14, 24, 0)
    parts = [
        _ball(racer.fur, 0.41, 10, 6).scale(1.08, 0.95, 1),
        *_both(ear.scale(width, height, 0.1).move_y(reach).rotate(0, 0, angle)),
        *_both(eye),
        turned(_WHITE, [(0.2, 0), (0.06, 0.2)], 6).rotate(-90, 0, 0).move(0, -0.1, -0.33),
        _ball(_DARK, 0.08, 4, 2).move(0, -0.1, -0.53),
    ]
    return [part.move(0, 1.32, 0.14) for part in parts]


@functools.cache
def body(number: int) -> p3d.Shape3d:
    """A kart and its driver, without the wheels."""
    racer = RACERS[number]
    paint = racer.paint
    flat = [
        _hull(
            paint,
            (-1.1, 0.24, 0.18, 0.3),
            (-0.4, 0.42, 0.14, 0.62),
            (-0.3, 0.6, 0.14, 0.46),
            (0.95, 0.5, 0.18, 0.52),
        ),
        p3d.polygon3d(
            _WHITE, [(-0.06, 0.31, -1.1), (-0.1, 0.63, -0.4), (0.1, 0.63, -0.4), (0.06, 0.31, -1.1)]
        ),
        _hull(_WHITE, (-1.2, 0.5, 0.12, 0.16), (-0.96, 0.7, 0.12, 0.22)),
        _hull(_DARK, (0.42, 0.36, 0.46, 0.86), (0.56, 0.36, 0.46, 0.84)),
        _hull(_STEEL, (0.56, 0.26, 0.48, 0.68), (0.9, 0.26, 0.48, 0.62)),
        _hull(paint, (0.84, 0.7, 0.8, 0.83), (1.14, 0.7, 0.84, 0.92)),
        *_both(p3d.box(_WHITE, 0.05, 0.24, 0.36).move(0.68, 0.86, 1)),
        *_both(_patch(_DARK, 0.06, 0.34).move(0.36, 0.66, 0.94)),
        *_both(turned(_DARK, [(0.11, 0), (0, 0)], 6).rotate(90, 0, 0).move(*PIPES[1])),
        _patch(_DARK, 1.3, 0.12).move(0, 0.26, 0.96),
        turned(_DARK, [(0, -0.04), (0.2, 0), (0, 0.02)], 6).rotate(55, 0, 0).move(0, 0.76, -0.34),
    ]
    rounded = [
        turned(paint, [(0.33, 0.45), (0.3, 0.86), (0.12, 1.02)], 6).move_z(0.14),
        *_both(turned(racer.fur, [(0.11, 0), (0.08, 0.52)], 4).rotate(-96, 16, 0).move(0.32, 0.86, 0.14)),
        *_both(turned(_STEEL, [(0.08, -0.24), (0.13, 0)], 6).rotate(90, 0, 0).move(*PIPES[1])),
        *_head(racer),
    ]
    return merged(flat, rounded).shiny(0.08)


def _wheel() -> p3d.Shape3d:
    """Of radius 1, about X. Every other block of its tread is lighter, so that it is seen to turn."""
    tyre = turned(_DARK, [(0.55, -0.6), (1, -0.5), (1, 0.5), (0.55, 0.6)], 10).triangles()
    hub = turned(_STEEL, [(0.55, 0.6), (0, 0.66)], 10).triangles()
    points = np.vstack([tyre, hub, -hub[:, ::-1]])
    middles = points.mean(axis=1)
    odd = (np.arctan2(middles[:, 2], middles[:, 0]) // (np.pi / 5) % 2).astype(int)
    colors = np.array([_DARK, (58, 58, 70), _WHITE, _STEEL])[odd + 2 * (np.arange(len(points)) >= len(tyre))]
    faces = np.arange(3 * len(points)).reshape(-1, 3)
    return p3d.mesh(p3d.white, points.reshape(-1, 3)[:, (1, 2, 0)], faces, colors=colors.repeat(3, axis=0))


def _box() -> p3d.Shape3d:
    """A cube with a question mark on a rainbow on each side."""
    rows = ["........", "..####..", ".##..##.", ".....##.", "...###..", "...##...", "........", "...##..."]
    mark = np.pad(np.array([[cell == "#" for cell in row] for row in rows]), ((1, 2), (1, 1)))
    shade = np.where(mark, 255, 110).astype(np.uint8)
    shade[[0, -1]] = shade[:, [0, -1]] = 255
    hue = np.add.outer(np.arange(11), np.arange(10))[..., None] / 3.4 + (0, 2.1, 4.2)
    pixels = np.where(shade[..., None] == 255, 255, 150 + 105 * np.cos(hue)).astype(np.uint8)
    return p3d.textured_cube(p3d.texture(pixels, smooth=False), 1.25).material(ambient=1.7, diffuse=0.4)


def _banana() -> p3d.Shape3d:
    yellow = (255, 222, 48)
    peel = _hull(yellow, (-0.8, 0.03, 0.08, 0.14), (-0.45, 0.22, 0, 0.12), (-0.05, 0.2, 0.1, 0.5))
    fruit = turned(yellow, [(0.27, 0.2), (0.24, 0.65), (0.07, 1)], 6)
    stalk = turned((110, 72, 36), [(0.07, 1), (0.08, 1.14), (0, 1.14)], 4)
    return merged([peel.rotate(0, 120 * k, 0) for k in range(3)], [fruit, stalk])


def _rocket() -> p3d.Shape3d:
    fins = [p3d.box(_FLAME, 1.1, 0.4, 0.06).move_y(-0.5).rotate(0, turn, 0) for turn in (45, 135)]
    tube = turned(_WHITE, [(0, -0.7), (0.24, -0.7), (0.34, 0), (0.3, 0.4)], 8)
    return merged(fins, [tube, turned(_FLAME, [(0.3, 0.4), (0.2, 0.7), (0, 0.95)], 8)]).rotate(-90, 0, 0)


def _flame() -> p3d.Shape3d:
    """From the origin, 1 along Z."""
    triangles = turned(_WHITE, [(0.07, 0), (0.16, 0.2), (0.11, 0.5), (0, 1)], 6).rotate(90, 0, 0).triangles()
    points = triangles.reshape(-1, 3)
    heat = np.array([(150, 220, 255), (255, 250, 190), (255, 176, 36), _FLAME])
    colors = np.column_stack([np.interp(points[:, 2], (0, 0.2, 0.5, 1), levels) for levels in heat.T])
    return p3d.mesh(p3d.white, points, np.arange(len(points)).reshape(-1, 3), colors=colors).glowing()


def _shadow() -> p3d.Shape3d:
    """The outline of a kart, dark in the middle and fading away at the rim."""
    ring = np.array(
        [(-0.7, 1), (0.7, 1), (1, 0.75), (1, -0.75), (0.7, -1), (-0.7, -1), (-1, -0.75), (-1, 0.75)]
    )
    # A little domed, since flat instances that overlap would be put in order in every frame.
    points = [
        (w * x, y, length * z) for w, y, length in ((0.68, 0.02, 0.95), (1.15, 0, 1.5)) for x, z in ring
    ]
    middle = [(0, 1, 2, 7), (7, 2, 3, 6), (6, 3, 4, 5)]
    rim = [(k, k + 8, (k + 1) % 8 + 8, (k + 1) % 8) for k in range(8)]
    colors = [(10, 12, 30, 135)] * 8 + [(10, 12, 30, 0)] * 8
    return p3d.mesh(p3d.white, points, middle + rim, colors=colors).glowing()


WHEEL, BOX, BANANA, ROCKET, FLAME = _wheel(), _box(), _banana(), _rocket(), _flame()
TYRES = merged(
    [
        turned(_DARK, [(0, -0.6), (1, -0.5), (1, 0.5), (0, 0.6)], 10)
        .rotate(0, 0, 90)
        .scale(hub[1])
        .move(*hub)
        for hub in HUBS
    ]
)
"""Plain ones that stand still, for a kart that is fading."""
SHADOW = _shadow()
BALLOON = merged(
    [turned(_WHITE, [(0.02, 1.5), (0.02, 2.2)], 3)],
    [turned(_FLAME, [(0, 2.1), (0.5, 2.6), (0.62, 3), (0.42, 3.4), (0, 3.55)], 10)],
)
