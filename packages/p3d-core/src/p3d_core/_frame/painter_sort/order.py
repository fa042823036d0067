"""The painter's order, made exact: polygons are cut only where they cross, or cover each other in a ring."""

import numpy as np

from p3d_core._frame.painter_sort.faces import Faces, with_area
from p3d_core._frame.painter_sort.graph import knots, short_cycles
from p3d_core._frame.painter_sort.loops import Loops, join
from p3d_core._frame.painter_sort.occlusion import covering
from p3d_core._frame.painter_sort.projection import Lens
from p3d_core._geometry.arrays import Array


def far_to_near(loops: Loops) -> Array:
    """The order of their centres."""
    return np.argsort(loops.mean(loops.corners[:, 2]), kind="stable")


def in_order(loops: Loops, faces: Faces, lens: Lens) -> Loops:
    """Painted one after another, these show what a depth buffer would."""
    # A cut through a translucent or textured face may show as a faint line, so others are cut first.
    delicate = np.array([b.blend != "opaque" or b.texture is not None for b in faces.batches], bool)[
        faces.batch
    ]
    edges = covering(loops, np.ones(len(loops), bool), faces, lens)
    # Pieces can be on a cycle only with pieces of faces that were, so each round looks at fewer edges.
    knot = np.zeros(len(loops), int)
    while True:
        suspect = (knot[edges[0]] == knot[edges[1]]) & (knot[edges[0]] >= 0)
        victims, knives = _crossings(edges[:, suspect], loops, faces, delicate)
        if not len(victims):
            nodes, own = np.unique(edges[:, suspect], return_inverse=True)
            own, knot = own.reshape(2, -1), np.full(len(loops), -1)
            knot[nodes] = knots(own, len(nodes))
            cycles = short_cycles(own[:, knot[nodes[own[0]]] == knot[nodes[own[1]]]], len(nodes))
            if not cycles:
                break
            victims, knives, loose = _rings([nodes[cycle] for cycle in cycles], loops, faces, delicate)
            edges = edges[:, ~np.isin(edges[0] << 32 | edges[1], loose)]
        spared = np.ones(len(loops), bool)
        spared[victims] = False
        pieces = _cut(loops, victims, knives, faces, lens)
        knot = np.concatenate([knot[spared], knot[pieces.origins]])
        loops = join(
            [loops.take(spared), Loops(pieces.corners, pieces.counts, loops.origins[pieces.origins])]
        )
        places, new = np.cumsum(spared) - 1, np.arange(len(loops)) >= spared.sum()
        # A piece overlaps only what its whole did.
        lost, near = ~(spared[edges[0]] & spared[edges[1]]), new.copy()
        near[places[edges[:, lost][spared[edges[:, lost]]]]] = True
        near = np.flatnonzero(near)
        edges = np.hstack([places[edges[:, ~lost]], near[covering(loops.take(near), new[near], faces, lens)]])
    order = far_to_near(loops)
    return loops.take(order[np.argsort(knots(np.argsort(order)[edges], len(loops)))])


def _heights(loops: Loops, victims: Array, knives: Array, faces: Faces) -> tuple[Loops, Array]:
    """The victims, and how far their corners are over the planes of the knives: 0 if within rounding."""
    own, knife = loops.take(victims), loops.origins[knives]
    heights = own.heights(faces.planes[knife])
    tolerances = (faces.tolerances[own.origins] + faces.tolerances[knife]).repeat(own.counts)
    return own, np.where(np.abs(heights) > tolerances, heights, 0)


def _straddles(loops: Loops, victims: Array, knives: Array, faces: Faces) -> Array:
    own, heights = _heights(loops, victims, knives, faces)
    result: Array = own.total(heights > 0, np.logical_or) & own.total(heights < 0, np.logical_or)
    return result


def _cut(loops: Loops, victims: Array, knives: Array, faces: Faces, lens: Lens) -> Loops:
    """The pieces on both sides, whose origins are the loops that they come from."""
    own, heights = _heights(loops, victims, knives, faces)
    own = Loops(own.corners, own.counts, victims)
    return with_area(join([own.above(heights), own.above(-heights)]), lens)


def _crossings(edges: Array, loops: Loops, faces: Faces, delicate: Array) -> tuple[Array, Array]:
    """Loops that pass through a larger one, and for each one such."""
    pairs, counts = np.unique(edges.min(axis=0) << 32 | edges.max(axis=0), return_counts=True)
    a, b = pairs[counts > 1] >> 32, pairs[counts > 1] & 0xFFFFFFFF
    first, second = loops.origins[a], loops.origins[b]
    swap = np.where(
        delicate[first] == delicate[second], faces.areas[first] > faces.areas[second], delicate[first]
    )
    victims, knives = np.where(swap, b, a), np.where(swap, a, b)
    real = _straddles(loops, victims, knives, faces)
    victims, knives = victims[real], knives[real]
    # Taking the middle one of many knives halves the work that is left, where they stand in a row.
    order = np.lexsort((knives, victims))
    victims, starts, counts = np.unique(victims[order], return_index=True, return_counts=True)
    return victims, knives[order][starts + counts // 2]


def _rings(
    cycles: list[Array], loops: Loops, faces: Faces, delicate: Array
) -> tuple[Array, Array, list[int]]:
    """Cuts that open each cycle; and an edge of each cycle that only rounding has closed, to be forgotten.

    A cycle leaves a member in front of its plane and comes back behind it, so some others reach through
    that plane. Cutting those frees the member. The one that needs the fewest cuts is chosen.
    """
    knives = np.concatenate([cycle.repeat(len(cycle)) for cycle in cycles])
    victims = np.concatenate([np.tile(cycle, len(cycle)) for cycle in cycles])
    costs = _straddles(loops, victims, knives, faces) * np.where(delicate[loops.origins[victims]], 3, 1)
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
    return victims[chosen], knives[chosen], loose
