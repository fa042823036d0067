"""The small things in a level. They are physically based, and solids of one material are drawn as one batch."""

import numpy as np

import p3d
from p3d_apps._island.rings import rings
from p3d_apps._paint import Rgb, merged
from p3d_apps.platformer._parts import CRATE

CYAN, AMBER, GREEN = (110, 240, 255), (255, 150, 60), (130, 255, 140)
BRASS, STEEL, WOOD, DARK_WOOD = (255, 208, 96), (206, 212, 224), (226, 172, 108), (150, 98, 60)
_CHITIN = (40, 36, 56)


def metal(part: p3d.Shape3d) -> p3d.Shape3d:
    return part.material(metallic=1, roughness=0.3)


def enamel(part: p3d.Shape3d) -> p3d.Shape3d:
    return part.material(metallic=0, roughness=0.22)


def egg(color: Rgb, x: float, y: float, z: float) -> p3d.Shape3d:
    """An ellipsoid with these radii."""
    return p3d.sphere(color, 1, segments=24 if max(x, y, z) > 0.25 else 14).scale(x, y, z)


def halo(color: Rgb, size: float) -> p3d.Shape3d:
    """The glow around something bright."""
    return p3d.billboard(_SOFT_DOT, size, size).tint(color).material(additive=True)


def _cog() -> p3d.Shape3d:
    teeth = [p3d.box(BRASS, 0.15, 0.11, 0.16).move_z(0.34).rotate_y(45 * k) for k in range(8)]
    wheel = merged(teeth, [p3d.torus(BRASS, 0.22, 0.1, segments=10)]).rotate_x(90)
    return metal(wheel).material(emission=(150, 96, 0))


def _crate() -> p3d.Shape3d:
    bar, ends = 0.17, (0.085 - CRATE / 2, CRATE / 2 - 0.085)
    posts = [p3d.box(DARK_WOOD, bar, CRATE - 2 * bar, bar).move(x, 0, z) for x in ends for z in ends]
    brace = p3d.box(DARK_WOOD, CRATE - 0.06, bar, 1.1 * CRATE).rotate_x(45)
    parts = [p3d.cube(WOOD, CRATE - 0.12), brace, brace.rotate_y(90)]
    parts += [post.rotate(turn) for turn in ((0, 0, 0), (90, 0, 0), (0, 0, 90)) for post in posts]
    parts += [p3d.cube(STEEL, bar + 0.04).move(x, y, z) for x in ends for y in ends for z in ends]
    return merged(parts).material(metallic=0, roughness=0.8)


def _beetle() -> p3d.Shape3d:
    parts = [
        metal(egg((206, 96, 250), 0.56, 0.4, 0.63)).move_y(0.38),
        enamel(egg(_CHITIN, 0.3, 0.27, 0.3)).move(0, 0.32, -0.58),
    ]
    for side in (-1, 1):
        parts.append(
            egg((255, 70, 50), 0.1, 0.07, 0.07).glowing().rotate_z(25 * side).move(0.13 * side, 0.43, -0.8)
        )
        parts.append(metal(egg(STEEL, 0.05, 0.05, 0.24)).rotate_y(20 * side).move(0.17 * side, 0.22, -0.92))
    return p3d.group3d(parts)


def _gate() -> p3d.Shape3d:
    teeth = [p3d.box(BRASS, 0.42, 0.36, 0.4).move_z(1.95).rotate_y(22.5 * k) for k in range(16)]
    wheel = metal(merged(teeth, [p3d.torus(BRASS, 1.65, 0.24, segments=28)]))
    turns, radii = np.meshgrid(np.arange(36) * np.pi / 18, np.linspace(0, 1.5, 7))
    swirl = (0.5 + 0.5 * np.sin(3 * turns + 4 * radii)) * 0.45 * radii / 1.5 + (1 - radii / 1.5) ** 1.5
    points = np.dstack([radii * np.cos(turns), 0 * radii, radii * np.sin(turns)]).reshape(-1, 3)
    colors = (30, 130, 240) + swirl.reshape(-1, 1).clip(0, 1) ** (1.3, 0.6, 1) * (225, 125, 15)
    portal = p3d.mesh(p3d.white, points, rings(*radii.shape), colors=colors).material(two_sided=True)
    return p3d.group3d([wheel, portal.glowing()]).rotate_x(90)


def _shadow() -> p3d.Shape3d:
    turns, radii = np.meshgrid(np.arange(16) * np.pi / 8, (0, 0.62, 1))
    points = np.dstack([radii * np.cos(turns), 0 * radii + 0.03, radii * np.sin(turns)]).reshape(-1, 3)
    colors = [(10, 20, 44, alpha) for alpha in (135, 115, 0) for _ in range(16)]
    return p3d.mesh(p3d.white, points, rings(3, 16), colors=colors).glowing()


def _soft_dot() -> p3d.Texture:
    across = np.linspace(-1, 1, 32)
    alpha = (1 - np.hypot(across, across[:, None])).clip(0) ** 1.6
    return p3d.texture(np.dstack([np.full((32, 32, 3), 255), 255 * alpha]).astype(np.uint8), smooth=True)


_SOFT_DOT = _soft_dot()
COG, CRATE_MODEL, BEETLE, GATE = _cog(), _crate(), _beetle(), _gate()
SHADOW = _shadow()
"""A soft disc of radius 1."""
BEETLE_LEGS = p3d.group3d(
    enamel(egg(_CHITIN, 0.78, 0.06, 0.07)).rotate_y(turn).move_y(0.1) for turn in (-32, 0, 32)
)
PLATE_RING = p3d.torus(p3d.white, 1.02, 0.07, segments=20).move_y(0.04).glowing()
SPRING = p3d.group3d(
    [
        [metal(egg(STEEL, 0.55, 0.07, 0.55)).move_y(y) for y in (0.06, 0.18, 0.3)],
        enamel(egg((255, 70, 110), 0.8, 0.13, 0.8)).move_y(0.4),
        egg((255, 240, 200), 0.35, 0.06, 0.35).glowing().move_y(0.49),
    ]
)
FLAGPOLE = metal(
    merged(
        [],
        [
            p3d.cone(STEEL, 0.3, 0.3, segments=10).move_y(0.15),
            p3d.cylinder(STEEL, 0.05, 2.5, segments=6).move_y(1.25),
            egg(BRASS, 0.12, 0.12, 0.12).move_y(2.55),
        ],
    )
)
PENNANT = (
    p3d.mesh(p3d.white, [(0, 0.33, 0), (0, -0.33, 0), (1.05, 0, 0)], [(0, 1, 2)])
    .material(two_sided=True)
    .glowing()
)
ARROW = p3d.cone((255, 226, 120), 0.3, 0.55, segments=12).rotate_x(180).glowing()
