"""A view's batches as the records that the kernels read. BVHs and textures are kept while they are drawn."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from p3d.backend import Batch, Environment, FrameView, Memory, Residency
from p3d_cpu.records import address
from p3d_cpu.shading import pack_material, pack_physical
from p3d_cpu.uploads import Upload, resource_keys, upload_maps, upload_texture
from p3d_raytrace._bvh import MeshBvh
from p3d_raytrace._kernels import layout
from p3d_raytrace._sky import Sky, sky_of


class Draw(NamedTuple):
    record: bytes
    mesh: MeshBvh
    textures: list[Upload]
    kind: int
    flip: int
    is_plain: bool
    """Whether it is opaque, of one colour, and not physically based."""


class Draws:
    def __init__(self, threads: int) -> None:
        self._held, self._threads = Residency(), threads

    def of(self, batch: Batch) -> Draw:
        mesh = self._held.get(batch.mesh.key, lambda: _upload_mesh(batch, self._threads))
        maps, textures = upload_maps(batch, self._held, upload_texture)
        varies, is_pbr = bool(textures) or batch.mesh.colors is not None, batch.material.metallic is not None
        record = layout.Draw.pack(
            material=pack_material(batch),
            maps=maps,
            physical=pack_physical(batch),
            varies=varies and not is_pbr,
            shares=address(mesh.emitter.shares) if batch.material.glow or emission_of(batch) else 0,
            **mesh.fields,
        )
        is_plain = batch.blend == "opaque" and not varies and not is_pbr
        return Draw(record, mesh, textures, _kind(batch), 0x7FFFFFFF * _is_translucent(batch), is_plain)

    def sky(self, environment: Environment | None, paths: bool, reflected: bool) -> Sky:
        return sky_of(environment, self._held, paths, reflected)

    def keep(self, batches: Sequence[Batch]) -> None:
        self._held.keep([key for batch in batches for key in resource_keys(batch)])

    def end_frame(self) -> Memory:
        return self._held.end_frame()


def emission_of(batch: Batch) -> float:
    """About the mean radiance that a physically based batch emits, in its brightest channel."""
    material = batch.material
    if material.metallic is None or material.glow:
        return 0
    if (sampler := batch.maps.get("emission")) is None:
        return max(material.emitted)
    # Most of a map is black and the rest is bright, so its mean is near enough without decoding.
    *color, alpha = sampler.bitmap.mean
    return alpha * max(light * share for light, share in zip(material.emitted, color, strict=True))


def whole_batches(view: FrameView) -> list[Batch]:
    """The whole scene, with runs of translucent faces as the batch that they were cut from.

    Where faces coincide, the first of these is nearest: the higher layer, and within a layer what is solid, then
    glass, then the last one blended.
    """
    once = {
        (id(b.mesh), id(b.instances), id(b.transform), id(b.material), id(b.texture), b.depth_layer): b
        for b in view.batches
        if b.order is not None
    }
    batches = [*(b for b in view.batches if b.order is None), *once.values(), *view.culled]
    solid = sorted(
        (b for b in batches if not _is_translucent(b)), key=lambda b: b.material.glassy is not None
    )
    ranked = sorted((*solid, *filter(_is_translucent, reversed(batches))), key=lambda b: -b.depth_layer)
    return [b for b in ranked if len(b.mesh.faces)]


def without_mipmaps(batch: Batch) -> Batch:
    """Paths read only the full-size textures, and making the smaller ones takes long."""
    if not batch.maps:
        return batch
    others = tuple((slot, replace(each, mipmaps=False)) for slot, each in batch.material_maps)
    return replace(
        batch, texture=batch.texture and replace(batch.texture, mipmaps=False), material_maps=others
    )


def same_batches(these: Sequence[Batch], those: Sequence[Batch]) -> bool:
    """Whether they are equal in value, even if the program has made them anew."""

    def alike(a: Batch, b: Batch) -> bool:
        return (
            resource_keys(a) == resource_keys(b)
            and (a.material, a.blend, a.depth_layer) == (b.material, b.blend, b.depth_layer)
            and [each.smooth for each in a.maps.values()] == [each.smooth for each in b.maps.values()]
            and np.array_equal(a.transform, b.transform)
            and np.array_equal(a.instances.matrices, b.instances.matrices)
            and np.array_equal(a.instances.colors, b.instances.colors)
        )

    return len(these) == len(those) and all(a is b or alike(a, b) for a, b in zip(these, those, strict=True))


def _upload_mesh(batch: Batch, threads: int) -> tuple[MeshBvh, int]:
    mesh = MeshBvh(batch.mesh, threads)
    return mesh, mesh.size


def _is_translucent(batch: Batch) -> bool:
    return batch.blend in ("blend", "add")


def _kind(batch: Batch) -> int:
    kind = layout.VISIBLE | (layout.GLASS if batch.material.glassy else 0)
    kind |= layout.LAYERED if batch.depth_layer else 0
    if batch.blend != "add":
        kind |= (
            layout.BLOCKS_EMITTERS if batch.material.glow else layout.BLOCKS_EMITTERS | layout.BLOCKS_LIGHTS
        )
    if batch.blend != "opaque":
        kind |= layout.TRANSLUCENT | (layout.ALPHA_TESTED if batch.blend == "cutout" else 0)
    return kind
