"""Connected components, by hooking and pointer jumping."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from p3d_core._geometry.arrays import Array


def components(count: int, links: Sequence[Array] | Array) -> Array:
    """A label from 0 for each of `count` items, equal where they are connected. `links[0][i]` joins `links[1][i]`,
    and so on. Labels rise with the lowest member."""
    parents = np.arange(count)
    while len(links[0]):
        lowest = reduce(np.minimum, links)
        for ends in links:
            np.minimum.at(parents, ends, lowest)
        while not np.array_equal(parents, further := parents.take(parents)):
            parents = further.take(further)
        if not parents.any():
            return parents
        roots = [parents.take(ends) for ends in links]
        apart = np.flatnonzero(reduce(np.logical_or, [ends != roots[0] for ends in roots[1:]]))
        links = [ends.take(apart) for ends in roots]
    labels: Array = ((parents == np.arange(count)).cumsum() - 1).take(parents)
    return labels
