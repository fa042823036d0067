"""Order and cycles in a directed graph, given as (2, E) edges from a node to one that must follow it."""

from itertools import pairwise

import numpy as np

from p3d_core._geometry.arrays import Array, pair_keys


def strong_components(edges: Array, count: int) -> Array:
    """A number for each node, which never falls along an edge, and is shared only by nodes on a cycle.

    Where the edges leave a choice, lower nodes tend to come first. This is Gabow's path-based algorithm.
    """
    earlier = _sources(edges, count)
    numbers, places = [-1] * count, [-1] * count
    path: list[int] = []
    bounds: list[int] = []
    made = 0
    visits = [(-1, iter(range(count)))]
    while True:
        node, others = visits[-1]
        for other in others:
            if numbers[other] >= 0:
                continue
            if places[other] < 0:
                places[other] = len(path)
                bounds.append(len(path))
                path.append(other)
                visits.append((other, iter(earlier[other])))
                break
            while bounds[-1] > places[other]:
                bounds.pop()
        else:
            if node < 0:
                return np.array(numbers, int)
            visits.pop()
            if bounds[-1] == places[node]:
                for member in path[bounds.pop() :]:
                    numbers[member] = made
                del path[places[node] :]
                made += 1


def short_cycles(edges: Array, count: int) -> list[list[int]]:
    """Cycles with no node in common, and at least one if there is any. Each runs against its edges."""
    earlier, seen, cycles = _sources(edges, count), set(), []
    path: dict[int, int] = {}
    visits = [iter(sorted(set(edges[1].tolist())))]
    while visits:
        node = next((other for other in visits[-1] if other not in seen), None)
        if node is None:
            visits.pop()
            if path:
                path.popitem()
            continue
        seen.add(node)
        start = max([path[other] for other in earlier[node] if other in path], default=None)
        if start is None:
            path[node] = len(path)
            visits.append(iter(earlier[node]))
            continue
        loop = [node, *(path.popitem()[0] for _ in range(start, len(path)))][::-1]
        del visits[start + 1 :]
        cycles.append(_by_short_cuts(loop, earlier))
    return cycles


def _by_short_cuts(loop: list[int], earlier: list[list[int]]) -> list[int]:
    places, result = {node: k for k, node in enumerate(loop)}, loop[:1]
    while result[-1] != loop[-1]:
        result.append(loop[max(places.get(other, 0) for other in earlier[result[-1]])])
    return result


def _sources(edges: Array, count: int) -> list[list[int]]:
    """For each node, those with an edge to it, in rising order."""
    pairs = np.sort(pair_keys(edges[1], edges[0]))
    sources, ends = (pairs & 0xFFFFFFFF).tolist(), np.searchsorted(pairs >> 32, np.arange(count + 1)).tolist()
    return [sources[start:end] for start, end in pairwise(ends)]
