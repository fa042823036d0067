"""Which triangles to turn over, so that neighbours agree and solids face outwards."""

from typing import NamedTuple

import numpy as np

from p3d_core._geometry.arrays import Array, cross_rows, pair_keys
from p3d_core._geometry.components import components

OPEN_SHARE = 0.15
"""A surface whose holes have more than this share of its area has no inside. A box with no lid has 0.2."""
# The share by which a vote of a part's area must be won: 90% against 10%.
_CLEAR_VOTE = 0.8
# Cavities are looked for in so many of the largest solids, by so many points each, in so many tests of a triangle.
_CONTAINERS, _PROBES, _MOST_TESTS = 64, 8, 20_000_000


class _Parts(NamedTuple):
    """A row for each part."""

    areas: Array
    volumes: Array
    closed: Array


def totals(labels: Array, rows: Array, count: int) -> Array:
    """The sum of the rows with each label."""
    return np.stack([np.bincount(labels, column, count) for column in rows.T], axis=1)


def backward_faces(positions: Array, faces: Array, votes: Array) -> tuple[Array, Array]:
    """Which of these welded triangles face the wrong way, and the part of each. None may be doubled or collapsed.

    `votes` is 1 where a triangle's given normals are on its front, −1 where they are on its back, and 0 with none.
    A part that its winding and its normals both show from inside stays so, and so does a cavity.
    """
    pairs, agree, touching, lone = _neighbours(faces)
    parts, turned, orientable = _orient(len(faces), pairs, agree)
    corners = positions[np.where(turned[:, None], faces[:, ::-1], faces)].astype(np.float64)
    areas = np.linalg.norm(cross_rows(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    rims = np.ones(faces.size, bool)
    rims[pairs] = False
    own = _measure(corners, faces, turned, areas, parts, rims)
    signs = np.where(turned, -areas, areas)
    wound, lit = (np.bincount(parts, each) / own.areas for each in (signs, signs * votes))
    inward = own.volumes < 0
    room = (np.where(inward, lit, -lit) > _CLEAR_VOTE) & ((wound > 0) == inward)
    # An open part follows its normals, or else most of its faces, or else its bulge.
    flip = np.select(
        [own.closed, np.abs(lit) > _CLEAR_VOTE, (np.abs(wound) > 0.5) | (own.volumes == 0)],
        [inward != room, lit < 0, wound < 0],
        inward,
    )
    # Where three or more faces share an edge, open parts may close a body between them.
    if touching.size and (loose := ~own.closed & (np.abs(lit) <= _CLEAR_VOTE)).any():
        bodies, now = components(len(flip), parts[touching // 3]), flip[parts]
        facing = np.where(now[:, None, None], corners[:, ::-1], corners)
        whole = _measure(facing, faces, turned != now, areas, bodies[parts], lone)
        flip ^= loose & (whole.closed & (whole.volumes < 0))[bodies]
    # A solid within a solid is a cavity, unless it plainly faces out and the one around it did so too.
    outward = np.where(inward, -wound, wound)
    solid = own.closed & orientable & ~room
    flip ^= _cavities(
        corners, parts, np.abs(own.volumes) * solid, outward < _CLEAR_VOTE, outward < -_CLEAR_VOTE
    )
    return (turned != flip[parts]) & orientable[parts], parts


def _neighbours(faces: Array) -> tuple[Array, Array, Array, Array]:
    """Half-edges by flat index: the (2, N) pairs that have an edge to themselves, and whether they are wound alike;
    the (2, M) links between all the others that share one; and for each, whether it has its edge alone."""
    starts, ends = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    keys = pair_keys(np.minimum(starts, ends), np.maximum(starts, ends))
    order = keys.argsort()
    shared = np.concatenate([[False], np.diff(keys[order]) == 0, [False]])
    only = shared[1:-1] & ~shared[:-2] & ~shared[2:]
    pairs, others = (np.stack([order[:-1][each], order[1:][each]]) for each in (only, shared[1:-1] & ~only))
    lone = np.empty(len(keys), bool)
    lone[order] = ~shared[:-1] & ~shared[1:]
    return pairs, starts[pairs[0]] != starts[pairs[1]], others, lone


def _orient(count: int, pairs: Array, agree: Array) -> tuple[Array, Array, Array]:
    """The part of each triangle; which to turn so that a part agrees; and the parts for which that is possible."""
    # Patches that already agree are few. Each has two sides, which a Möbius strip connects.
    patches = components(count, pairs[:, agree] // 3)
    a, b = 2 * patches[pairs[:, ~agree] // 3]
    sides = components(2 * patches.max() + 2, [np.concatenate([a, a + 1]), np.concatenate([b + 1, b])])
    front, back = sides[0::2], sides[1::2]
    _, firsts, parts = np.unique(np.minimum(front, back), return_index=True, return_inverse=True)
    return parts[patches], (front > back)[patches], (front != back)[firsts]


def _measure(corners: Array, faces: Array, turned: Array, areas: Array, parts: Array, rims: Array) -> _Parts:
    """`corners` (F, 3, 3) are already `turned`, but `faces` and the half-edges marked in `rims` are not."""
    area = np.bincount(parts, areas).clip(1e-300)
    count = len(area)
    centres = totals(parts, corners.mean(axis=1) * areas[:, None], count) / area[:, None]
    centred = corners - centres[parts, None]
    volumes = np.bincount(
        parts, np.einsum("ni,ni->n", centred[:, 0], cross_rows(centred[:, 1], centred[:, 2]))
    )
    volumes[np.abs(volumes) < 1e-6 * area**1.5] = 0
    # A hole is a loop of a part's rim, and its size is the length of its vector area.
    face, k = np.divmod(np.flatnonzero(rims), 3)
    names, ends = np.unique(pair_keys(parts[face], faces[face, [k, (k + 1) % 3]]), return_inverse=True)
    holes = components(len(names), ends.reshape(2, -1))
    k = np.where(turned[face], 1 - k, k)
    spans = cross_rows(centred[face, k % 3], centred[face, (k + 1) % 3])
    sizes = np.linalg.norm(totals(holes[ends.reshape(2, -1)[0]], spans, len(names)), axis=1)
    opening = np.bincount(names >> 32, sizes[holes] / np.bincount(holes)[holes], count)
    return _Parts(area, volumes, (opening < OPEN_SHARE * area) & (volumes != 0))


def _cavities(corners: Array, parts: Array, volumes: Array, doubtful: Array, inverted: Array) -> Array:
    """Which parts lie inside an odd number of others: of those that are `doubtful`, or inside an `inverted` one."""
    depth = np.zeros(len(volumes), int)
    if np.count_nonzero(volumes) > 1 and doubtful.any():
        corners, sizes = corners[parts.argsort(kind="stable")], np.bincount(parts)
        starts, budget = sizes.cumsum() - sizes, _MOST_TESTS
        low, high = (by.reduceat(corners.reshape(-1, 3), 3 * starts) for by in (np.minimum, np.maximum))
        boxed = {
            outer: (low > low[outer]).all(axis=1) & (high < high[outer]).all(axis=1) & (volumes > 0)
            for outer in np.argsort(-volumes)[: min(_CONTAINERS, np.count_nonzero(volumes))]
        }
        eligible = np.any([doubtful, *(within for outer, within in boxed.items() if inverted[outer])], axis=0)
        for outer, within in boxed.items():
            for inner in np.flatnonzero(within & eligible):
                if (budget := budget - _PROBES * (sizes[outer] + 500)) < 0:
                    break
                points = corners[starts[inner] : starts[inner] + sizes[inner]].reshape(-1, 3)
                probes = points[[*points.argmin(axis=0), *points.argmax(axis=0), 0, -1]]
                if all(_encloses(corners[starts[outer] : starts[outer] + sizes[outer]], p) for p in probes):
                    depth[inner] += 1
    result: Array = depth % 2 == 1
    return result


def _encloses(corners: Array, point: Array) -> bool:
    """By the generalized winding number, which a few holes hardly change."""
    a, b, c = rays = (corners - point).swapaxes(0, 1)
    p, q, r = np.sqrt(np.einsum("cni,cni->cn", rays, rays))
    ab, bc, ca, volume = (
        np.einsum("ni,ni->n", *each) for each in ((a, b), (b, c), (c, a), (a, cross_rows(b, c)))
    )
    # Van Oosterom and Strackee's formula gives half of each solid angle.
    return bool(abs(np.arctan2(volume, p * q * r + ab * r + bc * p + ca * q).sum()) > np.pi)
