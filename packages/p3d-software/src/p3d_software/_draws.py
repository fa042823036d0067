"""Batches as the records that the kernels read, kept from frame to frame."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Batch, Bitmap, Frame, FrameView, Marks, Memory, Residency, Sampler
from p3d_cpu.environment import pack_environment
from p3d_cpu.records import LANES, address
from p3d_cpu.shading import pack_material, pack_physical
from p3d_cpu.uploads import Upload, checked, checked_indices, resource_keys, upload_maps, upload_texture
from p3d_software._kernels import layout
from p3d_software._maps import map_fields
from p3d_software._uploads import upload_marks, upload_mesh, upload_pose, upload_topology

Render = Callable[[Frame], NDArray[np.uint8]]
"""Draws a view texture."""


class _Row(NamedTuple):
    record: bytes
    blocks: int
    keys: tuple[Hashable, ...]
    arrays: list[Any]
    highlights: bool
    physical: bool


class DrawTable(NamedTuple):
    """The `layout.Draw` records of a view. They are valid until the end of the frame."""

    records: NDArray[np.uint8]
    block_ends: NDArray[np.int64]
    highlights: bool
    physical: bool
    unsorted: range
    """The blocks of the translucent batches, if each pixel must sort them."""


class Draws:
    def __init__(self) -> None:
        self._held, self._rows = Residency(), Residency()

    def table(self, batches: Sequence[Batch], render: Render, is_sorted: bool = True) -> DrawTable:
        def new_row() -> tuple[_Row, int]:
            return self._row(batch, render), 0

        rows = []
        for batch in batches:
            rows.append(self._rows.get(batch, new_row))
        records, blocks, keys, _, highlights, physical = zip(*rows, strict=True) if rows else [()] * 6
        self._held.keep(chain.from_iterable(keys))
        blended = [] if is_sorted else [k for k, batch in enumerate(batches) if batch.blend == "blend"]
        unsorted = range(sum(blocks[: blended[0]]), sum(blocks[: blended[-1] + 1])) if blended else range(0)
        ends = np.array([*accumulate((*blocks, 0))], np.int64)
        return DrawTable(
            np.frombuffer(b"".join(records), np.uint8), ends, any(highlights), any(physical), unsorted
        )

    def environment(self, view: FrameView, physical: bool) -> bytes:
        """The view's panorama, as far as it is needed. It is valid until the end of the frame."""
        if (found := view.environment) is None:
            return b""
        reflects = physical or any(batch.material.metallic is not None for batch in view.culled)
        return pack_environment(found, self._held, pixels=found.show, reflections=reflects)[0]

    def marks(self, marks: Marks) -> Upload:
        return self._held.get(marks.key, lambda: upload_marks(marks))

    def keep(self, batches: Sequence[Batch]) -> None:
        """Keeps the uploads of batches that are culled in this frame."""
        self._rows.keep(batches)
        self._held.keep([key for batch in batches for key in resource_keys(batch)])
        self._held.keep([batch.marks.key for batch in batches if batch.marks])

    def end_frame(self) -> Memory:
        self._rows.end_frame()
        return self._held.end_frame()

    def _row(self, batch: Batch, render: Render) -> _Row:
        keys, material = resource_keys(batch), batch.material
        if deformation := batch.mesh.deformation:
            topology = self._held.get(keys[1], lambda: upload_topology(deformation.rest))
            mesh = self._held.get(keys[0], lambda: upload_pose(batch.mesh, topology))
        else:
            mesh = self._held.get(keys[0], lambda: upload_mesh(batch.mesh))
        matrices = checked("matrices", batch.instances.matrices, np.float64, -1, 3, 4)
        tints = checked("instance colors", batch.instances.colors, np.float32, len(matrices), 4)
        fields, arrays = dict(mesh.fields), [mesh, matrices, tints]
        if batch.order is not None:
            order = checked_indices("order", batch.order, fields["face_count"], -1)
            fields.update(order=address(order), face_count=len(order), boxes=0)
            arrays.append(order)
        textures: list[Upload] = []
        if len(keys) > 1:
            fields["maps"], textures = upload_maps(batch, self._held, partial(_upload_texture, render))
            arrays.append(textures)
        if physical := pack_physical(batch):
            maps = map_fields(batch, textures)
            fields.update(maps.fields, physical=physical)
            arrays.append(maps)
        record = layout.Draw.pack(
            matrices=address(matrices),
            tints=address(tints),
            transform=batch.transform.ravel().tolist(),
            material=pack_material(batch),
            two_sided=material.two_sided,
            exponent=batch.exponent,
            depth_layer=batch.depth_layer,
            **fields,
        )
        blocks = -(-fields["face_count"] // LANES) * len(matrices)
        return _Row(record, blocks, keys, arrays, material.specular > 0 and not physical, bool(physical))


def _upload_texture(render: Render, sampler: Sampler) -> tuple[Upload, int]:
    if sampler.frame is not None:
        sampler = replace(sampler, bitmap=Bitmap(render(sampler.frame), sampler.bitmap.key), frame=None)
    return upload_texture(sampler)
