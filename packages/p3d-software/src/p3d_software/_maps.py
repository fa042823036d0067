"""How the kernels read the maps of a physically based surface."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d.backend import MAP_SLOTS, Batch, Sampler
from p3d_cpu.records import address
from p3d_cpu.uploads import Upload, pack_map, placement, readable_maps
from p3d_software._kernels import layout


def map_fields(batch: Batch, textures: Sequence[Upload]) -> Upload:
    """The `reads`, `first_map` and `like_first` of a `layout.Draw`, given what `upload_maps` has made."""
    fields: dict[str, Any] = {"reads": 0, "like_first": 0}
    arrays: list[NDArray[np.uint8]] = []
    grids = []
    for (slot, sampler), texture in zip(readable_maps(batch).items(), textures, strict=True):
        # The kernels take the size of a texel from the slot.
        if (sampler.encoding == "srgb") != (slot in ("color", "emission")):
            raise ValueError(f"the frame's physically based {slot} map has the encoding {sampler.encoding!r}")
        fields["reads"] |= layout.SECOND_UVS if placement(slot, sampler)[0] else layout.TEXTURED
        fields["reads"] |= layout.ATLAS if sampler.tiles != (1, 1) else 0
        if not arrays:
            arrays.append(np.frombuffer(pack_map(slot, sampler, texture), np.uint8))
            fields["first_map"] = address(arrays[0])
        grids.append(_grid(slot, sampler, texture))
        fields["like_first"] |= (grids[-1] == grids[0]) << MAP_SLOTS.index(slot)
    return Upload(fields, tuple(arrays))


def _grid(slot: str, sampler: Sampler, texture: Upload) -> Hashable:
    """Equal for maps whose texels are found at the same places, and weighed alike."""
    levels = tuple(texture.arrays[1][["width", "height"]].tolist())
    return placement(slot, sampler), levels, sampler.tiles, sampler.smooth, sampler.repeat
