"""The things of the islands, each standing on the origin."""

import random

import p3d
from p3d_apps.isometric import _level as level
from p3d_kits import drop_shadow

GOLD, CORAL, CREAM, INK = "#ffd54a", "#ef6461", "#fff8ec", "#3b3355"


def _post(color: str, radius: float, low: float, high: float, sides: int = 12) -> p3d.Shape3d:
    return p3d.cylinder(color, radius, high - low, segments=sides).move_y((low + high) / 2)


def _spire(color: str, radius: float, low: float, high: float, sides: int = 12) -> p3d.Shape3d:
    return p3d.cone(color, radius, high - low, segments=sides).move_y((low + high) / 2)


def _tree(chance: random.Random) -> p3d.Shape3d:
    if chance.random() < 0.45:
        puffs = [
            ("#ffb3c7", 0.42, 0, 0.9, 0),
            ("#ffc9d6", 0.28, 0.27, 0.72, 0.15),
            ("#ff9fba", 0.27, -0.25, 0.75, -0.1),
        ]
        crown = [p3d.sphere(color, radius, segments=10).move(*at) for color, radius, *at in puffs]
    else:
        greens = enumerate(["#2f8f6b", "#3aa376", "#52b982"])
        crown = [_spire(color, 0.46 - 0.1 * k, 0.3 + 0.32 * k, 0.95 + 0.27 * k, 8) for k, color in greens]
    tree = p3d.group3d([_post("#8a5a44", 0.08, 0, 0.6, 6), *crown])
    return tree.rotate(0, chance.uniform(0, 360), 0).scale(chance.uniform(0.9, 1.15))


def _flower(chance: random.Random) -> p3d.Shape3d:
    head = p3d.cube(chance.choice([CREAM, CREAM, "#ff9fba", "#b9a2f5"]), 0.08).move_y(0.13)
    flower = p3d.group3d([p3d.box("#3aa376", 0.025, 0.09, 0.025).move_y(0.045), head])
    return flower.move(chance.uniform(0.25, 0.4), 0, 0).rotate(0, chance.uniform(0, 360), 0)


def _lighthouse() -> p3d.Shape3d:
    bands = [_post([CREAM, CORAL][k % 2], 0.46 - 0.035 * k, 0.5 * k, 0.5 * k + 0.5) for k in range(4)]
    door = p3d.box(INK, 0.24, 0.38, 0.1).move(0, 0.19, 0.43)
    bars = [_post(INK, 0.02, 2.08, 2.5, 4).move_x(0.3).rotate(0, 90 * k + 20, 0) for k in range(4)]
    return p3d.group3d([*bands, door, _post(INK, 0.48, 2, 2.08), *bars, _spire(CORAL, 0.46, 2.5, 2.95)])


def _scenery() -> p3d.Shape3d:
    chance, land = random.Random(5), level.LAND
    shapes = [land.shape(), _lighthouse().move(*land.top(level.LIGHTHOUSE))]
    shapes += [p3d.box(CREAM, 0.6, 0.02, 0.6).move_y(0.01).move(*land.top(level.DOOR))]
    for cell in level.TREES:
        shapes += [_tree(chance).move(*land.top(cell)), drop_shadow(land.top(cell), 0.4, land, alpha=0.15)]
    for steps in "12379":
        meadow = [cell for cell in land.find(steps) if cell not in level.BLOCKED and chance.random() < 0.3]
        shapes += [_flower(chance).move(*land.top(cell)) for cell in meadow for _ in range(2)]
    for cell in land.find("~")[1::3]:
        shapes += [_post("#52b982", 0.17, 0, 0.02, 8).move(0.15, 0, -0.1).move(*land.top(cell))]
    for x, z in land:
        inland = sum((x + dx, z + dz) in land for dx in (-1, 0, 1) for dz in (-1, 0, 1))
        depth = chance.uniform(0.1, 0.7) + 0.02 * inland**2
        root = _spire(chance.choice(["#d2a58e", "#c39a92"]), 0.5**0.5, 0, depth, 4)
        shapes += [root.rotate(180, 45, 0).move(x, level.BASE, z)]
    return p3d.cached3d(shapes)


def _bridge() -> p3d.Shape3d:
    planks = [
        p3d.box([level.WOOD, "#c98f58"][k % 2], 0.3, 0.09, 0.8).move(k / 3, -0.045, 0) for k in range(-4, 5)
    ]
    posts = [_post(CORAL, 0.04, 0, 0.36, 6).move(x, 0, z) for x in (-1.35, 0, 1.35) for z in (-0.36, 0.36)]
    rails = [p3d.box(CORAL, 2.7, 0.05, 0.05).move(0, 0.27, z) for z in (-0.36, 0.36)]
    return p3d.cached3d([planks, posts, rails])


def _keeper() -> p3d.Shape3d:
    head = p3d.sphere("#ffe0c2", 0.19, segments=12).move_y(0.58)
    eyes = [p3d.box(INK, 0.04, 0.06, 0.03).move(x, 0.58, 0.175) for x in (-0.07, 0.07)]
    hat = [_post(CORAL, 0.21, 0.68, 0.71), _spire(CORAL, 0.17, 0.71, 1.05)]
    bobble = p3d.sphere(CREAM, 0.05, segments=6).move_y(1.05)
    return p3d.cached3d([_spire("#5566d8", 0.26, 0, 0.66), head, eyes, hat, bobble]).scale(1.15)


SCENERY, BRIDGE, KEEPER = _scenery(), _bridge(), _keeper()
_HALF = _spire(GOLD, 0.22, 0, 0.3, 4)
LIGHT = p3d.cached3d([_HALF, _HALF.rotate(180, 0, 0)]).material(ambient=1.4, diffuse=0.6)
LAMP = _post("#9fb4d0", 0.22, 2.08, 2.5)
LIT_LAMP = _post("#fff3b0", 0.26, 2.08, 2.5).glowing()
BEAMS = (
    p3d.group3d(
        p3d.polygon3d("#fff3b0", [(0, -0.1, 0), (9 * way, -0.9, 0), (9 * way, 0.9, 0), (0, 0.1, 0)])
        for way in (-1, 1)
    )
    .material(two_sided=True, glow=1)
    .fade(0.35)
    .move_y(2.3)
)
