"""The shortest way over a grid, by A*."""

import heapq
import math
from collections.abc import Callable, Iterator

Cell = tuple[int, int]
CanStep = Callable[[Cell, Cell], bool]

SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))
_CORNERS = ((1, 1), (-1, 1), (-1, -1), (1, -1))


def _steps(cell: Cell, can_step: CanStep, diagonals: bool) -> Iterator[Cell]:
    x, z = cell
    for dx, dz in SIDES:
        if can_step(cell, (x + dx, z + dz)):
            yield x + dx, z + dz
    for dx, dz in _CORNERS if diagonals else ():
        to, ways_round = (x + dx, z + dz), ((x + dx, z), (x, z + dz))
        if can_step(cell, to) and all(can_step(cell, by) and can_step(by, to) for by in ways_round):
            yield to


def shortest(start: Cell, goal: Cell, can_step: CanStep, diagonals: bool) -> list[Cell] | None:
    """The cells from `start` to `goal`, with both."""

    def heuristic(cell: Cell) -> float:
        short, long = sorted((abs(cell[0] - goal[0]), abs(cell[1] - goal[1])))
        return long + short * (math.sqrt(2) - 1 if diagonals else 1)

    walked, before = {start: 0.0}, dict[Cell, Cell]()
    # Ties go to the cell that is farther along, so open ground is crossed without a search.
    waiting = [(0.0, 0.0, start)]
    while waiting:
        cell = heapq.heappop(waiting)[2]
        if cell == goal:
            path = [cell]
            while path[-1] != start:
                path.append(before[path[-1]])
            return path[::-1]
        for to in _steps(cell, can_step, diagonals):
            length = walked[cell] + math.dist(cell, to)
            if length < walked.get(to, math.inf) - 1e-9:
                walked[to], before[to] = length, cell
                heapq.heappush(waiting, (round(length + heuristic(to), 9), -length, to))
    return None
