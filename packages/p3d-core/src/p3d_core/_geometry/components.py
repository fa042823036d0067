"""Connected components, by hooking and pointer jumping."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from p3d_core._geometry.arrays import Array


def components(count: int, links: Sequence[Array] | Array) -> Array:
    """A label from 0 for each of `count` items, equal where they are connected. `links[0][i]` joins `links[1][i]`,
    and so on. Labels rise with the lowest member."""
    parents = np.arange(count)
    if not len(links[0]):
        return parents
    _hook(parents, links)
    while not np.array_equal(parents, further := parents.take(parents)):
        parents = further.take(further)
    roots = np.flatnonzero(parents == np.arange(count))
    numbers = np.empty(count, np.intp)
    numbers[roots] = np.arange(len(roots))
    labels: Array = numbers.take(parents)
    # The trees are the items of a far smaller problem.
    return labels if len(roots) == 1 else components(len(roots), _between(labels, links)).take(labels)


def _hook(parents: Array, links: Sequence[Array] | Array) -> None:
    lowest = reduce(np.minimum, links)
    for ends in links:
        np.minimum.at(parents, ends, lowest)


def _between(labels: Array, links: Sequence[Array] | Array) -> list[Array]:
    """The links that join unequal labels, as those labels."""
    short = labels.astype(np.int32)
    found = [short.take(ends) for ends in links]
    apart = np.flatnonzero(reduce(np.logical_or, [ends != found[0] for ends in found[1:]]))
    return [ends.take(apart).astype(np.intp) for ends in found]
