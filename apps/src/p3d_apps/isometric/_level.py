"""The islands, and where things are on them."""

from p3d_kits import Tile, TileMap

Cell = tuple[int, int]

# Digits are grass, that many steps high. The bridge turns on "o", to lie along "-" or "|".
PLAN = """
    ..11111........
    .1122221..566..
    112999872.4777.
    1229W9962.3777.
    1229W9552.2777.
    1233w3443.222..
    1122w2332.22...
    .122=2222.|....
    .s11~1122-o-221
    .ss~~~s1..|.231
    ..s~~~s..222.1.
    ...s~...12321..
    .........111...
"""
STEP, BASE = 0.4, -0.3
WOOD = "#d9a066"


def _grass(steps: int) -> Tile:
    side = (204 + steps, 148 + 3 * steps, 110 + 6 * steps)
    return Tile(steps * STEP, (104 + 11 * steps, 190 + 4 * steps, 104 + 2 * steps), side=side)


def _water(steps: float) -> Tile:
    return Tile(steps * STEP, "#7fdcec", side="#58bfe6", blocked=True)


_LAND = {
    **{str(steps): _grass(steps) for steps in range(1, 10)},
    "s": Tile(STEP, "#f7e3ae", side="#d9b382"),
    "=": Tile(2 * STEP, WOOD, side="#58bfe6"),
    "o": Tile(2 * STEP - 0.1, "#cfc8d8", side="#a79fb8"),
    "~": _water(0.6),
    "w": _water(1.5),
    "W": _water(8.6),
}
_DECK = Tile(2 * STEP)

LAND = TileMap(PLAN.replace("-", ".").replace("|", "."), _LAND, base=BASE)
# What can be walked on after an even, and after an odd number of turns.
WAYS = [TileMap(PLAN.replace(gone, "."), _LAND | dict.fromkeys("o-|", _DECK), base=BASE) for gone in "|-"]
EVERYWHERE = TileMap(PLAN, _LAND | dict.fromkeys("o-|", _DECK))
ARMS = frozenset(EVERYWHERE.find("-") + EVERYWHERE.find("|"))
[PIVOT] = LAND.find("o")

START, LIGHTHOUSE, DOOR = (6, 7), (12, 3), (12, 4)
LIGHTS = ((2, 10), (3, 4), (2, 1), (13, 9), (10, 11), (5, 0))
TREES = ((0, 5), (1, 6), (0, 3), (5, 3), (8, 3), (6, 0), (14, 8), (9, 12), (13, 2))
BLOCKED = frozenset([*TREES, LIGHTHOUSE])
