"""Flattening the scene graph to a list of parts, each of which becomes a batch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from p3d_core._animation.rig import Rigged
from p3d_core._frame.batch import instances_of
from p3d_core._frame.batching import Inherited, Leaves, Overridden, Part, instance_surfaces, merge_polygons
from p3d_core._frame.coplanar.bodies import Bodies, instance_bodies, polygon_bodies
from p3d_core._frame.coplanar.copies import layers_of_copies, raised
from p3d_core._frame.coplanar.groups import GroupModel
from p3d_core._frame.coplanar.history import History
from p3d_core._frame.coplanar.layers import by_layer, layers_of, split
from p3d_core._frame.coplanar.models import Model
from p3d_core._frame.poses import Poses
from p3d_core._geometry import affine
from p3d_core._geometry.affine import IDENTITY, Affine, compose
from p3d_core._geometry.aligned import Aligned, after
from p3d_core._geometry.arrays import Array, Doubles
from p3d_core._geometry.lazy_transform import matrix_of
from p3d_core._scene.appearance import WHITE, fractions, tinted, unpack_color
from p3d_core._scene.nodes import Cached, Copies, Group, LoosePolygon, Setting, Shape, Surface
from p3d_core._surface.material import UNFINISHED, Finish, over

# Cached groups inside this many others are walked like plain ones, which bounds the recursion.
_MOST_NESTED_CACHES = 8
# A part with no more instances than this is copied out when its group stands in several places.
_MOST_COPIED = 128
# The depth layers that may be spent to avoid a search of the faces. A cached group is searched only once.
_SPARE_IN_VIEW, _SPARE_IN_GROUP = 12, 3
_AS_GIVEN = Overridden()

Spot: TypeAlias = tuple[Affine, float | None, bytes]
"""The transform of a cached group, its alpha if it is faded, and its tint."""
Placement: TypeAlias = tuple[Cached, Finish, tuple[Spot, ...], int]
"""A cached group, and everywhere it stands with one finish and in one layer. Equal placements give equal parts."""


class Scope(NamedTuple):
    """For which kind of backend a list of shapes is flattened, and inside how many cached groups it lies."""

    fewest_layers: bool = False
    """Whether faces must be searched even where a few more depth layers would spare that."""
    nesting: int = 0

    @property
    def inner(self) -> "Scope":
        return Scope(self.fewest_layers, self.nesting + 1)

    @property
    def spare_layers(self) -> int:
        return 0 if self.fewest_layers else _SPARE_IN_GROUP if self.nesting else _SPARE_IN_VIEW


_VIEW = Scope()


class Flattened(NamedTuple):
    parts: list[Part]
    placements: list[Placement]


def flatten(
    shapes: Sequence[Shape],
    overridden: Overridden = _AS_GIVEN,
    scope: Scope = _VIEW,
    history: History | None = None,
) -> Flattened:
    """Cached groups are not entered: they come back as placements, so that the caller can remember them."""
    surfaces, polygons = Leaves(), Leaves()
    surface_list, polygon_list = surfaces.shapes, polygons.shapes
    spots: dict[tuple[Cached, Finish, bool], tuple[list[Spot], list[int]]] = defaultdict(lambda: ([], []))
    # For each polygon, cached group and deformed mesh, how many surfaces come before it. That gives the order of all.
    marks: list[int] = []
    groups: list[int] = []
    path, poses = [(Inherited(), iter(shapes))], Poses()
    while path:
        inherited, children = path[-1]
        for child in children:
            node = child._node
            if type(node) is Surface:
                surface_list.append(child)
            elif type(node) is LoosePolygon:
                polygon_list.append(child)
                marks.append(len(surface_list))
            elif type(node) is Rigged and node.rig.lone:
                surface_list.append(child)
            elif isinstance(node, Group):
                tint, alpha, finish, _ = child._appearance
                tint = tinted(tint, inherited.tint)
                m, finish = compose(inherited.m, matrix_of(child._m)), over(inherited.finish, finish)
                alpha = alpha if inherited.alpha is None else inherited.alpha
                if type(node) is Copies or (type(node) is Cached and scope.nesting < _MOST_NESTED_CACHES):
                    places, group_ranks = spots[node, finish, alpha is None]
                    places.append((m, alpha, tint))
                    group_ranks.append(len(marks) + len(surface_list))
                    groups.append(len(marks))
                    marks.append(len(surface_list))
                    continue
                passed = Inherited(m, alpha, finish, tint)
                if type(node) is not Rigged or node.moment is None:
                    path.append((passed, iter(node.children)))
                    break
                deformed, rigid = poses.add(node, passed, len(marks) + len(surface_list))
                groups += range(len(marks), len(marks) + deformed)
                marks += [len(surface_list)] * deformed
                if rigid:
                    path.append((passed, iter(rigid)))
                    break
            elif not isinstance(node, Setting):
                # Any other kind must be a `Surface`. One that is not fails there, and is never dropped.
                surface_list.append(child)
        else:
            path.pop()
        surfaces.end_run(inherited)
        polygons.end_run(inherited)
    ranked: list[tuple[Part, Bodies | None]] = []
    with np.errstate(all="ignore"):
        poses.place()
        for part, places_in_list in poses.parts(overridden):
            ranked.append((part, instance_bodies(part, places_in_list, overridden.two_sided)))
        if surfaces.shapes:
            ranks: Any = range(len(surface_list))
            if marks:
                own = np.arange(len(surface_list))
                ranks = own + np.array(marks).searchsorted(own, "right")
            for part, rows in instance_surfaces(surfaces, overridden):
                own = ranks[rows] if marks or isinstance(rows, slice) else rows
                ranked.append((part, instance_bodies(part, own, overridden.two_sided)))
        if polygons.shapes:
            ranks = np.arange(len(marks))
            if surface_list:
                ranks += np.fromiter(marks, np.intp, len(marks))
            if groups:
                ranks = np.delete(ranks, groups)
            for part, rows in merge_polygons(polygons, overridden):
                ranked.append((part, polygon_bodies(part, ranks[rows], overridden.two_sided)))
        placements = [(node, finish, tuple(places), 0) for (node, finish, _), (places, _) in spots.items()]
        if len(surfaces.shapes) + len(marks) < 2:
            return Flattened([part for part, _ in ranked], placements)
        standing = [
            (placement, _group_bodies(placement, group_ranks, overridden, scope))
            for placement, (_, group_ranks) in zip(placements, spots.values(), strict=True)
        ]
        return _layered(ranked, standing, scope.spare_layers, history)


def _layered(
    ranked: list[tuple[Part, Bodies | None]],
    standing: list[tuple[Placement, Bodies | None]],
    spare: int,
    history: History | None,
) -> Flattened:
    """Parts and placements, split so that the later of faces in one plane is in the higher layer."""
    found = iter(layers_of([bodies for _, bodies in (*ranked, *standing) if bodies], spare, history))
    parts = [each for part, bodies in ranked for each in split(part, next(found) if bodies else 0)]
    placements = [
        (node, finish, spots if isinstance(rows, slice) else tuple([spots[row] for row in rows]), layer)
        for (node, finish, spots, _), bodies in standing
        for layer, rows in by_layer(next(found) if bodies else 0)
    ]
    return Flattened(parts, placements)


def _group_bodies(
    placement: Placement, ranks: list[int], overridden: Overridden, scope: Scope
) -> Bodies | None:
    node, finish, spots, _ = placement
    # Most groups stand where they stood.
    question = finish, spots, overridden, scope.fewest_layers
    last: tuple[object, Bodies | None] | None = node.prepared.get(Bodies)
    if last is not None and last[0] == question:
        if last[1] and last[1].ranks != ranks:
            last = node.prepared[Bodies] = last[0], last[1].ranked(ranks)
        return last[1]
    within = _within(placement, overridden)
    if (key := (Model, within, scope.fewest_layers)) not in node.prepared:
        node.prepared[key] = GroupModel(_prepared(node, within, scope.inner), within.two_sided)
    model, bodies = node.prepared[key], None
    if model.triangles:
        colors = np.array([(*unpack_color(tint), 1 if alpha is None else alpha) for _, alpha, tint in spots])
        matrices = affine.stack([spot[0] for spot in spots])
        box = affine.box_of_copies(matrices, model.box)
        bodies = Bodies(model, matrices, ranks, box, colors, finish, within.two_sided)
    node.prepared[Bodies] = question, bodies
    return bodies


def _within(placement: Placement, overridden: Overridden) -> Overridden:
    _, finish, spots, _ = placement
    return Overridden(
        overridden.color,
        overridden.alpha or spots[0][1] is not None,
        overridden.two_sided or finish.material.two_sided,
    )


def place(placement: Placement, overridden: Overridden = _AS_GIVEN, scope: Scope = _VIEW) -> Iterator[Part]:
    """The parts of a cached group. Large ones keep their arrays, and get only a new transform."""
    node, finish, spots, layer = placement
    faded = spots[0][1] is not None
    alphas = np.array([spot[1] for spot in spots]) if faded and not overridden.alpha else None
    has_tint = not overridden.color and any(spot[2] != WHITE for spot in spots)
    tints = fractions(b"".join([spot[2] for spot in spots])).reshape(-1, 3) if has_tint else None
    for part in _prepared(node, _within(placement, overridden), scope.inner):
        part = raised(
            part if finish is UNFINISHED else part._replace(finish=over(finish, part.finish)), layer
        )
        if len(spots) > 1 and len(part.instances.colors) <= _MOST_COPIED:
            yield _copied(part, affine.stack([spot[0] for spot in spots]), tints, alphas)
            continue
        for m, alpha, tint in spots:
            instances, alpha = part.instances, 1 if alphas is None or alpha is None else alpha
            if alpha != 1 or (has_tint and tint != WHITE):
                factors = np.append(fractions(tint if has_tint else WHITE), alpha)
                instances = instances_of(instances.matrices, instances.colors * factors)
            yield part.placed(instances, compose(m, part.transform))


def _prepared(node: Cached, overridden: Overridden, scope: Scope) -> list[Part]:
    parts: list[Part] | None = node.prepared.get((overridden, scope.fewest_layers))
    if parts is not None:
        return parts
    if isinstance(node, Copies):
        copies, colors = (node.transforms, node.colors) if node.missing is None else node.present()
        given = 0 if colors is None else colors.shape[1]
        tints = colors[:, :3] if colors is not None and not overridden.color else None
        alphas = colors[:, 3] if colors is not None and given == 4 and not overridden.alpha else None
        within = overridden._replace(
            color=overridden.color or given > 0, alpha=overridden.alpha or given == 4
        )
        inner = _all_parts(node.children, within, scope)
        parts = [
            _copied(
                raised(part, layer),
                copies if isinstance(rows, slice) else node.present()[0][rows],
                None if tints is None else tints[rows],
                None if alphas is None else alphas[rows],
            )
            for layer, rows in by_layer(layers_of_copies(inner, node, within.two_sided))
            for part in inner
        ]
    else:
        parts = _all_parts(node.children, overridden, scope)
    node.prepared[overridden, scope.fewest_layers] = parts
    return parts


def _all_parts(shapes: Sequence[Shape], overridden: Overridden, scope: Scope) -> list[Part]:
    parts, placements = flatten(shapes, overridden, scope)
    return parts + [part for placement in placements for part in place(placement, overridden, scope)]


def _copied(part: Part, copies: Doubles | Aligned, tints: Array | None, alphas: Array | None) -> Part:
    """The part once for each transform, with its colours times these, and these alphas in place of its own."""
    inner = part.instances.matrices
    if part.transform is not IDENTITY:
        inner = affine.compose_arrays(affine.stack([part.transform]), inner)
    count = copies.places.shape[1] if isinstance(copies, Aligned) else len(copies)
    colors = part.instances.colors[None].repeat(count, axis=0)
    # Channel by channel, since numpy is slow over many short rows.
    for channel, own in enumerate([] if tints is None else tints.T):
        colors[..., channel] *= own[:, None]
    if alphas is not None:
        colors[..., 3] = alphas[:, None]
    transforms = after(copies, inner) if isinstance(copies, Aligned) else affine.compose_pairs(copies, inner)
    return part.placed(instances_of(transforms, colors.reshape(-1, 4)), IDENTITY)
