"""Lists of shapes to batches, sharing the work between the views of a frame and from frame to frame."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from p3d_core._frame.assets import Assets
from p3d_core._frame.batch import Batch, Blend
from p3d_core._frame.batching import Part
from p3d_core._frame.billboards import Billboards
from p3d_core._frame.bitmap import Bitmap, Label, Sampler
from p3d_core._frame.flatten import Placement, flatten, place
from p3d_core._frame.frame import Frame
from p3d_core._frame.memo import Memo
from p3d_core._geometry import affine
from p3d_core._geometry.affine import IDENTITY, IDENTITY_MATRIX
from p3d_core._geometry.mesh import Mesh
from p3d_core._scene.appearance import PLAIN
from p3d_core._scene.nodes import Group
from p3d_core._scene.rendering import Rendering, default_rendering
from p3d_core._scene.shape3d import Shape3d
from p3d_core._surface.material import material_maps
from p3d_core._surface.texture import TextSource, Texture, ViewSource

# How many levels of plain groups are opened in search of shapes that views share.
_LEVELS_SEARCHED = 3
_MOST_ALWAYS_HELD = 2048

InnerView = Callable[[ViewSource, Rendering], tuple[Bitmap, Frame]]
"""Compiles the frame of a view texture."""


@dataclass(slots=True)
class Layer:
    """Batches, by how they blend."""

    opaque: list[Batch] = field(default_factory=list)
    cutout: list[Batch] = field(default_factory=list)
    blend: list[Batch] = field(default_factory=list)
    add: list[Batch] = field(default_factory=list)
    billboards: list[Billboards] = field(default_factory=list)
    skipped: bool = False
    """Whether something was left out for holding NaN or infinity."""

    def extend(self, other: "Layer") -> None:
        self.opaque += other.opaque
        self.cutout += other.cutout
        self.blend += other.blend
        self.add += other.add
        self.billboards += other.billboards
        self.skipped |= other.skipped


class _Remembered(NamedTuple):
    glimpse: object
    shapes: tuple[Shape3d, ...] | None
    layer: Layer
    placements: list[Placement]


class Layers:
    """Turns shapes into layers, and remembers for one frame those that may come again."""

    def __init__(self, assets: Assets) -> None:
        self._assets, self._rendering = assets, default_rendering
        self._placed: Memo[Placement, Layer] = Memo()
        self._last: list[_Remembered] = []

    def of_views(
        self, scenes: Sequence[tuple[Shape3d, ...]], rendering: Rendering, inner_view: InnerView
    ) -> list[Layer]:
        """A layer for each scene. A shape that is in several is flattened once."""
        if rendering != self._rendering:
            self._rendering, self._placed, self._last = rendering, Memo(), []
        last, self._last = self._last, []
        layers = [Layer() for _ in scenes]
        for shapes, views in _shared(scenes):
            glimpse = (len(shapes), shapes[:1], shapes[-1:])
            alike = [entry for entry in last if entry.glimpse == glimpse]
            known = next((entry for entry in alike if entry.shapes == shapes), None)
            if known is None:
                # Holding on to a long list that is rebuilt in every frame would only slow the collector.
                held = shapes if alike or len(shapes) <= _MOST_ALWAYS_HELD else None
                known = _Remembered(glimpse, held, *self._flattened(shapes, inner_view))
            else:
                self._placed.keep(known.placements)
            self._last.append(known)
            for view in views:
                layers[view].extend(known.layer)
        self._placed.end_frame()
        return layers

    def _flattened(self, shapes: Sequence[Shape3d], inner_view: InnerView) -> tuple[Layer, list[Placement]]:
        parts, placements = flatten(shapes)
        layer = self._layer(parts, inner_view)

        def placed_layer(placement: Placement) -> Layer:
            return self._layer(list(place(placement)), inner_view)

        for placement in placements:
            layer.extend(self._placed.get(placement, placed_layer))
        return layer, placements

    def _layer(self, parts: list[Part], inner_view: InnerView) -> Layer:
        layer = Layer()
        for part in parts:
            solid, translucent, bad = part.instances._by_alpha()
            finite = all(map(math.isfinite, part.transform))
            layer.skipped |= bad or not finite or part.mesh._skipped > 0
            if not finite or not len(part.mesh.faces):
                continue
            material = part.finish.material
            sampler = None if part.texture is None else self._sampler(part.texture, part.mesh, inner_view)
            textures = material_maps(material).items()
            maps = tuple([(slot, self._sampler(each, part.mesh, inner_view)) for slot, each in textures])
            transform = IDENTITY_MATRIX if part.transform is IDENTITY else affine.stack([part.transform])[0]
            own: Blend = "opaque" if sampler is None else sampler.bitmap.opacity
            for instances in filter(None, (solid, translucent)):
                faded = instances is translucent or part.mesh._translucent
                blend: Blend = "add" if material.additive else "blend" if faded else own
                batch = Batch(part.mesh, sampler, material, instances, transform, blend, material_maps=maps)
                if part.billboard:
                    layer.billboards.append(Billboards.of(batch, _stretch(part, sampler)))
                else:
                    getattr(layer, blend).append(batch)
        return layer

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
        label = Label(source.lines, source.font_pixels / height) if isinstance(source, TextSource) else None
        return Sampler(bitmap, smooth, repeat, texture.mipmaps, tiles, label=label)


def _stretch(part: Part, sampler: Sampler | None) -> tuple[float, float]:
    """From the size that a label was guessed to have, to that of its image."""
    source = part.texture and part.texture._source
    if not isinstance(source, TextSource) or sampler is None:
        return 1, 1
    (height, width, _), guess = sampler.bitmap.pixels.shape, source.rough_size
    return width / source.font_pixels / guess[0], height / source.font_pixels / guess[1]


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
