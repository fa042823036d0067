"""A view's batches as the records that the kernels read. Trees and textures are kept while they are drawn."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from p3d.backend import Batch, FrameView, Memory, Residency
from p3d_cpu.records import address
from p3d_cpu.uploads import Upload, in_range, upload_texture
from p3d_raytrace._kernels import layout
from p3d_raytrace._trees import Solid

_BLENDS = {"opaque": layout.OPAQUE, "cutout": layout.CUTOUT, "blend": layout.BLEND, "add": layout.ADD}


class Draw(NamedTuple):
    record: bytes
    solid: Solid
    texture: Upload | None
    kind: int
    flip: int


class Draws:
    def __init__(self) -> None:
        self._held = Residency()

    def of(self, batch: Batch) -> Draw:
        keys, sampler, material = _keys(batch), batch.texture, batch.material
        solid, texture = self._held.get(keys[0], lambda: _solid(batch)), None
        fields = dict(solid.fields)
        if sampler is not None and "uvs" in fields:
            texture = self._held.get(keys[1], lambda: upload_texture(sampler))
            fields.update(texture.fields, smooth=sampler.smooth)
        response = material.glow, material.diffuse, _BLENDS[batch.blend], material.ambient
        finish = material.shiny, material.glassy or 0, material.specular, material.roughness
        record = layout.Draw.pack(
            response=list(map(in_range, response)),
            finish=list(map(in_range, finish)),
            varies="colors" in fields or texture is not None,
            shares=address(solid.glow.shares) if material.glow else 0,
            **fields,
        )
        return Draw(record, solid, texture, _kind(batch), 0x7FFFFFFF * _is_sheer(batch))

    def keep(self, batches: Sequence[Batch]) -> None:
        self._held.keep([key for batch in batches for key in _keys(batch)])

    def end_frame(self) -> Memory:
        return self._held.end_frame()


def whole_batches(view: FrameView) -> list[Batch]:
    """The whole scene, with runs of translucent faces as the batch that they were cut from.

    Where faces coincide, the first of these is nearest: what is solid, then glass, then the last one blended.
    """
    once = {
        (id(b.mesh), id(b.instances), id(b.transform), id(b.material), id(b.texture)): b
        for b in view.batches
        if b.order is not None
    }
    batches = [*(b for b in view.batches if b.order is None), *once.values(), *view.culled]
    solid = sorted((b for b in batches if not _is_sheer(b)), key=lambda b: b.material.glassy is not None)
    return [b for b in (*solid, *filter(_is_sheer, reversed(batches))) if len(b.mesh.faces)]


def look_alike(these: Sequence[Batch], those: Sequence[Batch]) -> bool:
    """Even if the program has made them anew."""

    def alike(a: Batch, b: Batch) -> bool:
        return (
            (_keys(a), a.material, a.blend) == (_keys(b), b.material, b.blend)
            and (a.texture and a.texture.smooth) == (b.texture and b.texture.smooth)
            and np.array_equal(a.transform, b.transform)
            and np.array_equal(a.instances.matrices, b.instances.matrices)
            and np.array_equal(a.instances.colors, b.instances.colors)
        )

    return len(these) == len(those) and all(a is b or alike(a, b) for a, b in zip(these, those, strict=True))


def _solid(batch: Batch) -> tuple[Solid, int]:
    solid = Solid(batch.mesh)
    return solid, solid.size


def _keys(batch: Batch) -> tuple[Hashable, ...]:
    sampler = batch.texture
    return (batch.mesh.key,) if sampler is None else (batch.mesh.key, (sampler.key, sampler.repeat))


def _is_sheer(batch: Batch) -> bool:
    return batch.blend in ("blend", "add")


def _kind(batch: Batch) -> int:
    kind = layout.SEEN | (layout.GLASS if batch.material.glassy else 0)
    if batch.blend != "add":
        kind |= layout.BLOCKS if batch.material.glow else layout.BLOCKS | layout.CASTS
    if batch.blend != "opaque":
        kind |= layout.SHEER | (layout.HOLED if batch.blend == "cutout" else 0)
    return kind
