"""Lists of shapes to batches, sharing the work between the views of a frame and from frame to frame."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from p3d._frame.assets import Assets
from p3d._frame.batch import Batch, Blend
from p3d._frame.bitmap import Sampler
from p3d._frame.flatten import Placement, flatten, place
from p3d._frame.memo import Memo
from p3d._frame.parts import Part
from p3d._geometry import affine
from p3d._geometry.affine import IDENTITY, IDENTITY_MATRIX
from p3d._scene.bodies import Group
from p3d._scene.look import PLAIN
from p3d._scene.shape3d import Shape3d

# How many levels of plain groups are opened in search of shapes that views share.
_LEVELS_SEARCHED = 3
_MOST_ALWAYS_HELD = 2048


@dataclass(slots=True)
class Layer:
    """Batches, by how they blend."""

    opaque: list[Batch] = field(default_factory=list)
    cutout: list[Batch] = field(default_factory=list)
    blend: list[Batch] = field(default_factory=list)
    add: list[Batch] = field(default_factory=list)
    skipped: bool = False
    """Whether something was left out for holding NaN or infinity."""

    def extend(self, other: "Layer") -> None:
        self.opaque += other.opaque
        self.cutout += other.cutout
        self.blend += other.blend
        self.add += other.add
        self.skipped |= other.skipped


class _Remembered(NamedTuple):
    glimpse: object
    shapes: tuple[Shape3d, ...] | None
    layer: Layer
    placements: list[tuple[Placement, bool]]


class Layers:
    """Turns shapes into layers, and remembers for one frame those that may come again."""

    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._placed: Memo[tuple[Placement, bool], Layer] = Memo()
        self._last: list[_Remembered] = []

    def of_views(self, scenes: Sequence[tuple[Shape3d, ...]], smooth: bool) -> list[Layer]:
        """A layer for each scene. A shape that is in several is flattened once."""
        last, self._last = self._last, []
        layers = [Layer() for _ in scenes]
        for shapes, views in _shared(scenes):
            glimpse = (smooth, len(shapes), shapes[:1], shapes[-1:])
            alike = [entry for entry in last if entry.glimpse == glimpse]
            known = next((entry for entry in alike if entry.shapes == shapes), None)
            if known is None:
                # Holding on to a long list that is rebuilt in every frame would only slow the collector.
                held = shapes if alike or len(shapes) <= _MOST_ALWAYS_HELD else None
                known = _Remembered(glimpse, held, *self._flattened(shapes, smooth))
            else:
                self._placed.keep(known.placements)
            self._last.append(known)
            for view in views:
                layers[view].extend(known.layer)
        self._placed.end_frame()
        return layers

    def _flattened(
        self, shapes: Sequence[Shape3d], smooth: bool
    ) -> tuple[Layer, list[tuple[Placement, bool]]]:
        parts, placements = flatten(shapes)
        layer, used = self._layer(parts, smooth), [(placement, smooth) for placement in placements]
        for key in used:
            layer.extend(self._placed.get(key, self._placed_layer))
        return layer, used

    def _placed_layer(self, key: tuple[Placement, bool]) -> Layer:
        return self._layer(list(place(key[0])), key[1])

    def _layer(self, parts: list[Part], smooth: bool) -> Layer:
        layer = Layer()
        for part in parts:
            solid, translucent, bad = part.instances._by_alpha()
            finite = all(map(math.isfinite, part.transform))
            layer.skipped |= bad or not finite or part.mesh.skipped > 0
            if not finite or not len(part.mesh.faces):
                continue
            sampler, material = self._sampler(part, smooth), part.finish.material
            transform = IDENTITY_MATRIX if part.transform is IDENTITY else affine.stack([part.transform])[0]
            own: Blend = "opaque" if sampler is None else sampler.bitmap.opacity
            for instances in filter(None, (solid, translucent)):
                faded = instances is translucent or part.mesh._translucent
                blend: Blend = "add" if material.additive else "blend" if faded else own
                getattr(layer, blend).append(Batch(part.mesh, sampler, material, instances, transform, blend))
        return layer

    def _sampler(self, part: Part, smooth: bool) -> Sampler | None:
        texture = part.texture
        if texture is None:
            return None
        bitmap = self._assets.bitmap(texture)
        height, width = bitmap.pixels.shape[:2]
        return Sampler(
            bitmap,
            smooth if texture.smooth is None else texture.smooth,
            part.mesh._uvs_overflow if texture.repeat is None else texture.repeat,
            texture.mipmaps,
            (min(texture.tiles[0], width), min(texture.tiles[1], height)),
        )


def _shared(scenes: Sequence[tuple[Shape3d, ...]]) -> Iterator[tuple[tuple[Shape3d, ...], Sequence[int]]]:
    """Sets of shapes, each with the views that show it."""
    if all(scene == scenes[0] for scene in scenes[1:]):
        yield from ((scene, range(len(scenes))) for scene in scenes[:1])
        return
    lists: Sequence[Sequence[Shape3d]] = scenes
    for _ in range(_LEVELS_SEARCHED):
        counts = Counter(shape for shapes in lists for shape in shapes)
        lone = {
            shape: shape._body.children
            for shape, count in counts.items()
            if count == 1 and type(shape._body) is Group and shape._m is IDENTITY and shape._look is PLAIN
        }
        if not lone:
            break
        lists = [[inner for shape in shapes for inner in lone.get(shape, (shape,))] for shapes in lists]
    views: dict[Shape3d, list[int]] = defaultdict(list)
    for view, shapes in enumerate(lists):
        for shape in shapes:
            views[shape].append(view)
    sets: dict[tuple[int, ...], list[Shape3d]] = defaultdict(list)
    for shape, seen_in in views.items():
        sets[tuple(seen_in)].append(shape)
    yield from ((tuple(shapes), seen_in) for seen_in, shapes in sets.items())
