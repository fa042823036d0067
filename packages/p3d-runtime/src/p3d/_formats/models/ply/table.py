"""The rows of one element of a PLY file, as columns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from p3d._formats.models.imported_mesh import BadModel
from p3d._formats.models.ply.header import Element
from p3d_core._geometry.arrays import Array


class Lists(NamedTuple):
    """One list for each row: all their items end to end, and how many each has."""

    items: Array
    lengths: Array


@dataclass
class Table:
    element: Element
    line_of: Callable[[int], int] | None = None
    """From a row to its line, in a text file."""
    scalars: dict[str, Array] = field(default_factory=dict)
    lists: dict[str, Lists] = field(default_factory=dict)
    is_untidy: bool = False
    """Whether the values after its last list were left out, as they do not match the header."""

    def error(self, row: int, cause: str) -> BadModel:
        return BadModel(f"{self.element.name} {row} {cause}", self.line_of(row) if self.line_of else None)


def runs(starts: Array, lengths: Array, step: int = 1) -> Array:
    """`lengths[i]` numbers `step` apart from each `starts[i]`, end to end."""
    before = lengths.cumsum() - lengths
    result: Array = (starts - before * step).repeat(lengths) + np.arange(0, lengths.sum() * step, step)
    return result


def row_of(lengths: Array, item: int) -> int:
    """The row that holds an item, when rows of these lengths lie end to end."""
    return int(np.searchsorted(lengths.cumsum(), item, side="right"))
