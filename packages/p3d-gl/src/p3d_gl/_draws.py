"""Batches as draw calls, kept from frame to frame so that an unchanged one costs little Python."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from operator import methodcaller
from typing import Any, NamedTuple, cast

import numpy as np

from p3d import Shading
from p3d.backend import MAP_SLOTS, Batch, Frame, Memory, Mesh, Panorama, Residency, Sampler, overlay
from p3d_gl._context import Context
from p3d_gl._meshes import Inputs, MeshBuffers, upload_instances, upload_mesh, upload_pose
from p3d_gl._programs import Programs
from p3d_gl._shader_uniforms import uniform_bytes
from p3d_gl._textures import GpuTexture, upload_marks, upload_radiance, upload_texture
from p3d_gl._uniform_blocks import Doubles, draw_block, floats
from p3d_gl._variants import shader_of, variant_of
from p3d_gpu.instances import single_matrix
from p3d_gpu.layout import LAYOUTS, MAP_FIELDS, map_uniforms, material_uniforms, pbr_fields
from p3d_gpu.marks import mark_shape
from p3d_gpu.panoramas import reflection_texels, sky_texels
from p3d_gpu.shaders import MARKS_UNIT
from p3d_gpu.variants import Mode, maps_of

# The mesh's own key, whether it is shaded flat, and whether it shows an atlas.
_MeshKey = tuple[str, bool, bool]


class Call(NamedTuple):
    state: tuple[str, bool, bool, int, int]
    """The blend, whether backs are drawn, whether it is mirrored, its depth layer, and the vertices of a mark or 0."""
    textures: list[tuple[int, Any, Any]]
    """For each map: its texture unit, texture and sampler object."""
    uniforms: tuple[tuple[Any, bytes], ...]
    vertex_array: Any
    corners: int
    instances: int
    block: bytes
    indices: bytes | None
    """The indices of a batch that has its own `order`. Those of a whole pass go into `Draws.ordered` together."""
    spread: Doubles | None
    """For widely spread instances, the inverse of the linear part of their transform."""
    pbr_material: Any
    """The buffer of that uniform block, if the material is physically based."""


class _Prepared(NamedTuple):
    """The draw calls of a batch, and the keys of the GPU resources that they use."""

    calls: list[Call]
    keys: list[Hashable]


class Draws:
    def __init__(self, context: Context, limit: int, draw_view: Callable[[Frame], Any]) -> None:
        """`draw_view` gives a `Target` with the picture of a view texture."""
        self._context, self._limit, self._draw_view = context, limit, draw_view
        self._programs = Programs(context.gl)
        self._uploads = Residency(methodcaller("release"))
        self.scratch = Residency(methodcaller("release"))
        """What the GPU holds besides uploads: targets, vertex arrays and sampler objects."""
        self.ordered = context.gl.buffer(reserve=4, dynamic=True)
        self._used: set[Hashable] = set()
        # The last frame's and this frame's. A `Residency` would cost a Python call for each unchanged batch.
        self._old: dict[Hashable, dict[Batch, _Prepared]] = defaultdict(dict)
        self._new: dict[Hashable, dict[Batch, _Prepared]] = defaultdict(dict)

    def calls(self, batches: Sequence[Batch], mode: Mode) -> list[Call]:
        """This may draw view textures, so it comes before a target is selected."""
        prepared = self._cached(batches, mode, lambda batch: self._prepare(batch, mode))
        return [call for each in prepared for call in each.calls]

    def keep(self, batches: Sequence[Batch], shading: Shading) -> None:
        """Hold what these have on the GPU, without uploading anything."""
        self._cached(batches, shading, lambda batch: _Prepared([], _keys(batch, shading)))

    def reflections(self, panorama: Panorama) -> Any:
        key = "reflections", panorama.key
        return self._uploads.get(key, lambda: upload_radiance(self._context, reflection_texels(panorama)))

    def sky(self, panorama: Panorama) -> Any:
        key = "sky", panorama.key
        return self._uploads.get(
            key, lambda: upload_radiance(self._context, sky_texels(panorama, self._limit))
        )

    def end_frame(self) -> Memory:
        self._old, self._new = self._new, defaultdict(dict)
        self.scratch.keep(self._used)
        self.scratch.end_frame()
        self._uploads.keep(self._used)
        self._programs.trim(self._used)
        self._used = set()
        return self._uploads.end_frame()

    def release(self) -> None:
        self.end_frame()
        self._old.clear()
        self._programs.trim(most=0)
        self.ordered.release()

    def _cached(
        self, batches: Sequence[Batch], kind: Hashable, make: Callable[[Batch], _Prepared]
    ) -> list[_Prepared]:
        old, new = self._old[kind], self._new[kind]
        prepared = [old.get(batch) or new.get(batch) or make(batch) for batch in batches]
        new.update(zip(batches, prepared, strict=True))
        self._used.update(*[each.keys for each in prepared])
        return prepared

    def _prepare(self, batch: Batch, mode: Mode) -> _Prepared:
        if not batch.triangle_count:
            return _Prepared([], [])
        gl, instances, maps = self._context.gl, batch.instances, maps_of(batch)
        keys = _keys(batch, mode.shading)
        mesh_key = cast("_MeshKey", keys[0])
        mesh = self._mesh(batch.mesh, *mesh_key[1:])
        place, spread, copies_key = batch.transform, None, None
        groups: list[tuple[bool, int, list[Inputs]]] = [(False, 1, [])]
        if len(instances.colors) > 1:
            copies_key = instances.key
            groups, origin = self._uploads.get(copies_key, lambda: upload_instances(gl, instances))
            if origin is None:
                spread = np.linalg.pinv(place[:, :3]).astype(np.float64)
            else:
                place = np.column_stack([place[:, :3], place @ (*origin, 1)])
        else:
            place = single_matrix(batch)

        backs, depth_only = batch.material.two_sided or not mode.culling, mode.kind == "depth"
        variant = variant_of(batch, maps, mode, faceted=mesh.faceted, spread=spread is not None, backs=backs)
        program, shader = self._programs.get(variant), shader_of(batch)
        uniforms = uniform_bytes(program, shader) if shader and variant.custom else ()
        layer = 0 if depth_only else batch.depth_layer
        fields: dict[str, object] = {"tint": instances.colors[0].tolist(), "depth_layer": layer}
        fields["material"], textures = material_uniforms(batch), []
        pbr = pbr_fields(batch) if "PBR" in variant.flags else {}
        for slot, sampler in maps.items():
            if f"{slot.upper()}_MAP" in variant.flags:
                owner = fields if slot == "color" else pbr
                texture, sampler_object, owner[MAP_FIELDS[slot]] = self._map(sampler, keys)
                textures.append((MAP_SLOTS.index(slot), texture, sampler_object))
        material = self._pbr_material(pbr, keys) if pbr else None
        if variant.custom and "color" not in maps:
            keys.append("white")
            white = self.scratch.get("white", lambda: (gl.texture((1, 1), 4, b"\xff" * 4), 0))
            textures.append((MAP_SLOTS.index("color"), white, None))
        indices = None if batch.order is None else mesh.faces.take(batch.order, axis=0).tobytes()
        corners = 3 * batch.triangle_count // len(instances.colors)
        vertex_inputs, index_buffer, each = mesh.inputs, mesh.indices if indices is None else self.ordered, 0
        if marks := batch.marks:
            texels = self._uploads.get(marks.key, lambda: upload_marks(gl, marks, self._limit))
            textures, fields["mark_size"] = [(MARKS_UNIT, texels, None)], marks.size
            vertex_inputs, index_buffer, each = [], None, mark_shape(marks).vertices
            corners = each * len(marks.positions)
        blend, calls = "opaque" if depth_only or mode.peeling == "PEEL" else batch.blend, []
        keys.append(variant)
        for mirrored, count, inputs in groups:
            key = variant, mesh_key, copies_key, mirrored, indices is None
            vertex_array = self._vertex_array(key, program, vertex_inputs + inputs, index_buffer)
            block, flipped = draw_block(place.ravel().tolist(), mirrored, fields)
            state = blend, backs, flipped, layer, each
            calls.append(
                Call(
                    state, textures, uniforms, vertex_array, corners, count, block, indices, spread, material
                )
            )
            keys.append(key)
        return _Prepared(calls, keys)

    def _mesh(self, mesh: Mesh, flat: bool, atlas: bool) -> MeshBuffers:
        gl, key = self._context.gl, (mesh.key, flat, atlas)
        if mesh.deformation is None:
            return self._uploads.get(key, lambda: upload_mesh(gl, mesh, flat, atlas))
        rest = self._mesh(mesh.deformation.rest, flat, atlas)
        return self._uploads.get(key, lambda: upload_pose(gl, mesh, flat, rest))

    def _vertex_array(self, key: Hashable, program: Any, inputs: list[Inputs], indices: Any) -> Any:
        gl = self._context.gl
        return self.scratch.get(key, lambda: (gl.vertex_array(program, inputs, indices, skip_errors=True), 0))

    def _pbr_material(self, fields: dict[str, object], keys: list[Hashable]) -> Any:
        numbers = floats(LAYOUTS["PbrMaterial"].pack(**fields)).tobytes()
        keys.append(numbers)
        return self.scratch.get(numbers, lambda: (self._context.gl.buffer(numbers), 0))

    def _map(self, sampler: Sampler, keys: list[Hashable]) -> tuple[Any, Any, list[float]]:
        """The texture, its sampler object and its `p3d_Map`."""
        if (frame := sampler.frame) is None:
            held = self._uploads.get(sampler.key, lambda: upload_texture(self._context, sampler, self._limit))
        else:
            texture = self.scratch.get(sampler.bitmap.key, lambda: (self._draw_view(frame), 0)).texture
            held = GpuTexture(texture, (texture.width / sampler.tiles[0], texture.height / sampler.tiles[1]))
        whole = sampler.tiles == (1, 1)
        key = "filter", sampler.smooth, whole and held.levels > 1, whole and sampler.repeat
        keys.append(key)
        uniforms = map_uniforms(
            tiles=sampler.tiles,
            cell_size=held.cell_size,
            level_span=held.level_span,
            last_level=held.levels - 1,
            repeats=sampler.repeat,
        )
        return held.texture, self.scratch.get(key, lambda: (_filter(self._context.gl, *key[1:]), 0)), uniforms


def _filter(gl: Any, smooth: bool, mipmaps: bool, repeat: bool) -> Any:
    near = gl.LINEAR if smooth else gl.NEAREST
    far = gl.LINEAR_MIPMAP_LINEAR if smooth else gl.NEAREST_MIPMAP_LINEAR
    return gl.sampler(repeat_x=repeat, repeat_y=repeat, filter=(far if mipmaps else near, near))


def _keys(batch: Batch, shading: Shading) -> list[Hashable]:
    """The keys of all that is uploaded for a batch and for the views that are its textures. The mesh's is first."""
    mesh, atlas = batch.mesh, False
    keys: list[Hashable] = [batch.instances.key] if len(batch.instances.colors) > 1 else []
    if batch.marks:
        keys.append(batch.marks.key)
    for sampler in maps_of(batch).values():
        atlas |= sampler.tiles != (1, 1)
        keys += [sampler.key] if sampler.frame is None else [sampler.bitmap.key, *_frame_keys(sampler.frame)]
    flat = mesh.normals is None or shading is Shading.FLAT
    if mesh.deformation:
        keys.append((mesh.deformation.rest.key, flat, atlas))
    return [(mesh.key, flat, atlas), *keys]


def _frame_keys(frame: Frame) -> list[Hashable]:
    keys: list[Hashable] = []
    for view in frame.views:
        if view.environment:
            keys += [(use, view.environment.panorama.key) for use in ("reflections", "sky")]
        casters = [each for light in view.lights for shadow in light.shadow_maps for each in shadow.casters]
        for batch in {*view.batches, *view.culled, *casters}:
            keys += _keys(batch, view.rendering.shading)
        for batch in overlay(view).batches:
            keys += _keys(batch, Shading.NO_LIGHTING)
    return keys
