"""The painter's algorithm, made exact: a topological sort, with cuts only where polygons cross or form a cycle."""

import numpy as np

from p3d_core._frame.painter_sort.bsp import partitioned
from p3d_core._frame.painter_sort.faces import Faces, with_area
from p3d_core._frame.painter_sort.graph import short_cycles, strong_components
from p3d_core._frame.painter_sort.loops import Loops, join
from p3d_core._frame.painter_sort.occlusion import occlusions
from p3d_core._frame.painter_sort.projection import Projection
from p3d_core._geometry.arrays import Array, pair_keys

# Cutting only what must be cut makes the fewest pieces, but in a tangle their overlaps multiply. So a BSP tree takes
# over if the faces that cross have more crossings each than this,
_TANGLED = 4
# or once the edges that were worked on pass a fixed number and a multiple of those at the start.
_FREE_EDGES, _EDGE_GROWTH = 200_000, 16


def far_to_near(loops: Loops) -> Array:
    """The order of their centres."""
    return np.argsort(loops.mean(loops.corners[:, 2]), kind="stable")


def in_order(loops: Loops, faces: Faces, projection: Projection) -> Loops:
    """Painted one after another, these show what a depth buffer would."""
    # A cut through a translucent or textured face may show as a faint line, so others are cut first.
    costly_to_cut = np.array([b.blend != "opaque" or b.texture is not None for b in faces.batches], bool)[
        faces.batch
    ]
    edges = occlusions(loops, np.ones(len(loops), bool), faces, projection)
    # Pieces can be on a cycle only with pieces of faces that were, so each round looks at fewer edges.
    component = np.zeros(len(loops), int)
    budget = _FREE_EDGES + _EDGE_GROWTH * edges.shape[1]
    suspects, crossing = edges, _mutual(edges)
    tangled = crossing.shape[1] > _TANGLED * len(np.unique(crossing))
    while not tangled and budget > 0:
        to_cut, cutters = _crossings(crossing, loops, faces, costly_to_cut)
        if not len(to_cut):
            nodes, own = np.unique(suspects, return_inverse=True)
            budget -= suspects.shape[1]
            own, component = own.reshape(2, -1), np.full(len(loops), -1)
            component[nodes] = strong_components(own, len(nodes))
            cycles = short_cycles(own[:, component[nodes[own[0]]] == component[nodes[own[1]]]], len(nodes))
            if not cycles:
                break
            to_cut, cutters, loose = _cycle_cuts(
                [nodes[cycle] for cycle in cycles], loops, faces, costly_to_cut
            )
            edges = edges[:, ~np.isin(pair_keys(*edges), loose)]
        spared = np.ones(len(loops), bool)
        spared[to_cut] = False
        pieces = _cut(loops, to_cut, cutters, faces, projection)
        component = np.concatenate([component[spared], component[pieces.origins]])
        loops = join(
            [loops.take(spared), Loops(pieces.corners, pieces.counts, loops.origins[pieces.origins])]
        )
        places, new = np.cumsum(spared) - 1, np.arange(len(loops)) >= spared.sum()
        # A piece overlaps only what its whole did.
        lost, near = ~(spared[edges[0]] & spared[edges[1]]), new.copy()
        near[places[edges[:, lost][spared[edges[:, lost]]]]] = True
        near = np.flatnonzero(near)
        found = near[occlusions(loops.take(near), new[near], faces, projection)]
        edges, budget = np.hstack([places[edges[:, ~lost]], found]), budget - found.shape[1]
        suspects = edges[:, (component[edges[0]] == component[edges[1]]) & (component[edges[0]] >= 0)]
        crossing = _mutual(suspects)
    order = far_to_near(loops)
    cells = strong_components(np.argsort(order)[edges], len(loops))
    if cells.max(initial=-1) + 1 < len(loops):
        return partitioned(loops.take(order), cells, faces, projection)
    return loops.take(order[np.argsort(cells)])


def _mutual(edges: Array) -> Array:
    """(2, N): the pairs that are each in front of the other."""
    pairs, counts = np.unique(pair_keys(edges.min(axis=0), edges.max(axis=0)), return_counts=True)
    return np.stack([pairs[counts > 1] >> 32, pairs[counts > 1] & 0xFFFFFFFF])


def _heights(loops: Loops, to_cut: Array, cutters: Array, faces: Faces) -> tuple[Loops, Array]:
    """The polygons to cut, and how far their corners are over the planes of the cutters: 0 if within rounding."""
    own, cutter = loops.take(to_cut), loops.origins[cutters]
    heights = own.heights(faces.planes[cutter])
    tolerances = (faces.tolerances[own.origins] + faces.tolerances[cutter]).repeat(own.counts)
    return own, np.where(np.abs(heights) > tolerances, heights, 0)


def _straddles(loops: Loops, to_cut: Array, cutters: Array, faces: Faces) -> Array:
    own, heights = _heights(loops, to_cut, cutters, faces)
    result: Array = own.total(heights > 0, np.logical_or) & own.total(heights < 0, np.logical_or)
    return result


def _cut(loops: Loops, to_cut: Array, cutters: Array, faces: Faces, projection: Projection) -> Loops:
    """The pieces on both sides, whose origins are the loops that they come from."""
    own, heights = _heights(loops, to_cut, cutters, faces)
    own = Loops(own.corners, own.counts, to_cut)
    return with_area(join([own.above(heights), own.above(-heights)]), projection)


def _crossings(pairs: Array, loops: Loops, faces: Faces, costly_to_cut: Array) -> tuple[Array, Array]:
    """The polygons that pass through a larger one, and for each, one of those that it passes through."""
    a, b = pairs
    first, second = loops.origins[a], loops.origins[b]
    swap = np.where(
        costly_to_cut[first] == costly_to_cut[second],
        faces.areas[first] > faces.areas[second],
        costly_to_cut[first],
    )
    to_cut, cutters = np.where(swap, b, a), np.where(swap, a, b)
    real = _straddles(loops, to_cut, cutters, faces)
    to_cut, cutters = to_cut[real], cutters[real]
    # Taking the middle one of many cutters halves the work that is left, where they stand in a row.
    order = np.lexsort((cutters, to_cut))
    to_cut, starts, counts = np.unique(to_cut[order], return_index=True, return_counts=True)
    return to_cut, cutters[order][starts + counts // 2]


def _cycle_cuts(
    cycles: list[Array], loops: Loops, faces: Faces, costly_to_cut: Array
) -> tuple[Array, Array, list[int]]:
    """Cuts that open each cycle; and an edge of each cycle that only rounding has closed, to be forgotten.

    A cycle leaves a member in front of its plane and comes back behind it, so some others reach through
    that plane. Cutting those frees the member. The one that needs the fewest cuts is chosen.
    """
    cutters = np.concatenate([cycle.repeat(len(cycle)) for cycle in cycles])
    to_cut = np.concatenate([np.tile(cycle, len(cycle)) for cycle in cycles])
    costs = _straddles(loops, to_cut, cutters, faces) * np.where(costly_to_cut[loops.origins[to_cut]], 3, 1)
    chosen, loose, start = np.zeros(len(costs), bool), [], 0
    for cycle in cycles:
        size = len(cycle)
        totals = costs[start : start + size * size].reshape(size, size).sum(axis=1)
        if totals.any():
            row = start + size * int(np.where(totals > 0, totals, np.inf).argmin())
            chosen[row : row + size] = costs[row : row + size] > 0
        else:
            loose.append(int(cycle[1]) << 32 | int(cycle[0]))
        start += size * size
    return to_cut[chosen], cutters[chosen], loose
