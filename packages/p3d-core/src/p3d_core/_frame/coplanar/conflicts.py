"""Which bodies have faces that overlap in one plane.

Three tests each pass on only what the next must look at: boxes that overlap, facets that share a plane, and
triangles that no line separates.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from p3d_core._frame.coplanar.bodies import Bodies, boxes_of
from p3d_core._frame.coplanar.facets import ROUNDING, Facets, joined
from p3d_core._frame.coplanar.sweep import overlapping
from p3d_core._geometry.arrays import Array, Doubles, Flags, cross_rows, unit_rows


class Conflicts(NamedTuple):
    """The ranks of pairs of bodies, and by how many layers at least the later must be above the earlier."""

    earlier: Array
    later: Array
    gaps: Array


def neighbours(scene: Sequence[Bodies]) -> tuple[Array, Array]:
    """Pairs of bodies whose boxes overlap. Boxes that only touch do so if a face can show there."""
    low, high, inward, errors = boxes_of(scene)
    good = errors < 1e100  # Finite, and small enough that differences are too.
    shrink = 1e-3 * errors
    low += shrink
    high -= shrink
    if inward.any():
        margins = inward * (4 * errors.max(where=good, initial=0))
        low -= margins[:3]
        high += margins[3:]
    if good.all():
        a, b = overlapping(low, high)
    else:
        a, b = np.flatnonzero(good).take(overlapping(low[:, good], high[:, good]))
    if not len(a):
        return a, b
    ranks = np.concatenate([each.rank_array for each in scene])
    apart = ranks[a] != ranks[b]
    return a[apart], b[apart]


def conflicts_among(scene: Sequence[Bodies], numbers: Array, search: str) -> Conflicts | None:
    """Only the bodies with these numbers are searched. They are counted through the whole scene.

    The last answer is remembered under the name `search`.
    """
    if not len(numbers):
        return None
    ends = np.cumsum([0, *[len(each.ranks) for each in scene]])
    chosen = np.flatnonzero(np.bincount(numbers))
    cuts = chosen.searchsorted(ends).tolist()
    crowded = [
        (each, chosen[cuts[k] : cuts[k + 1]] - ends[k])
        for k, each in enumerate(scene)
        if cuts[k] < cuts[k + 1] and len(each.model.starts)
    ]
    if not crowded:
        return None
    question = [(each.key(copies), each.rank_array[copies].tobytes()) for each, copies in crowded]
    return crowded[0][0].model.remembered(search, question, lambda: _in_shared_planes(crowded))


def conflicts_of_pairs(
    scene: Sequence[Bodies], a: Array, b: Array, searches: Mapping[str, Flags]
) -> list[Conflicts]:
    """A named search for each choice of the pairs of bodies `a` and `b`, which is remembered on its own."""
    results = [conflicts_among(scene, np.append(a[own], b[own]), name) for name, own in searches.items()]
    return list(filter(None, results))


def _in_shared_planes(crowded: list[tuple[Bodies, Array]]) -> Conflicts | None:
    frames, errors, owners = [], [], []
    for bodies, copies in crowded:
        matrices, model = bodies.matrices[copies], bodies.model
        frames.append((matrices.transpose(1, 0, 2) @ model.frames[:, None]).reshape(3, 3, -1))
        errors.append(bodies.errors(matrices[:, None], model.facets.errors).ravel())
        owners.append(bodies.rank_array[copies].repeat(len(model.starts)))
    ranks = np.concatenate(owners)
    planes = _planes(np.concatenate(frames, axis=2), np.concatenate(errors), ranks)
    tables, start = [], 0
    for (bodies, copies), own in zip(crowded, owners, strict=True):
        rows = (planes[start : (start := start + len(own))] >= 0).nonzero()[0]
        if len(rows):
            copy, facet = np.divmod(rows, len(bodies.model.starts))
            tables.append(bodies.placed(copies[copy], facet))
    return _overlaps(joined(tables), planes[planes >= 0], ranks[planes >= 0]) if tables else None


def _planes(frames: Doubles, errors: Doubles, ranks: Array) -> Array:
    """A number that facets in one plane share, as may a few others; or −1 where no other body has that plane.

    It comes from the plane's distance to one point, which is known to lie in an interval.
    """
    corner, u, v = frames
    normals = cross_rows(u.T, v.T).T
    areas = np.sqrt(_dot(normals, normals))
    # Any point would do. One that is near keeps the intervals short, and one off the axes tells more planes apart.
    first = np.argmax(areas < np.inf)
    arms = corner - (corner[:, first, None] + np.abs(u[:, first]).max() * np.sqrt([[0.2], [0.3], [0.7]]))
    distances = np.abs(_dot(normals, arms)) / areas
    doubts = errors * (1 + 2 * np.sqrt(_dot(arms, arms) * (_dot(u, u) + _dot(v, v))) / areas)
    order = np.flatnonzero(distances + doubts < np.inf)
    order = order[(distances - doubts)[order].argsort()]
    planes = np.full(len(ranks), -1)
    if len(order):
        distances, doubts, owners = distances[order], doubts[order], ranks[order]
        opens = (distances - doubts)[1:] > np.maximum.accumulate(distances + doubts)[:-1]
        numbers = np.append(0, opens.cumsum())
        shared = np.zeros(len(order), bool)
        shared[numbers[1:][~opens & (owners[1:] != owners[:-1])]] = True
        planes[order] = np.where(shared, shared.cumsum() - 1, -1)[numbers]
    return planes


def _overlaps(facets: Facets, planes: Array, ranks: Array) -> Conflicts | None:
    facet = np.arange(len(ranks)).repeat(facets.counts)
    p, q, r = facets.corners.transpose(1, 2, 0)
    normals = cross_rows((q - p).T, (r - p).T)
    areas, errors = np.einsum("ti,ti->t", normals, normals), facets.errors[facet]
    low, high = np.minimum(np.minimum(p, q), r), np.maximum(np.maximum(p, q), r)
    # The boxes grow only across the plane, so that faces which lie side by side stay apart.
    margins = np.where(high - low <= 2 * errors, 2 * errors, -1e-3 * errors)
    a, b = overlapping(low - margins, high + margins, planes[facet])
    f, g = facet[a], facet[b]
    seen = facets.two_sided[f] | facets.two_sided[g] | (np.einsum("ti,ti->t", normals[a], normals[b]) > 0)
    kept = seen & (ranks[f] != ranks[g]) & (facets.looks[f] != facets.looks[g])
    a, b = a[kept], b[kept]
    a, b = np.where(areas[a] >= areas[b], (a, b), (b, a))
    tolerances = 2 * (errors[a] + errors[b])
    # A level floor is rounded along its plane alone, so a far smaller face just above it is not in that plane.
    wide = np.flatnonzero((areas[a] > 1e4 * areas[b]) & (ranks[facet[a]] > ranks[facet[b]]))
    if len(wide):
        floors = a[wide]
        level = (high - low)[:, floors] <= 1e-3 * errors[floors]
        across = np.abs(low[:, floors]).min(axis=0, where=level, initial=np.inf)
        tolerances[wide] = np.minimum(tolerances[wide], 4 * ROUNDING * across + tolerances[wide] / 50)
    kept = _coincide(facets.corners[a], facets.corners[b], errors[a], errors[b], tolerances)
    f, g = facet[a[kept]], facet[b[kept]]
    f, g = np.where(ranks[f] < ranks[g], (f, g), (g, f))
    return Conflicts(ranks[f], ranks[g], facets.layers[f] + 1 - facets.layers[g]) if len(f) else None


def _coincide(
    large: Doubles, small: Doubles, large_errors: Doubles, small_errors: Doubles, tolerances: Doubles
) -> Flags:
    """Whether (N, 3, 3) triangles lie in the planes of larger ones, and share more than an edge with them."""
    large, small = large - large[:, :1], small - large[:, :1]
    normals = unit_rows(cross_rows(large[:, 1], large[:, 2]))
    heights = np.abs(np.einsum("nki,ni->kn", small, normals)).max(axis=0)
    result: Flags = heights <= tolerances
    rows = np.flatnonzero(result)
    large, small, normals = large[rows], small[rows], normals[rows, None]
    slack = np.minimum(large_errors + small_errors, 1000 * small_errors)[rows]
    for own, other in ((large, small), (small, large)):
        # The separating axis test: no edge has the whole other triangle outside it.
        inwards = unit_rows(cross_rows(normals, own[:, [1, 2, 0]] - own))
        inwards *= np.sign(np.einsum("ni,ni->n", inwards[:, 0], own[:, 2] - own[:, 0]))[:, None, None]
        x, y, z = np.einsum("nei,nki->ken", inwards, other) - np.einsum("nei,nei->en", inwards, own)
        result[rows] &= (np.maximum(np.maximum(x, y), z) > slack).all(axis=0)
    return result


def _dot(a: Doubles, b: Doubles) -> Doubles:
    result: Doubles = np.einsum("in,in->n", a, b)
    return result
