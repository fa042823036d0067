"""The light of a grid's chunks: kept from frame to frame, and filled again only where blocks have changed."""

import copy
import functools
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Self

import numpy as np

import p3d
from p3d_kits._voxels.blocks import BRIGHTEST, OPAQUE, Palette
from p3d_kits._voxels.cells import Cell, Slices, overlaps
from p3d_kits._voxels.flood_fill import REACH, flood_fill
from p3d_kits._voxels.shading import Light
from p3d_kits._voxels.sides import Array

Read = Callable[[Sequence[int], Sequence[int]], Array]
"""`Voxels.read`."""

_NO_ROOF = np.int64(-(2**62))
# As the daylight drifts, so does the lamplight in a mesh. Past the first ratio it is made again when its turn comes,
# and past the second at once.
_FAINT_DRIFT, _PLAIN_DRIFT = 1.015, 1.3
# Lamplight is stored as a multiple of the daylight, which therefore can't be quite black.
_DARKEST = 2


@functools.lru_cache(8)
def scene_light(daylight: tuple[float, ...]) -> tuple[tuple[float, ...], p3d.Shape3d]:
    """A colour as fractions, and the lights that shine on the meshes in it."""
    color = p3d.rgb(*(max(each, _DARKEST) for each in daylight))
    lights = [p3d.ambient(1, color), p3d.sun(strength=0, shadows=False)]
    return tuple(each / 255 for each in color), p3d.group3d(lights)


class Lighting:
    """Arrays and inner dicts are replaced and never changed, so copies share them."""

    def __init__(self, palette: Palette, size: Cell) -> None:
        self._optics, self._size = palette.optics, size
        self._roofs: dict[tuple[int, int], dict[int, Array]] = {}
        """For each column of chunks and each chunk in it, the level just above its highest opaque blocks."""
        self._lights: dict[Cell, Light] = {}
        self._pending: dict[Cell, tuple[Array, Array]] = {}
        """For each chunk that was edited, the box in which the light may be out of date."""

    def copy(self) -> Self:
        other = copy.copy(self)
        other._roofs, other._lights = dict(self._roofs), dict(self._lights)
        other._pending = dict(self._pending)
        return other

    def note(self, key: Cell, old: Array | None, new: Array | None) -> None:
        """That a chunk's blocks were replaced. `None` is no chunk."""
        (x, y, z), first = key, np.multiply(key, self._size, dtype=np.int64)
        air = np.zeros(self._size, np.uint8)
        before, after = (air if blocks is None else self._optics_of(blocks) for blocks in (old, new))
        roof, column = self._roof(x, z), dict(self._roofs.pop((x, z), {}))
        if new is None:
            del column[y]
            self._lights.pop(key, None)
        else:
            opaque = after[:, ::-1] >= OPAQUE
            column[y] = np.where(
                opaque.any(axis=1), first[1] + self._size[1] - opaque.argmax(axis=1), _NO_ROOF
            )
        if column:
            self._roofs[x, z] = column
        if not self._lights or not (changed := before != after).any():
            return
        spans = [np.flatnonzero(changed.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
        low, high = first + [span[0] for span in spans], first + [span[-1] + 1 for span in spans]
        # A roof that comes or goes changes the sky's light all the way down to the next one.
        now = self._roof(x, z)
        low[1] = np.minimum(roof, now).min(where=roof != now, initial=low[1])
        low, high = low - REACH, high + REACH
        if key in self._pending:
            low, high = np.minimum(low, self._pending[key][0]), np.maximum(high, self._pending[key][1])
        if any(self._lit_within(low, high)):
            self._pending[key] = low, high

    def relit(self, read: Read, shown: Collection[Cell]) -> list[Cell]:
        """Catches up with the edits, and returns the chunks whose meshes are now out of date."""
        changed = []
        while self._pending:
            low, high = self._pending.popitem()[1]
            reached = list(self._lit_within(low, high))
            for key in reached:
                if key not in shown:
                    del self._lights[key]
                    changed.append(key)
            if keys := [key for key in reached if key in shown]:
                changed += self._refill(read, keys, low, high)
        return changed

    def drifted(self, shown: Collection[Cell], daylight: tuple[float, ...], most: int) -> list[Cell]:
        """The chunks to mesh again for this daylight: the `most` that need it most, and any that can't wait."""
        drifts = [
            (_drift(light.daylight, daylight), key)
            for key, light in self._lights.items()
            if light.daylight is not None and key in shown
        ]
        worst = sorted((each for each in drifts if each[0] > _FAINT_DRIFT), reverse=True)
        return [key for rank, (drift, key) in enumerate(worst) if rank < most or drift > _PLAIN_DRIFT]

    def of_chunk(self, read: Read, key: Cell, daylight: tuple[float, ...] | None) -> Light:
        """For a mesh that is about to be made. With no `daylight`, it is that of the chunk's other meshes."""
        if daylight is None:
            return self._lights[key]
        if key in self._lights:
            levels = self._lights[key].levels
        else:
            first = np.multiply(key, self._size, dtype=np.int64)
            levels = self.levels(read, first - 1, first + self._size + 1)
        light = self._lights[key] = Light(levels, daylight if (levels & BRIGHTEST).any() else None)
        return light

    def levels(self, read: Read, low: Array, high: Array) -> Array:
        """Of the cells in a box, from the blocks alone."""
        rim = REACH + 1
        low, high = low - rim, high + rim
        optics = self._optics_of(read(low.tolist(), high.tolist()))
        wide, tall, deep = optics.shape
        roofs = np.empty((wide, 1, deep), np.int16)
        for (x, _, z), inside, outside in overlaps((low[0], 0, low[2]), roofs.shape, self._size):
            roofs[outside[0], 0, outside[2]] = (self._roof(x, z)[inside[::2]] - low[1]).clip(0, tall)
        open_sky = np.arange(tall, dtype=np.int16).repeat(deep).reshape(tall, deep) >= roofs
        return flood_fill(optics, open_sky)[rim:-rim, rim:-rim, rim:-rim].copy()

    def _refill(self, read: Read, keys: list[Cell], low: Array, high: Array) -> Iterator[Cell]:
        firsts = np.multiply(keys, self._size, dtype=np.int64) - 1
        ends = firsts + self._size + 2
        low, high = np.maximum(low, firsts.min(axis=0)), np.minimum(high, ends.max(axis=0))
        fresh = self.levels(read, low, high)
        for key, first, end in zip(keys, firsts, ends, strict=True):
            start, stop, light = np.maximum(low, first), np.minimum(high, end), self._lights[key]
            own, part = _slices(start - first, stop - first), fresh[_slices(start - low, stop - low)]
            if not np.array_equal(light.levels[own], part):
                self._lights[key] = light._replace(levels=light.levels.copy())
                self._lights[key].levels[own] = part
                yield key

    def _lit_within(self, low: Array, high: Array) -> Iterator[Cell]:
        """The chunks whose light is kept, and reaches into a box with its rim."""
        xs, ys, zs = map(range, ((low - 1) // self._size).tolist(), (high // self._size + 1).tolist())
        keys = ((x, y, z) for x in xs for z in zs for y in self._roofs.get((x, z), ()) if y in ys)
        return (key for key in keys if key in self._lights)

    def _roof(self, x: int, z: int) -> Array:
        nothing: Array = np.full(self._size[::2], _NO_ROOF)
        return functools.reduce(np.maximum, self._roofs.get((x, z), {}).values(), nothing)

    def _optics_of(self, blocks: Array) -> Array:
        # Several times as quick as `take`, which first widens each index.
        return np.frombuffer(blocks.tobytes().translate(self._optics), np.uint8).reshape(blocks.shape)


def _slices(low: Array, high: Array) -> Slices:
    return tuple(map(slice, low.tolist(), high.tolist()))


@functools.lru_cache(256)
def _drift(old: tuple[float, ...], new: tuple[float, ...]) -> float:
    """The ratio by which they differ, in the channel where that is most."""
    return math.exp(max(abs(math.log(a / b)) for a, b in zip(old, new, strict=True)))
