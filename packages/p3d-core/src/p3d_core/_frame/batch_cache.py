"""Lists of shapes to batches, sharing the work between the views of a frame and from frame to frame."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from p3d_core._frame.assets import Assets
from p3d_core._frame.batch import Batch, Blend
from p3d_core._frame.batching import Overridden, Part
from p3d_core._frame.bitmap import Bitmap, Label, Sampler
from p3d_core._frame.coplanar.history import History
from p3d_core._frame.coplanar.layers import MAX_LAYER
from p3d_core._frame.culling import boxes_of
from p3d_core._frame.flatten import Placement, Scope, flatten, place
from p3d_core._frame.frame import Frame
from p3d_core._frame.memo import Memo
from p3d_core._frame.view_dependent import BatchForView
from p3d_core._geometry import affine
from p3d_core._geometry.affine import IDENTITY, IDENTITY_MATRIX
from p3d_core._geometry.mesh import Mesh
from p3d_core._geometry.solids import with_uvs
from p3d_core._scene.appearance import PLAIN
from p3d_core._scene.nodes import Group, Shape
from p3d_core._scene.rendering import Rendering, default_rendering
from p3d_core._surface.material import ignored_fields, material_maps
from p3d_core._surface.texture import TextSource, Texture, ViewSource

# How many levels of plain groups are opened in search of shapes that views share.
_LEVELS_SEARCHED = 3
_MOST_ALWAYS_HELD = 2048

InnerView = Callable[[ViewSource, Rendering], tuple[Bitmap, Frame | None]]
"""Compiles the frame of a view texture, or draws it at once."""


@dataclass(slots=True)
class RenderQueue:
    """The batches of a view, by how they blend."""

    opaque: list[Batch] = field(default_factory=list)
    cutout: list[Batch] = field(default_factory=list)
    blend: list[Batch] = field(default_factory=list)
    add: list[Batch] = field(default_factory=list)
    view_dependent: list[BatchForView] = field(default_factory=list)
    skipped: bool = False
    """Whether something was left out for holding NaN or infinity."""
    ignored: set[str] = field(default_factory=set)
    """The fields of materials that have no effect, for lack of `metallic`."""

    @property
    def batches(self) -> list[Batch]:
        return [*self.opaque, *self.cutout, *self.blend, *self.add]

    def extend(self, other: "RenderQueue") -> None:
        self.opaque += other.opaque
        self.cutout += other.cutout
        self.blend += other.blend
        self.add += other.add
        self.view_dependent += other.view_dependent
        self.skipped |= other.skipped
        self.ignored |= other.ignored


class _Remembered(NamedTuple):
    fingerprint: object
    shapes: tuple[Shape, ...] | None
    queue: RenderQueue
    placements: list[Placement]


class BatchCache:
    """Turns shapes into render queues, and keeps for the next frame those that may be drawn again."""

    def __init__(self, assets: Assets, *, fewest_layers: bool = False) -> None:
        self._assets, self._rendering, self._scope = assets, default_rendering, Scope(fewest_layers)
        self._placed: Memo[Placement, RenderQueue] = Memo()
        self._raised: Memo[tuple[Batch, int], Batch] = Memo()
        self._last: list[_Remembered] = []
        self._history = History()

    def of_views(
        self, scenes: Sequence[tuple[Shape, ...]], rendering: Rendering, inner_view: InnerView
    ) -> list[RenderQueue]:
        """A queue for each scene. A shape that is in several is flattened once."""
        if rendering != self._rendering:
            self._rendering, self._placed, self._last = rendering, Memo(), []
        last, self._last = self._last, []

        def queue_of(shapes: tuple[Shape, ...]) -> RenderQueue:
            fingerprint = (len(shapes), shapes[:1], shapes[-1:])
            alike = [entry for entry in last if entry.fingerprint == fingerprint]
            known = next((entry for entry in alike if entry.shapes == shapes), None)
            if known is None:
                # Holding on to a long list that is rebuilt in every frame would only slow the collector.
                held = shapes if alike or len(shapes) <= _MOST_ALWAYS_HELD else None
                known = _Remembered(fingerprint, held, *self._flattened(shapes, inner_view))
            else:
                self._placed.keep(known.placements)
            self._last.append(known)
            return known.queue

        lists, sets = _shared(scenes)
        pieces: list[list[tuple[tuple[Shape, ...], RenderQueue]]] = [[] for _ in scenes]
        for shapes, views in sets:
            queue = queue_of(shapes)
            for view in views:
                pieces[view].append((shapes, queue))
        queues = [RenderQueue() for _ in scenes]
        for queue, own, shapes_in_order, scene in zip(queues, pieces, lists, scenes, strict=True):
            stacked = self._stacked(own, shapes_in_order)
            for piece in [queue_of(scene)] if stacked is None else stacked:
                queue.extend(piece)
        self._placed.end_frame()
        self._raised.end_frame()
        return queues

    def _stacked(
        self, pieces: list[tuple[tuple[Shape, ...], RenderQueue]], in_order: Sequence[Shape]
    ) -> list[RenderQueue] | None:
        """The sets of shapes of one view, each in layers above the earlier ones that its box meets.

        None if two that meet are interleaved in the list, so that only flattening them together can order them.
        """
        drawn = [(shapes, queue) for shapes, queue in pieces if queue.batches]
        if len(drawn) < 2:
            return [queue for _, queue in pieces]
        ranks = {shape: rank for rank, shape in enumerate(in_order) if shape._node.triangles}
        spans = [[ranks[shape] for shape in shapes if shape in ranks] for shapes, _ in drawn]
        stack = [queue for _, queue in pieces if not queue.batches]
        below: list[tuple[int, RenderQueue]] = []
        for span, (_, queue) in sorted(zip(spans, drawn, strict=True), key=lambda each: min(each[0])):
            met = [(end, other) for end, other in below if _meet(queue, other)]
            if any(end > min(span) for end, _ in met):
                return None
            rise = max([batch.depth_layer + 1 for _, other in met for batch in other.batches], default=0)
            below.append((max(span), self._risen(queue, rise) if rise else queue))
        return stack + [queue for _, queue in below]

    def _risen(self, queue: RenderQueue, rise: int) -> RenderQueue:
        def risen(key: tuple[Batch, int]) -> Batch:
            return replace(key[0], depth_layer=min(key[0].depth_layer + rise, MAX_LAYER))

        lists = queue.opaque, queue.cutout, queue.blend, queue.add
        opaque, cutout, blend, add = (
            [self._raised.get((each, rise), risen) for each in own] for own in lists
        )
        return replace(queue, opaque=opaque, cutout=cutout, blend=blend, add=add)

    def _flattened(
        self, shapes: Sequence[Shape], inner_view: InnerView
    ) -> tuple[RenderQueue, list[Placement]]:
        overridden = Overridden(two_sided=not self._rendering.backface_culling)
        parts, placements = flatten(shapes, overridden, self._scope, self._history)
        queue = self._queue(parts, inner_view)

        def placed_queue(placement: Placement) -> RenderQueue:
            return self._queue(list(place(placement, overridden, self._scope)), inner_view)

        for placement in placements:
            queue.extend(self._placed.get(placement, placed_queue))
        return queue, placements

    def _queue(self, parts: list[Part], inner_view: InnerView) -> RenderQueue:
        queue = RenderQueue()
        for part in parts:
            solid, translucent, bad = part.instances._by_alpha()
            finite = all(map(math.isfinite, part.transform))
            queue.skipped |= bad or not finite or part.mesh._skipped > 0
            if not finite or not len(part.mesh.faces):
                continue
            material = part.finish.material
            queue.ignored.update(ignored_fields(material))
            if textures := material_maps(material):
                part = part._replace(mesh=with_uvs(part.mesh))
            sampler = None if part.texture is None else self._sampler(part.texture, part.mesh, inner_view)
            maps: tuple[tuple[str, Sampler], ...] = ()
            if material.metallic is not None:
                sampler = sampler and replace(sampler, encoding="srgb")
                maps = self._maps(textures, part.mesh, inner_view)
            transform = IDENTITY_MATRIX if part.transform is IDENTITY else affine.stack([part.transform])[0]
            own: Blend = "opaque" if sampler is None else sampler.bitmap.opacity
            own = "cutout" if material.cutout else own
            clear = material.transmission > 0 and material.metallic is not None
            for instances in filter(None, (solid, translucent)):
                faded = instances is translucent or (part.mesh._translucent and not material.cutout)
                blend: Blend = "add" if material.additive else "blend" if faded or clear else own
                batch = Batch(
                    part.mesh,
                    sampler,
                    material,
                    instances,
                    transform,
                    blend,
                    material_maps=maps,
                    depth_layer=part.layer,
                )
                if part.view_dependent:
                    queue.view_dependent.append(part.view_dependent.prepare(batch))
                else:
                    getattr(queue, blend).append(batch)
        return queue

    def _maps(
        self, textures: Mapping[str, Texture], mesh: Mesh, inner_view: InnerView
    ) -> tuple[tuple[str, Sampler], ...]:
        """A map whose coordinates the mesh lacks is left out."""
        return tuple(
            (
                slot,
                replace(
                    self._sampler(texture, mesh, inner_view),
                    encoding="srgb" if slot == "emission" else "data",
                    uv_set=texture._uv_set,
                    uv_matrix=texture._uv_matrix,
                ),
            )
            for slot, texture in textures.items()
            if (mesh.uvs2 if texture._uv_set else mesh.uvs) is not None
        )

    def _sampler(self, texture: Texture, mesh: Mesh, inner_view: InnerView) -> Sampler:
        smooth = self._rendering.smooth_textures if texture.smooth is None else texture.smooth
        repeat = mesh._uvs_overflow if texture.repeat is None else texture.repeat
        if isinstance(texture._source, ViewSource):
            bitmap, frame = inner_view(texture._source, self._rendering)
            return Sampler(bitmap, smooth, repeat, frame=frame)
        bitmap = self._assets.bitmap(texture)
        height, width = bitmap.pixels.shape[:2]
        tiles = min(texture.tiles[0], width), min(texture.tiles[1], height)
        source = texture._source
        label = (
            Label(source.lines, source.font_pixels / height, source.color)
            if isinstance(source, TextSource)
            else None
        )
        return Sampler(bitmap, smooth, repeat, texture.mipmaps, tiles, label=label)


def _meet(first: RenderQueue, second: RenderQueue) -> bool:
    """Whether the boxes of any of their batches overlap or touch."""
    a, b = boxes_of(first.batches)[:, None], boxes_of(second.batches)
    with np.errstate(all="ignore"):
        reach = a[..., 1, :] + b[:, 1]
        reach += 1e-6 * (reach + np.abs(b[:, 0])).max(axis=-1, keepdims=True)
        return bool((np.abs(a[..., 0, :] - b[:, 0]) <= reach).all(axis=-1).any())


def _shared(
    scenes: Sequence[tuple[Shape, ...]],
) -> tuple[Sequence[Sequence[Shape]], list[tuple[tuple[Shape, ...], Sequence[int]]]]:
    """The scenes with some groups opened; and sets of their shapes, each with the views that show it."""
    if all(scene == scenes[0] for scene in scenes[1:]):
        return scenes, [(scene, range(len(scenes))) for scene in scenes[:1]]
    lists: Sequence[Sequence[Shape]] = scenes
    for _ in range(_LEVELS_SEARCHED):
        counts = Counter(shape for shapes in lists for shape in shapes)
        lone = {
            shape: shape._node.children
            for shape, count in counts.items()
            if count == 1
            and type(shape._node) is Group
            and shape._m is IDENTITY
            and shape._appearance is PLAIN
        }
        if not lone:
            break
        lists = [[inner for shape in shapes for inner in lone.get(shape, (shape,))] for shapes in lists]
    views: dict[Shape, list[int]] = defaultdict(list)
    for view, shapes in enumerate(lists):
        for shape in shapes:
            views[shape].append(view)
    sets: dict[tuple[int, ...], list[Shape]] = defaultdict(list)
    for shape, seen_in in views.items():
        sets[tuple(seen_in)].append(shape)
    return lists, [(tuple(shapes), seen_in) for seen_in, shapes in sets.items()]
