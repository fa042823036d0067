"""The kinds of block, and their pictures. Saved worlds hold these numbers, so new kinds go at the end."""

from typing import Any

import numpy as np

from p3d_apps._paint import Array
from p3d_apps.minecraft._noise import white_noise
from p3d_kits import Block

AIR, BEDROCK, GRASS, DIRT, STONE, SAND, WATER, LOG, LEAVES, PLANKS, BRICKS, GLASS, LAMP, SNOW, GOLD = range(
    15
)
FLOWING = range(15, 22)
"""Water that has spread from a spring, from the shallowest to the deepest. `WATER` is a spring."""
FALLING = 22
WET = frozenset({WATER, *FLOWING, FALLING})
NAMES = "Air Bedrock Grass Dirt Stone Sand Water Log Leaves Planks Bricks Glass Lamp Snow Gold".split()  # noqa: SIM905
HOTBAR = (GRASS, DIRT, STONE, SAND, LOG, PLANKS, BRICKS, GLASS, LAMP, WATER)

_ROW, _COLUMN = np.indices((16, 16))
_RIM = np.maximum(np.abs(_ROW - 7.5), np.abs(_COLUMN - 7.5))


def _specks(seed: int, tall: int = 1, wide: int = 1) -> Array:
    return white_noise(seed, np.arange(16) // tall, np.arange(16) // wide)


def _grainy(color: tuple[int, int, int], grain: float, seed: int, tall: int = 1, wide: int = 1) -> Array:
    shades = 1 + grain * (_specks(seed, tall, wide) + _specks(seed + 50) / 2 - 0.75)
    pixels: Array = (shades[..., None] * color).clip(0, 255).astype(np.uint8)
    return pixels


def _where(mask: Array, over: Any, under: Any) -> Array:
    pixels: Array = np.where(mask[..., None], over, under).astype(np.uint8)
    return pixels


def _water(eighths: int) -> Block:
    return Block((30, 116, 214), alpha=0.7, solid=False, level=0.11 * eighths)


def _kinds() -> list[Block]:
    dirt, turf = _grainy((140, 101, 70), 0.3, 1, 2, 2), _grainy((104, 168, 66), 0.22, 2)
    stone, snow = _grainy((134, 135, 140), 0.22, 3, 1, 3), _grainy((240, 244, 250), 0.05, 4)
    fringe = 2.5 + 3 * _specks(5, 16) > _ROW
    bark = _grainy((106, 80, 48), 0.45, 6, 6, 1)
    rings = _where(_RIM > 7, bark, _where(_RIM % 3 < 1, (150, 116, 70), _grainy((190, 152, 96), 0.1, 7)))
    joints = (_ROW % 4 == 3) | ((_COLUMN + _ROW // 4 * 6) % 16 == 3)
    mortar = (_ROW % 4 == 3) | ((_COLUMN + _ROW // 4 * 4) % 8 == 7)
    glint = (np.abs(_ROW + _COLUMN - 9) < 1) & (_RIM < 6) | (_ROW + _COLUMN == 23) & (_RIM < 6)
    lamp = _where(_RIM > 7, (150, 104, 50), _grainy((255, 222, 140), 0.2, 14, 3, 3))
    return [
        Block(_grainy((66, 66, 72), 0.8, 8, 2, 2)),
        Block(_where(fringe, turf, dirt), top=turf, bottom=dirt),
        Block(dirt),
        Block(stone),
        Block(_grainy((226, 212, 160), 0.1, 9)),
        _water(8),
        Block(bark, top=rings, bottom=rings),
        Block(_where(_specks(10) > 0.8, (38, 88, 34), _grainy((62, 130, 48), 0.4, 11, 2, 2))),
        Block(_where(joints, (128, 96, 56), _grainy((192, 152, 94), 0.14, 12, 1, 5))),
        Block(_where(mortar, (200, 192, 180), _grainy((166, 78, 60), 0.25, 13, 4, 4))),
        Block(_where((_RIM > 7) | glint, (214, 238, 244, 255), 0)),
        Block(lamp, glowing=True, light=13),
        Block(_where(fringe, snow, stone), top=snow, bottom=stone),
        Block(_where(_specks(15, 2, 2) > 0.8, _grainy((250, 208, 70), 0.2, 16), stone)),
        *map(_water, range(1, 9)),
    ]


BLOCKS = _kinds()
"""Block k is `BLOCKS[k - 1]`."""
