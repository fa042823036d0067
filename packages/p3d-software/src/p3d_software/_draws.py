"""Batches as the records that the kernels read, kept from frame to frame."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Batch, Bitmap, Frame, Memory, Residency, Sampler
from p3d_cpu.records import LANES, address
from p3d_cpu.uploads import checked, checked_indices, in_range, upload_texture
from p3d_software._kernels import layout
from p3d_software._uploads import upload_mesh

_BLENDS = {"opaque": layout.OPAQUE, "cutout": layout.CUTOUT, "blend": layout.BLEND, "add": layout.ADD}

Render = Callable[[Frame], NDArray[np.uint8]]
"""Draws a view texture."""


class _Row(NamedTuple):
    record: bytes
    blocks: int
    keys: tuple[Hashable, ...]
    arrays: tuple[Any, ...]
    highlights: bool


class DrawTable(NamedTuple):
    """Valid until the end of the frame."""

    records: NDArray[np.uint8]
    block_ends: NDArray[np.int64]
    highlights: bool


class Draws:
    def __init__(self) -> None:
        self._held = Residency()
        self._old: dict[Batch, _Row] = {}
        self._new: dict[Batch, _Row] = {}

    def table(self, batches: Sequence[Batch], render: Render) -> DrawTable:
        old, new = self._old, self._new
        rows = [old.get(batch) or new.get(batch) or self._row(batch, render) for batch in batches]
        new.update(zip(batches, rows, strict=True))
        records, blocks, keys, _, highlights = zip(*rows, strict=True) if rows else [()] * 5
        self._held.keep([key for each in keys for key in each])
        return DrawTable(np.frombuffer(b"".join(records), np.uint8), np.cumsum((*blocks, 0)), any(highlights))

    def keep(self, batches: Sequence[Batch]) -> None:
        """Hold on to what is there for batches that are culled."""
        self._new.update({batch: self._old[batch] for batch in batches if batch in self._old})
        self._held.keep([key for batch in batches for key in _keys(batch)])

    def end_frame(self) -> Memory:
        self._old, self._new = self._new, {}
        return self._held.end_frame()

    def _row(self, batch: Batch, render: Render) -> _Row:
        sampler, material = batch.texture, batch.material
        keys = _keys(batch)
        mesh = self._held.get(keys[0], lambda: upload_mesh(batch.mesh))
        matrices = checked("matrices", batch.instances.matrices, np.float64, -1, 3, 4)
        tints = checked("instance colors", batch.instances.colors, np.float32, len(matrices), 4)
        fields, arrays = dict(mesh.fields), [mesh, matrices, tints]
        if batch.order is not None:
            order = checked_indices("order", batch.order, fields["face_count"], -1)
            fields.update(order=address(order), face_count=len(order), boxes=0)
            arrays.append(order)
        if sampler is not None and "uvs" in fields:
            texture = self._held.get(keys[1], lambda: upload_texture(_with_pixels(sampler, render)))
            fields.update(texture.fields, smooth=sampler.smooth)
            arrays.append(texture)
        record = layout.Draw.pack(
            matrices=address(matrices),
            tints=address(tints),
            transform=batch.transform.ravel().tolist(),
            blend=_BLENDS[batch.blend],
            two_sided=material.two_sided,
            glows=material.glow > 0,
            ambient=in_range(material.ambient),
            diffuse=in_range(material.diffuse),
            specular=in_range(material.specular),
            exponent=batch.exponent,
            **fields,
        )
        blocks = -(-fields["face_count"] // LANES) * len(matrices)
        return _Row(record, blocks, keys, tuple(arrays), material.specular > 0)


def _keys(batch: Batch) -> tuple[Hashable, ...]:
    sampler = batch.texture
    return (batch.mesh.key,) if sampler is None else (batch.mesh.key, (sampler.key, sampler.repeat))


def _with_pixels(sampler: Sampler, render: Render) -> Sampler:
    if sampler.frame is None:
        return sampler
    return replace(sampler, bitmap=Bitmap(render(sampler.frame), sampler.bitmap.key), frame=None)
