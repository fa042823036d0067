"""The brightness at the corners of faces: ambient occlusion, and smooth lighting."""

from typing import NamedTuple

import numpy as np

from p3d_kits._voxels.blocks import BRIGHTEST
from p3d_kits._voxels.sides import NORMALS, SIDEWAYS, UPWARDS, Array, steps_of

# The brightness that a block lends to the corners around it.
_BESIDE_A_BLOCK = 0.35
# By level. A cave keeps just enough of the sky to show its walls by day.
_LEVELS = np.arange(BRIGHTEST + 1, dtype=np.float32) / BRIGHTEST
_SKY, _LAMP = 0.09 + 0.91 * _LEVELS**2.2, np.minimum(1.55 * _LEVELS**1.6, 1)
_LAMP_COLOR = np.array([1, 0.86, 0.62], np.float32)
# Spread light has no direction, so a fixed shade for each side keeps the edges of blocks clear.
_SIDE_SHADES = np.array([0.84, 0.84, 1, 0.58, 0.7, 0.7], np.float32)


class Light(NamedTuple):
    """What lights one chunk."""

    levels: Array
    """For each cell, with a rim of one: 16 × the level of the sky's light, plus that of the lamps'."""
    daylight: tuple[float, ...] | None
    """As fractions. `None` where no lamp shines, since the mesh is then the same at any hour."""

    @property
    def gain(self) -> float:
        """How many times the scene's light its material must scatter, for a lamp to outshine the night."""
        return 1 if self.daylight is None else 1 / min(self.daylight)


def ambient_occlusion(opaque: Array, cells: Array, sides: Array, occlusion: bool, shade: float) -> Array:
    """(faces, 4): at each corner, the mean of the four cells in front of it."""
    light = np.ones(opaque.shape, np.float32)
    if shade < 1:
        light[np.logical_or.accumulate(opaque[:, ::-1], axis=1)[:, ::-1]] = shade
    front = cells_in_front(opaque, cells, sides)
    own = light.take(front[:, None])
    if not occlusion:
        return np.repeat(own, 4, axis=1)
    around = _around(opaque, front, sides)
    total: Array = own + sum(np.where(closed, own * _BESIDE_A_BLOCK, light.take(at)) for closed, at in around)
    return total / 4


def smooth_light(opaque: Array, front: Array, sides: Array, light: Light, occlusion: bool) -> Array:
    """(faces, 4, 3): vertex colours, from the mean light of the open cells in front of each corner."""
    around, own = _around(opaque, front, sides), light.levels.take(front[:, None])
    count = sum((~closed for closed, _ in around), np.ones((1, 1), np.float32))
    others = [(light.levels.take(at), ~closed) for closed, at in around]

    def mean(brightness: Array) -> Array:
        total: Array = brightness.take(own) + sum(brightness.take(each) * lit for each, lit in others)
        return (total / count)[..., None]

    shades: Array = _SIDE_SHADES.take(sides)[:, None, None]
    if occlusion:
        shades = shades * (_BESIDE_A_BLOCK + (1 - _BESIDE_A_BLOCK) / 4 * count[..., None])
    sky = mean(_SKY.repeat(BRIGHTEST + 1))
    if light.daylight is None:
        return np.repeat(np.minimum(sky * shades, 1), 3, axis=2)
    # A lamp adds a share of what the sky leaves dark, so it bleaches nothing. The daylight is divided out, as the
    # scene's light multiplies it in again. So the sky's part stays right while the hour moves on from this one.
    daylight, lamp = np.array(light.daylight, np.float32), mean(np.tile(_LAMP, BRIGHTEST + 1)) * _LAMP_COLOR
    colors: Array = ((sky + lamp * (1 / daylight - sky)) * (shades / light.gain)).clip(0, 1)
    return colors


def cells_in_front(grid: Array, cells: Array, sides: Array) -> Array:
    front: Array = cells + (NORMALS @ steps_of(grid)).take(sides)
    return front


def _around(opaque: Array, front: Array, sides: Array) -> list[tuple[Array, Array]]:
    """The other three cells at each corner, as (faces, 4): whether each is closed, and where it is."""
    steps, front = steps_of(opaque), front[:, None]
    beside, above = front + (SIDEWAYS @ steps)[sides], front + (UPWARDS @ steps)[sides]
    diagonal = beside + above - front
    a, b = opaque.take(beside), opaque.take(above)
    # Between two blocks, the cell on the diagonal lends no light.
    return [(a, beside), (b, above), (opaque.take(diagonal) | a & b, diagonal)]
