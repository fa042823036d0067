"""Batches as resources of a page, with their meshes, materials and textures."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from p3d.backend import (
    MAP_SLOTS,
    Batch,
    Frame,
    Marks,
    Mesh,
    Sampler,
    casts_shadow,
)
from p3d_gpu.instances import single_matrix
from p3d_gpu.layout import material_uniforms, pbr_fields
from p3d_gpu.marks import mark_shape
from p3d_gpu.peeling import depth_complexity
from p3d_gpu.variants import PassKind, maps_of, material_flags
from p3d_web._arrays import (
    Fields,
    deformer_fields,
    indices,
    instances_fields,
    marks_fields,
    mesh_fields,
    pose_fields,
    texture_fields,
)
from p3d_web._resources import Resources, digest, runs_of


class BatchEncoder:
    def __init__(self, resources: Resources, frame: Callable[[Frame], Fields], *, for_viewer: bool) -> None:
        """`frame` encodes what a view texture shows."""
        self._resources, self._frame, self._for_viewer = resources, frame, for_viewer

    def listed(self, batches: Sequence[Batch]) -> int:
        """`counts` says how many of `order` belong to each batch, and is 0 for one that is drawn whole."""
        batches = [batch for batch in batches if batch.triangle_count]
        runs = runs_of(self._resources.all_remembered(batches, self._batch))
        orders = [batch.order for batch in batches if batch.order is not None]
        if not orders:
            return self._resources.value("list", batches=runs)
        counts = np.array([0 if each.order is None else len(each.order) for each in batches], np.uint32)
        order = np.concatenate(orders)
        return self._resources.add(
            "list",
            f"{runs} {digest(counts)} {digest(order)}",
            lambda: {"batches": runs, "counts": counts, "order": indices(order, int(order.max()))},
        )

    def _batch(self, batch: Batch) -> int:
        mesh, instances, copies = batch.mesh, batch.instances, None
        if len(instances.colors) > 1:
            copies = self._resources.add("instances", instances.key, lambda: instances_fields(instances))
        return self._resources.value(
            "batch",
            mesh=self._mesh(mesh),
            material=self._material(batch),
            instances=copies,
            place=(single_matrix(batch) if copies is None else batch.transform).ravel().tolist(),
            tint=instances.colors[0].tolist() if copies is None else None,
            complexity=depth_complexity(batch) if batch.blend == "blend" else 0,
            casts=casts_shadow(batch),
            **({} if batch.marks is None else self._marks(batch.marks)),
        )

    def _marks(self, marks: Marks) -> Fields:
        return {
            "marks": self._resources.add("marks", marks.key, lambda: marks_fields(marks)),
            "markSize": marks.size,
            "markVertices": mark_shape(marks).vertices,
        }

    def _mesh(self, mesh: Mesh) -> int:
        """A pose goes as its joint matrices and morph weights, and the page moves the vertices."""
        if mesh.deformation is None:
            return self._resources.add("mesh", mesh.key, lambda: mesh_fields(mesh))
        rest, deformer = mesh.deformation[:2]
        links = {
            "rest": self._mesh(rest),
            "deformer": self._resources.add("deformer", deformer.key, lambda: deformer_fields(deformer)),
        }
        return self._resources.add("mesh", mesh.key, lambda: links | pose_fields(mesh))

    def _material(self, batch: Batch) -> int:
        """What moves is a new batch in each frame, and mostly has a plain material that it had in the last."""
        if batch.texture or batch.material_maps or batch.marks:
            return self._encode_material(batch)
        look = batch.material, batch.blend, batch.depth_layer, batch.billboard, batch.mesh.colors is None
        return self._resources.remembered(look, lambda _: self._encode_material(batch))

    def _encode_material(self, batch: Batch) -> int:
        material, maps = batch.material, maps_of(batch)
        fields = {
            "uniforms": material_uniforms(batch),
            "pbr": None if material.metallic is None else pbr_fields(batch),
            "twoSided": material.two_sided,
            "blend": batch.blend,
            "layer": batch.depth_layer,
            "billboard": batch.billboard and self._for_viewer,
            "maps": [self._sampler(slot, sampler) for slot, sampler in maps.items()],
        }
        # The flags of the other passes follow from those of this one.
        return self._resources.add(
            "material",
            f"{list(fields.values())} {material_flags(batch, maps, 'lit')}",
            lambda: (
                fields | {"flags": {kind: material_flags(batch, maps, kind) for kind in get_args(PassKind)}}
            ),
        )

    def _sampler(self, slot: str, sampler: Sampler) -> int:
        unit, texture = MAP_SLOTS.index(slot), self.texture(sampler)
        return self._resources.value(
            "sampler", unit=unit, texture=texture, smooth=sampler.smooth, repeat=sampler.repeat
        )

    def solid(self, batch: Batch) -> int:
        """A batch whose edges the viewer draws as lines, which have no maps."""
        blend = "opaque" if batch.blend == "cutout" else batch.blend
        number = self._batch(replace(batch, texture=None, material_maps=(), blend=blend))
        mean = (1, 1, 1) if batch.texture is None else batch.texture.bitmap.mean[:3]
        return self._resources.add(
            "solid",
            f"{number} {mean}",
            lambda: {"batch": number, "outline": batch.mesh.outline.astype(np.uint8), "tint": (*mean, 1)},
        )

    def texture(self, sampler: Sampler) -> int:
        if sampler.frame is None:
            return self._resources.add("texture", sampler.key, lambda: texture_fields(sampler))
        return self._resources.remembered(
            sampler.frame, lambda frame: self._resources.value("texture", **self._frame(frame))
        )
