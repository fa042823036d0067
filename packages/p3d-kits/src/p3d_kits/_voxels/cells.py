"""Cells, hits on them, and boxes of them that reach across chunks."""

import itertools
import operator
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import p3d

Cell = tuple[int, int, int]
Slices = tuple[slice, ...]


class VoxelHit(NamedTuple):
    """Where a ray meets a block. `cell + normal` is where another would be built."""

    point: p3d.Vec3
    normal: p3d.Vec3
    """Of the side that the ray came through; zero if it starts inside the block."""
    distance: float
    cell: Cell
    """The lowest corner of the block."""
    block: int
    """Its number."""


def checked_cell(function: str, name: str, value: Any) -> Cell:
    try:
        x, y, z = map(operator.index, value)
    except (TypeError, ValueError):
        raise TypeError(f"{function}: {name} must be three whole numbers, got {value!r}") from None
    return x, y, z


def touching(low: Sequence[int], shape: Sequence[int], chunk: Cell) -> list[Cell]:
    """The chunks in and beside a box of cells: a block also hides and darkens the faces of its neighbours."""
    return [key for key, _, _ in overlaps([each - 1 for each in low], [each + 2 for each in shape], chunk)]


def overlaps(low: Sequence[int], shape: Sequence[int], chunk: Cell) -> Iterator[tuple[Cell, Slices, Slices]]:
    """Each chunk that a box of cells reaches into; and their overlap, within the chunk and within the box."""
    axes = []
    for start, count, size in zip(low, shape, chunk, strict=True):
        ends = [
            (k, max(start, k * size), min(start + count, (k + 1) * size))
            for k in range(start // size, (start + count - 1) // size + 1)
        ]
        axes.append([(k, slice(a - k * size, b - k * size), slice(a - start, b - start)) for k, a, b in ends])
    for x, y, z in itertools.product(*axes):
        yield (x[0], y[0], z[0]), (x[1], y[1], z[1]), (x[2], y[2], z[2])
