"""The things in a level, and their materials. Only small ones are physically based, since that costs more."""

import functools

import numpy as np

import p3d
from p3d_apps._mesh_builder import block, copies, lathe, shape
from p3d_apps._paint import Array, Rgb, merged
from p3d_apps.platformer._parts import CRATE, DECK, Size

CYAN, AMBER, GREEN = (110, 240, 255), (255, 150, 60), (130, 255, 140)
_WOOD, _DARK_WOOD, _STONE, _IRON = (226, 172, 108), (150, 98, 60), (206, 204, 210), (84, 96, 128)


def brass(part: p3d.Shape3d) -> p3d.Shape3d:
    return part.tint((255, 204, 84)).material(metallic=1, roughness=0.32)


def steel(part: p3d.Shape3d) -> p3d.Shape3d:
    return part.tint((200, 208, 222)).material(metallic=1, roughness=0.28)


def enamel(part: p3d.Shape3d) -> p3d.Shape3d:
    return part.material(metallic=0, roughness=0.22)


def halo(color: Rgb, size: float) -> p3d.Shape3d:
    """The glow around something bright."""
    return p3d.billboard(_SOFT_DOT, size, size).tint(color).material(additive=True)


@functools.cache
def planks(size: Size) -> p3d.Shape3d:
    """A wooden deck, with its top at the origin."""
    (width, length), count = size, round(size[1] / 0.7)
    places = [(0, -0.2, length * ((k + 0.5) / count - 0.5)) for k in range(count)]
    tints = np.random.default_rng(1).uniform(0.88, 1.04, (count, 1))
    boards = copies(block(_WOOD, (width - 0.3, 0.2, length / count - 0.05)), places, tints=tints)
    rails = [
        block(_DARK_WOOD, (0.22, DECK + 0.04, length), (x * (width / 2 - 0.11), -DECK, 0)) for x in (-1, 1)
    ]
    return p3d.cached3d(
        shape(boards, *rails, block(_DARK_WOOD, (width - 0.3, 0.1, length - 0.1), (0, -0.32, 0)))
    )


@functools.cache
def hover_deck(size: Size, light: Rgb = CYAN) -> p3d.Shape3d:
    """A flying platform, with its top at the origin."""
    width, length = size
    across, along = round(width / 1.6), round(length / 1.6)
    tile = block((232, 236, 244), ((width - 0.4) / across - 0.08, 0.1, (length - 0.4) / along - 0.08))
    places = [
        ((width - 0.4) * ((i + 0.5) / across - 0.5), -0.1, (length - 0.4) * ((k + 0.5) / along - 0.5))
        for i in range(across)
        for k in range(along)
    ]
    hull = shape(block(_IRON, (width, DECK - 0.03, length), (0, -DECK, 0)), copies(tile, places))
    jet = [
        steel(p3d.cone(p3d.white, 0.9, 0.9, segments=16)).rotate_x(180).move_y(-DECK - 0.4),
        p3d.sphere(light, 0.28, segments=10).glowing().move_y(-DECK - 0.8),
    ]
    return p3d.cached3d([hull, p3d.box(light, width + 0.06, 0.1, length + 0.06).glowing().move_y(-0.18), jet])


@functools.cache
def seesaw_plank(size: Size) -> p3d.Shape3d:
    short, long = sorted(size)
    axle = brass(p3d.cylinder(p3d.white, 0.24, short + 0.7, segments=14)).rotate_z(90).move_y(-0.2)
    ends = [p3d.box(AMBER, short + 0.04, 0.2, 0.16).move(0, -0.05, z * long / 2).glowing() for z in (-1, 1)]
    return p3d.cached3d([planks((short, long)), axle, ends]).rotate_y(90 * (size[0] > size[1]))


def _cog() -> p3d.Shape3d:
    teeth = [p3d.box(p3d.white, 0.15, 0.11, 0.16).move_z(0.34).rotate_y(45 * k) for k in range(8)]
    wheel = merged(teeth, [p3d.torus(p3d.white, 0.22, 0.1, segments=12)]).rotate_x(90)
    return brass(wheel).material(emission=(110, 66, 0))


def _crate() -> p3d.Shape3d:
    bar, edge = 0.17, (CRATE - 0.17) / 2
    posts = [
        p3d.box(_DARK_WOOD, bar, CRATE - 2 * bar, bar).move(x, 0, z)
        for x in (-edge, edge)
        for z in (-edge, edge)
    ]
    brace = p3d.box(_DARK_WOOD, CRATE - 0.06, bar, 1.1 * CRATE).rotate_x(45)
    wood = [p3d.cube(_WOOD, CRATE - 0.12), brace, brace.rotate_y(90)]
    wood += [post.rotate(turn) for turn in ((0, 0, 0), (90, 0, 0), (0, 0, 90)) for post in posts]
    corners = [(x, y, z) for x in (-edge, edge) for y in (-edge, edge) for z in (-edge, edge)]
    return p3d.cached3d(
        [merged(wood), steel(merged([p3d.cube(p3d.white, bar + 0.04).move(at) for at in corners]))]
    )


def _beetle() -> p3d.Shape3d:
    shell = p3d.sphere((150, 44, 190), 0.56, segments=18).scale(1, 0.72, 1.12).move_y(0.36)
    head = p3d.sphere((40, 36, 56), 0.3, segments=12).move(0, 0.32, -0.58)
    eyes = [p3d.sphere((255, 70, 50), 0.085, segments=8).move(x, 0.43, -0.8).glowing() for x in (-0.13, 0.13)]
    jaws = [
        p3d.cone(p3d.white, 0.08, 0.42, segments=6).rotate(-90, 90 * x, 0).move(x, 0.22, -0.95)
        for x in (-0.18, 0.18)
    ]
    rim = p3d.torus(p3d.white, 0.54, 0.05, segments=16).scale(1, 1, 1.12).move_y(0.3)
    return p3d.cached3d(
        [shell.material(metallic=0.7, roughness=0.3), enamel(head), eyes, steel(merged([], [*jaws, rim]))]
    )


def _gate() -> p3d.Shape3d:
    teeth = [p3d.box(p3d.white, 0.42, 0.36, 0.4).move_z(1.95).rotate_y(22.5 * k) for k in range(16)]
    wheel = brass(merged(teeth, [p3d.torus(p3d.white, 1.65, 0.24, segments=32)]))
    return p3d.cached3d([wheel, p3d.torus(CYAN, 1.4, 0.07, segments=32).glowing()]).rotate_x(90)


def _disc(color: Rgb, radius: float, height: float) -> Array:
    return lathe(color, [(radius, 0), (radius - height, height), (0, height)], 20)


def _soft_dot() -> p3d.Texture:
    across = np.linspace(-1, 1, 32)
    alpha = (1 - np.hypot(across, across[:, None])).clip(0) ** 1.6
    return p3d.texture(np.dstack([np.full((32, 32, 3), 255), 255 * alpha]).astype(np.uint8), smooth=True)


_SOFT_DOT = _soft_dot()
COG, CRATE_MODEL, BEETLE, GATE = _cog(), _crate(), _beetle(), _gate()
BEETLE_LEGS = merged(
    [p3d.box((40, 36, 56), 1.4, 0.09, 0.09).rotate_y(turn).move_y(0.1) for turn in (-32, 0, 32)]
)
PLATE = shape(_disc(_IRON, 1.25, 0.04), copies(_disc(_STONE, 0.85, 0.03), (0, 0.04, 0)))
PLATE_RING = p3d.torus(p3d.white, 1.02, 0.07, segments=20).move_y(0.04).glowing()
SPRING = p3d.cached3d(
    [
        [steel(p3d.torus(p3d.white, 0.5, 0.05, segments=14)).move_y(y) for y in (0.06, 0.18, 0.3)],
        enamel(p3d.sphere((255, 70, 110), 0.8, segments=20)).scale(1, 0.16, 1).move_y(0.4),
        p3d.torus((255, 240, 200), 0.45, 0.04, segments=16).glowing().move_y(0.5),
    ]
)
FLAGPOLE = p3d.cached3d(
    [
        shape(_disc(_STONE, 0.42, 0.14)),
        steel(p3d.cylinder(p3d.white, 0.05, 2.5, segments=8)).move_y(1.25),
        brass(p3d.sphere(p3d.white, 0.12, segments=10)).move_y(2.55),
    ]
)
PENNANT = p3d.polygon3d(p3d.white, [(0, 0.33, 0), (0, -0.33, 0), (1.05, 0, 0)]).material(two_sided=True)
SHADOW = p3d.polygon3d((10, 14, 40), [p3d.Vec3(0.42, 0, 0).rotate(0, 18 * k, 0) for k in range(20)]).glowing()
