"""Batches as draw calls, kept from frame to frame so that an unchanged one costs little Python."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np

from p3d import Shading
from p3d.backend import Batch, Frame, Memory, Residency, Sampler, overlay
from p3d_gl._context import Context
from p3d_gl._meshes import Inputs, upload_instances, upload_mesh
from p3d_gl._programs import Programs
from p3d_gl._textures import Picture, upload_texture
from p3d_gl._uniform_blocks import Doubles, draw_block
from p3d_gl._uniforms import uniform_bytes
from p3d_gl._variants import Mode, shader_of, texture_of, variant_of

_NO_ATLAS = (0,) * 8
_IDENTITY = np.eye(3, 4).tobytes()


class Call(NamedTuple):
    state: tuple[str, bool, bool]
    """The blend, whether backs are drawn, and whether it is mirrored."""
    sampler: Any
    """A texture and its filter, or `None`."""
    uniforms: tuple[tuple[Any, bytes], ...]
    vertex_array: Any
    corners: int
    instances: int
    block: bytes
    indices: bytes | None
    """Of a batch with its own `order`. Those of a whole pass go into `Draws.ordered` together."""
    spread: Doubles | None
    """For widely spread instances, the inverse of the linear part of their transform."""


class _Row(NamedTuple):
    calls: list[Call]
    keys: list[Hashable]


class Draws:
    def __init__(self, context: Context, limit: int, draw_view: Callable[[Frame], Any]) -> None:
        """`draw_view` gives a `Target` with the picture of a view texture."""
        self._context, self._limit, self._draw_view = context, limit, draw_view
        self._programs = Programs(context.gl)
        self._uploads = Residency(methodcaller("release"))
        self.scratch = Residency(methodcaller("release"))
        """What the GPU holds that is no upload."""
        self.ordered = context.gl.buffer(reserve=4, dynamic=True)
        self._used: set[Hashable] = set()
        self._old: dict[Hashable, dict[Batch, _Row]] = defaultdict(dict)
        self._new: dict[Hashable, dict[Batch, _Row]] = defaultdict(dict)

    def calls(self, batches: Sequence[Batch], mode: Mode) -> list[Call]:
        """This may draw view textures, so it comes before a target is selected."""
        rows = self._rows(batches, mode, lambda batch: self._row(batch, mode))
        return [call for row in rows for call in row.calls]

    def keep(self, batches: Sequence[Batch], shading: Shading) -> None:
        """Hold what these have on the GPU, without uploading anything."""
        self._rows(batches, shading, lambda batch: _Row([], list(_keys(batch, shading))))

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

    def _rows(self, batches: Sequence[Batch], kind: Hashable, make: Callable[[Batch], _Row]) -> list[_Row]:
        old, new = self._old[kind], self._new[kind]
        rows = [old.get(batch) or new.get(batch) or make(batch) for batch in batches]
        new.update(zip(batches, rows, strict=True))
        self._used.update(*[row.keys for row in rows])
        return rows

    def _row(self, batch: Batch, mode: Mode) -> _Row:
        if not batch.triangle_count:
            return _Row([], [])
        gl, instances, keys = self._context.gl, batch.instances, list(_keys(batch, mode.shading))
        mesh_key = _mesh_key(batch, mode.shading)
        mesh = self._uploads.get(mesh_key, lambda: upload_mesh(gl, batch.mesh, *mesh_key[1:]))
        place, tint, spread, copies_key = batch.transform, instances.colors[0].tolist(), None, None
        groups: list[tuple[bool, int, list[Inputs]]] = [(False, 1, [])]
        if len(instances.colors) > 1:
            copies_key = instances.key
            groups, origin = self._uploads.get(copies_key, lambda: upload_instances(gl, instances))
            if origin is None:
                spread = np.linalg.pinv(place[:, :3]).astype(np.float64)
            else:
                place = np.column_stack([place[:, :3], place @ (*origin, 1)])
        elif instances.matrices.tobytes() != _IDENTITY:
            place = batch.matrices()[0]

        variant = variant_of(batch, mode, faceted=mesh.faceted, spread=spread is not None)
        program, shader = self._programs.get(variant), shader_of(batch)
        uniforms = uniform_bytes(program, shader) if shader and variant.custom else ()
        sampler, atlas = None, _NO_ATLAS
        if "TEXTURE" in variant.flags or variant.custom:
            sampler, atlas = self._sampler(texture_of(batch), keys)
        indices = None if batch.order is None else mesh.faces.take(batch.order, axis=0).tobytes()
        corners, backs = 3 * batch.triangle_count // len(instances.colors), mode.draws_backs(batch)
        blend, calls = "opaque" if mode.casting else batch.blend, []
        keys.append(variant)
        for mirrored, count, inputs in groups:
            key = variant, mesh_key, copies_key, mirrored, indices is None
            index_buffer = mesh.indices if indices is None else self.ordered
            vertex_array = self._vertex_array(key, program, mesh.inputs + inputs, index_buffer)
            block, flipped = draw_block(place.ravel().tolist(), mirrored, tint, batch, atlas)
            state = blend, backs, flipped
            calls.append(Call(state, sampler, uniforms, vertex_array, corners, count, block, indices, spread))
            keys.append(key)
        return _Row(calls, keys)

    def _vertex_array(self, key: Hashable, program: Any, inputs: list[Inputs], indices: Any) -> Any:
        gl = self._context.gl
        return self.scratch.get(key, lambda: (gl.vertex_array(program, inputs, indices, skip_errors=True), 0))

    def _sampler(self, sampler: Sampler | None, keys: list[Hashable]) -> tuple[Any, Any]:
        """The texture with its filter, and the numbers that describe an atlas."""
        gl = self._context.gl
        if sampler is None:
            keys.append("white")
            return (
                self.scratch.get("white", lambda: (gl.texture((1, 1), 4, b"\xff" * 4), 0)),
                None,
            ), _NO_ATLAS
        if (frame := sampler.frame) is None:
            picture = self._uploads.get(
                sampler.key, lambda: upload_texture(self._context, sampler, self._limit)
            )
        else:
            texture = self.scratch.get(sampler.bitmap.key, lambda: (self._draw_view(frame), 0)).texture
            picture = Picture(texture, (texture.width / sampler.tiles[0], texture.height / sampler.tiles[1]))
        whole = sampler.tiles == (1, 1)
        key = "filter", sampler.smooth, whole and picture.levels > 1, whole and sampler.repeat
        keys.append(key)
        atlas = *sampler.tiles, *picture.cell, picture.levels - 1, *picture.axis, sampler.repeat
        return (picture.texture, self.scratch.get(key, lambda: (_filter(gl, *key[1:]), 0))), atlas


def _filter(gl: Any, smooth: bool, mipmaps: bool, repeat: bool) -> Any:
    near = gl.LINEAR if smooth else gl.NEAREST
    far = gl.LINEAR_MIPMAP_LINEAR if smooth else gl.NEAREST_MIPMAP_LINEAR
    return gl.sampler(repeat_x=repeat, repeat_y=repeat, filter=(far if mipmaps else near, near))


def _mesh_key(batch: Batch, shading: Shading) -> tuple[str, bool, bool]:
    mesh, sampler = batch.mesh, texture_of(batch)
    return (
        mesh.key,
        mesh.normals is None or shading is Shading.FLAT,
        bool(sampler and sampler.tiles != (1, 1)),
    )


def _keys(batch: Batch, shading: Shading) -> Iterator[Hashable]:
    """Of everything that is uploaded for a batch, and for the view that is its texture."""
    yield _mesh_key(batch, shading)
    if len(batch.instances.colors) > 1:
        yield batch.instances.key
    if (sampler := texture_of(batch)) is None:
        return
    if sampler.frame is None:
        yield sampler.key
        return
    yield sampler.bitmap.key
    for view in sampler.frame.views:
        casters = [each for light in view.lights for shadow in light.shadow_maps for each in shadow.casters]
        for inner in {*view.batches, *view.culled, *casters}:
            yield from _keys(inner, view.rendering.shading)
        for inner in overlay(view).batches:
            yield from _keys(inner, Shading.NO_LIGHTING)
