"""From a scene to its layers, and parts split by layer.

A layer too many is a hundredth of a pixel, while a search of the faces may take longer than drawing them. So where
that gives only a few layers, things whose boxes overlap are taken to have a face in common.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from p3d_core._frame.batch import instances_of
from p3d_core._frame.batching import Part
from p3d_core._frame.coplanar.bodies import Bodies, common_look
from p3d_core._frame.coplanar.conflicts import Conflicts, conflicts_among, conflicts_of_pairs, neighbours
from p3d_core._frame.coplanar.facets import ROUNDING
from p3d_core._frame.coplanar.history import History
from p3d_core._frame.coplanar.models import HEAVY, MeshModel
from p3d_core._geometry.arrays import Array, sealed
from p3d_core._geometry.mesh import Mesh

MAX_LAYER = 100
"""A rasterizer draws this layer about a pixel too near, and each costs a draw call."""
# More sets of bodies than this are quicker in numpy.
_MOST_STACKED = 32
# Models with fewer triangles than a cylinder's are cheap to search.
_LIGHT = 128


def layers_of(scene: Sequence[Bodies], spare: int, history: History | None = None) -> Sequence[int | Array]:
    """For each set of bodies, the layer of all or of each. Up to `spare` layers may be spent to avoid a search."""
    if len(scene) <= _MOST_STACKED:
        return _layers_of(scene, spare, None)
    # A world of many cached groups mostly has the same bodies as in the last frame.
    question = spare, [each.token for each in scene]
    return scene[0].model.remembered("scene", question, lambda: _layers_of(scene, spare, history))


def _layers_of(scene: Sequence[Bodies], spare: int, history: History | None) -> Sequence[int | Array]:
    most = max([each.model.top for each in scene], default=0) + spare
    stacked = _stacked(scene, [0] * len(scene), most) if len(scene) <= _MOST_STACKED else None
    if stacked is not None:
        inner = [_among_themselves(each) for each in scene]
        if all(own is None for own in inner):
            return stacked
        stacked = _stacked(scene, [0 if own is None else int(own.max()) for own in inner], most)
        if stacked is not None:
            return [base if own is None else base + own for base, own in zip(stacked, inner, strict=True)]
    layers = None if not math.isnan(common_look(scene)) else _searched(scene, most, history)
    if layers is None:
        return [0] * len(scene)
    return [layers.item(each.ranks[0]) if len(each.ranks) == 1 else layers[each.rank_array] for each in scene]


def _stacked(scene: Sequence[Bodies], rises: list[int], most: int) -> list[int] | None:
    """Each set as a whole, above the earlier ones that it meets. None if that is too high, or no order is clear.

    `rises` are the layers that each set needs within itself.
    """
    layers = [0] * len(scene)
    if len(scene) == 1:
        return layers
    # The box of a set is widened by the rounding of those that it may meet.
    reach = [_rounding(each) for each in scene]
    margin = 4 * max(reach, default=0)
    below: list[tuple[int, int, int, list[float]]] = []
    for first, k in sorted([(each.ranks[0], k) for k, each in enumerate(scene)]):
        bodies = scene[k]
        if not math.isfinite(sum(bodies.box)):
            return None
        x0, y0, z0, x1, y1, z1 = own = _padded(bodies, margin, reach[k])
        for j, last, above, (u0, v0, w0, u1, v1, w1) in below:
            if x0 < u1 and u0 < x1 and z0 < w1 and w0 < z1 and y0 < v1 and v0 < y1:
                if last > first or (reach[k] > 10 * reach[j] and _gap(bodies, scene[j]) > reach[j]):
                    return None
                layers[k] = max(layers[k], above)
        top = layers[k] + bodies.model.top + rises[k]
        if top > most:
            return None
        below.append((k, bodies.ranks[-1], top + 1, own))
    return layers


def _gap(a: Bodies, b: Bodies) -> float:
    """How far apart their boxes are, on the axis where that is most."""
    return max(abs(a.box[k] - b.box[k]) - a.box[k + 3] - b.box[k + 3] for k in range(3))


def _rounding(bodies: Bodies) -> float:
    """About how far their faces may miss their planes. That grows as a model lies further from its own origin."""
    (x, y, z, u, v, w), (a, b, c, d, e, f) = bodies.model.box, bodies.box
    off_centre = (abs(x) + abs(y) + abs(z)) / (u + v + w or 1)
    return ROUNDING * (d + e + f) * (1 + off_centre) + 1e-15 * (abs(a) + abs(b) + abs(c)) + bodies.error


def _padded(bodies: Bodies, margin: float, error: float) -> list[float]:
    """The low and high corners of their box. For a lone simple shape, sides that are safe to touch move inwards."""
    x, y, z, u, v, w = bodies.box
    model, inward = bodies.model, [True] * 6
    if len(bodies.ranks) == 1 and type(model) is MeshModel and model.triangles <= _LIGHT and not bodies.error:
        own = model.inward(bodies.two_sided)
        if not any(own):
            inward = [min(u, v, w) <= error] * 6
        else:
            (a, b, c, _), (d, e, f, _), (g, h, i, _) = bodies.matrices[0].tolist()
            inward = inward if b or c or d or f or g or h or min(a, e, i) <= 0 else own
    a, b, c, d, e, f = [margin if each else -1e-3 * error for each in inward]
    return [x - u - a, y - v - b, z - w - c, x + u + d, y + v + e, z + w + f]


def _among_themselves(bodies: Bodies) -> Array | None:
    """The layer of each, or None if they can all share one."""
    if bodies.ranks[0] == bodies.ranks[-1] or not math.isnan(bodies.look) or bodies.are_plainly_apart():
        return None

    def search() -> Array | None:
        conflicts = conflicts_among([bodies], np.concatenate(neighbours([bodies])), "alone")
        return (
            None if conflicts is None else _longest_paths(conflicts, bodies.ranks[-1] + 1)[bodies.rank_array]
        )

    question = bodies.stamp, bodies.rank_array.tobytes() if bodies.error else None
    return bodies.model.remembered("boxes", question, search)


def _searched(scene: Sequence[Bodies], most: int, history: History | None) -> Array | None:
    """The layer of each rank, or None if that is 0 for all."""
    a, b = neighbours(scene)
    if not len(a):
        return None
    ranks = np.concatenate([each.rank_array for each in scene])
    sets = np.arange(len(scene)).repeat([len(each.ranks) for each in scene])
    traits = np.frombuffer(b"".join([each.model.traits for each in scene]), np.int64).reshape(-1, 4)
    tops, triangles, is_group, sizes = traits.T.take(sets, axis=1)
    a, b = np.where(ranks[a] < ranks[b], (a, b), (b, a))
    apart, costly = sets[a] != sets[b], triangles * is_group > _LIGHT
    weights = apart * ((triangles[a] > HEAVY).astype(int) + (triangles[b] > HEAVY))
    # Such are a player and the chunk that it walks on. Unlike the chunks among themselves, they form no long chains.
    unlike = apart & ((costly[a] != costly[b]) | (costly[a] & (np.abs(sizes[a] - sizes[b]) > 1)))
    # As many pairs are taken on trust as the spare layers allow.
    for guessed in ((weights > 0) | unlike, (weights == 1) | unlike, weights > 0, weights == 1, weights < 0):
        guess = Conflicts(ranks[a[guessed]], ranks[b[guessed]], tops[a[guessed]] + 1)
        if not guessed.any() or (_longest_paths(guess, ranks.max() + 1)[ranks] + tops).max() <= most:
            break
    a, b = a[~guessed], b[~guessed]
    if history is not None:
        found = history.conflicts(scene, sets, ranks, a, b)
    else:
        # Costly models mostly stand still, so a search of them alone is likely to be remembered.
        either = (triangles[a] > _LIGHT) | (triangles[b] > _LIGHT)
        found = conflicts_of_pairs(scene, a, b, {"light": ~either, "costly": either})
    return _longest_paths(Conflicts(*map(np.concatenate, zip(guess, *found, strict=True))), ranks.max() + 1)


def _longest_paths(conflicts: Conflicts, count: int) -> Array:
    """The lowest layer that each rank can have, by Bellman-Ford. Edges point to later ranks, so none form a cycle."""
    (earlier, later, gaps), layers = conflicts, np.zeros(count, np.intp)
    while True:
        wanted = np.minimum(layers[earlier] + gaps, MAX_LAYER)
        low = wanted > layers[later]
        if not low.any():
            return layers
        np.maximum.at(layers, later[low], wanted[low])


def by_layer(layers: int | Array) -> list[tuple[int, Array | slice]]:
    """Each layer that is used, with its rows."""
    if isinstance(layers, int):
        return [(layers, slice(None))]
    used = np.flatnonzero(np.bincount(layers)).tolist()
    return [(layer, slice(None) if len(used) == 1 else np.flatnonzero(layers == layer)) for layer in used]


def split(part: Part, layers: int | Array) -> Iterator[Part]:
    """`layers` has one for each instance; or for each triangle, if the part is merged polygons."""
    for layer, rows in by_layer(layers):
        if isinstance(rows, slice):
            yield part._replace(layer=layer) if layer else part
        elif len(part.instances.colors) > 1:
            instances = instances_of(part.instances.matrices[rows], part.instances.colors[rows])
            yield part._replace(instances=instances, layer=layer)
        else:
            yield part._replace(mesh=_submesh(part.mesh, rows), layer=layer)


def _submesh(mesh: Mesh, rows: Array) -> Mesh:
    used, faces = np.unique(mesh.faces[rows], return_inverse=True)
    return Mesh(
        sealed(mesh.positions[used], np.float32),
        sealed(faces.reshape(-1, 3), np.uint32),
        polygons=None if mesh.polygons is None else sealed(mesh.polygons[rows], np.uint32),
        _skipped=mesh._skipped,
        _lathed=None,
        **{name: sealed(values[used], np.float32) for name, values in mesh.attributes.items()},
    )
