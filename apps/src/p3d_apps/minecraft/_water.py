"""Flowing water: a cellular automaton that looks only at the cells around a change, so still water costs nothing."""

import copy
import itertools
from collections.abc import Callable, Iterable
from typing import Self

from p3d_apps.minecraft._blocks import AIR, FALLING, FLOWING, WATER, WET
from p3d_apps.minecraft._terrain import HEIGHT, SIDE, Cell, Column
from p3d_kits import Voxels

PACE = 12
"""The steps that water takes to reach the next cell."""
MOST_CELLS = 32
"""How many are looked at in one step."""
# How many cells far each kind spreads over level ground.
_REACH = {WATER: len(FLOWING), FALLING: 4} | {kind: reach for reach, kind in enumerate(FLOWING)}
_MOVING = {*FLOWING, FALLING}
_OPEN = {AIR, *_MOVING}


class Flow:
    """The cells whose water may be about to change. Changed in place."""

    def __init__(self, cells: Iterable[Cell] = ()) -> None:
        self._step = 0
        self._waiting: dict[Column, dict[Cell, int]] = {}
        """With the step at which each is due, and the earliest first."""
        for cell in cells:
            self._wake(cell)

    def __deepcopy__(self, memo: object) -> Self:
        other = copy.copy(self)
        other._waiting = {column: dict(cells) for column, cells in self._waiting.items()}
        return other

    @property
    def cells(self) -> tuple[Cell, ...]:
        return tuple(itertools.chain.from_iterable(self._waiting.values()))

    def disturb(self, voxels: Voxels, cell: Cell) -> None:
        """After a cell has changed. Water that this does not affect stays as it is, even with air beside it."""
        x, y, z = cell
        above, below = (x, y + 1, z), (x, y - 1, z)
        near = [cell, *_sides(cell), below] if voxels[cell] in WET else [cell]
        near += [below] if voxels[below] in _MOVING else []
        near += _sides(above) if voxels[above] in WET else []
        # A stream beside the cell, or beside the one above, may have lost its feed or found a drop.
        for other in (*_sides(cell), *_sides(above)):
            near += [other, *_sides(other)] if voxels[other] in _MOVING else []
        for each in dict.fromkeys(near):
            if voxels[each] in _OPEN and each[1] < HEIGHT:
                self._wake(each)

    def step(self, voxels: Voxels, is_ready: Callable[[Column], bool]) -> dict[Cell, int]:
        """The blocks to set now. They lie in one column of chunks, so that little must be meshed again."""
        self._step += 1
        # The other steps are left for streaming the land.
        if self._step % 2:
            return {}
        firsts = sorted((next(iter(cells.values())), column) for column, cells in self._waiting.items())
        column = next((column for due, column in firsts if due <= self._step and is_ready(column)), None)
        if column is None:
            return {}
        waiting = self._waiting[column]
        cells = [cell for cell, due in itertools.islice(waiting.items(), MOST_CELLS) if due <= self._step]
        for cell in cells:
            del waiting[cell]
        if not waiting:
            del self._waiting[column]
        return {cell: block for cell in cells if (block := _next(voxels, cell)) != voxels[cell]}

    def _wake(self, cell: Cell) -> None:
        self._waiting.setdefault((cell[0] // SIDE, cell[2] // SIDE), {}).setdefault(cell, self._step + PACE)


def _next(voxels: Voxels, cell: Cell) -> int:
    x, y, z = cell
    if (block := voxels[cell]) not in _OPEN:
        return block
    sides = {side: voxels[side] for side in _sides(cell)}
    # Between two springs lies another, so that the sea closes over a hole in its shore.
    if [*sides.values()].count(WATER) >= 2 and voxels[x, y - 1, z] not in _OPEN:
        return WATER
    if voxels[x, y + 1, z] in WET:
        return FALLING
    fed = [_REACH[kind] for side, kind in sides.items() if kind in WET and _feeds(voxels, side, cell)]
    return FLOWING[max(fed) - 1] if any(fed) else AIR


def _feeds(voxels: Voxels, source: Cell, cell: Cell) -> bool:
    """Water spreads only where it can't fall. A stream beside a drop all goes that way."""
    under = voxels[source[0], source[1] - 1, source[2]]
    if voxels[source] == WATER or under in _OPEN:
        return under not in _OPEN
    drops = [
        (x, y, z) for x, y, z in _sides(source) if voxels[x, y, z] in _OPEN and voxels[x, y - 1, z] in _OPEN
    ]
    return under != WATER and (cell in drops or not drops)


def _sides(cell: Cell) -> list[Cell]:
    x, y, z = cell
    return [(x + 1, y, z), (x - 1, y, z), (x, y, z + 1), (x, y, z - 1)]
