"""The endless world: what is loaded around the player, and what the player has changed anywhere."""

import copy
import functools
import math
from collections.abc import Iterable
from typing import Self

import numpy as np

import p3d
from p3d_apps.minecraft import _terrain
from p3d_apps.minecraft._blocks import AIR, BLOCKS, WET
from p3d_apps.minecraft._terrain import HEIGHT, SIDE, Cell, Column
from p3d_apps.minecraft._water import Flow
from p3d_kits import Voxels

Edits = dict[Column, dict[Cell, int]]
"""For each column of chunks, the blocks that were set in it. An edit replaces the inner dict, never changes it."""

_AROUND = [(x, z) for x in (-1, 0, 1) for z in (-1, 0, 1)]


class Land:
    """Changed in place. `distance` is how far one sees, in blocks."""

    def __init__(self, seed: int, edits: Edits, distance: int, flowing: Iterable[Cell] = ()) -> None:
        self.seed, self.edits, self.distance = seed, edits, distance
        self.voxels = Voxels(BLOCKS, chunk=(SIDE, HEIGHT, SIDE), floor=0, light=True)
        self.flow = Flow(flowing)
        self._centre: Column | None = None
        self._shown: dict[Column, None] = {}
        self._waiting: list[Column] = []
        """To be shown, with the nearest last."""

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        other = copy.copy(self)
        other.voxels, other.edits = copy.deepcopy(self.voxels, memo), dict(self.edits)
        other._shown, other._waiting = dict(self._shown), list(self._waiting)
        other.flow = copy.deepcopy(self.flow)
        return other

    def put(self, cell: Cell, block: int) -> None:
        column = cell[0] // SIDE, cell[2] // SIDE
        self.edits[column] = {**self.edits.get(column, {}), cell: block}
        self.voxels[cell] = block
        self.flow.disturb(self.voxels, cell)

    def run_water(self) -> bool:
        """One step of it. Returns whether any moved."""
        if not (changes := self.flow.step(self.voxels, lambda column: not self._missing_around(column))):
            return False
        cells = np.array([*changes])
        low, column = cells.min(axis=0), (cells.item(0, 0) // SIDE, cells.item(0, 2) // SIDE)
        blocks = self.voxels.read(low.tolist(), (cells.max(axis=0) + 1).tolist())
        blocks[*(cells - low).T] = [*changes.values()]
        self.voxels.paste(low.tolist(), blocks)
        edits = self.edits[column] = {**self.edits.get(column, {}), **changes}
        # Water that has come and gone leaves nothing in the save.
        if dry := [cell for cell, block in changes.items() if block == AIR]:
            natural = _terrain.chunk(self.seed, column)
            for x, y, z in dry:
                if natural[x % SIDE, y, z % SIDE] == AIR:
                    del edits[x, y, z]
        if not edits:
            del self.edits[column]
        for cell in changes:
            self.flow.disturb(self.voxels, cell)
        return True

    def is_under_water(self, point: p3d.Vec3) -> bool:
        if (block := self.voxels[point]) not in WET:
            return False
        return point.y % 1 < (BLOCKS[block - 1].level or 1) or self.voxels[point + p3d.Vec3(0, 1, 0)] in WET

    def stream(self, position: p3d.Vec3, jobs: float = 1) -> None:
        """Make or show this many chunks. The ground that the player can touch is made whatever that takes."""
        centre = math.floor(position.x / SIDE), math.floor(position.z / SIDE)
        if centre != self._centre:
            self._recentre(centre)
        while self._waiting and jobs > 0:
            # A chunk's faces and light depend on its neighbours, so they come first.
            if missing := self._missing_around(self._waiting[-1]):
                self._make(missing[0])
            else:
                self._shown[self._waiting.pop()] = None
            jobs -= 1

    def shape(self, daylight: p3d.Color) -> p3d.Shape3d:
        return self.voxels.shape([(x, 0, z) for x, z in self._shown], daylight=daylight)

    def _recentre(self, centre: Column) -> None:
        self._centre, (x, z) = centre, centre
        wanted = [(x + dx, z + dz) for dx, dz in _disc(self.distance)]
        self._shown = dict.fromkeys(column for column in wanted if column in self._shown)
        self._waiting = [column for column in reversed(wanted) if column not in self._shown]
        for key in [
            key for key in self.voxels.chunks if math.hypot(key[0] - x, key[2] - z) > self.distance / SIDE + 4
        ]:
            self.voxels.drop(key)
        for column in self._missing_around(centre):
            self._make(column)

    def _missing_around(self, column: Column) -> list[Column]:
        near = [(column[0] + dx, column[1] + dz) for dx, dz in _AROUND]
        return [(x, z) for x, z in near if (x, 0, z) not in self.voxels.chunks]

    def _make(self, column: Column) -> None:
        blocks = _terrain.chunk(self.seed, column)
        for (x, y, z), block in self.edits.get(column, {}).items():
            blocks[x % SIDE, y, z % SIDE] = block
        self.voxels.paste((column[0] * SIDE, 0, column[1] * SIDE), blocks)


@functools.cache
def _disc(distance: int) -> list[Column]:
    """The columns of which some part may be that near to a player in (0, 0), with the nearest first."""
    steps = range(-distance // SIDE - 1, distance // SIDE + 2)
    near = [
        (x, z)
        for x in steps
        for z in steps
        if math.hypot(max(abs(x) - 1, 0), max(abs(z) - 1, 0)) * SIDE < distance
    ]
    return sorted(near, key=lambda column: math.hypot(*column))
