"""A view's panorama in the form that `panorama` reads."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Environment as FrameEnvironment
from p3d.backend import Residency
from p3d_cpu.records import POINTER, Field, Float, Int, IntsAt, Record, address
from p3d_cpu.uploads import LARGEST_FLOAT, checked, in_range

# Words are indexed by int32, and a texel has two.
_MOST_TEXELS = 1 << 29


class Radiance(Record):
    """An image of linear light, in bfloat16: a texel is red, green, 0 and blue.

    Each row has a copy of its last texel before it, and of its first after it. The last row is there twice.
    """

    texels: IntsAt
    width: Int
    height: Int


class Environment(Record):
    """All are 0 in a view that has none."""

    pixels: Radiance
    reflections: Annotated[Radiance, POINTER]
    reflection_count: Int
    strength: Float
    cos: Float
    sin: Float
    """Of its turn about Y."""
    irradiance: Annotated[Any, Field("f", 27)]
    """The spherical harmonics of `Panorama.irradiance`."""


def pack_environment(
    environment: FrameEnvironment | None, held: Residency, *, pixels: bool, reflections: bool
) -> tuple[bytes, list[Any]]:
    """An `Environment`, and the arrays that it points to. Its images are uploaded only if they are asked for."""
    if environment is None:
        return b"", []
    panorama, turn = environment.panorama, math.radians(environment.turn)
    fields: dict[str, Any] = {}
    arrays = []
    if pixels:
        arrays.append(held.get((panorama.key, "pixels"), lambda: _upload([panorama.pixels])))
        fields["pixels"] = arrays[-1][0].tobytes()
    if reflections:
        arrays.append(held.get((panorama.key, "reflections"), lambda: _upload(panorama.reflections)))
        fields |= {"reflections": address(arrays[-1][0]), "reflection_count": len(arrays[-1][0])}
    record = Environment.pack(
        strength=in_range(environment.strength),
        cos=math.cos(turn),
        sin=math.sin(turn),
        irradiance=panorama.irradiance.ravel().tolist(),
        **fields,
    )
    return record, arrays


def _upload(images: Sequence[NDArray[np.float32]]) -> tuple[list[NDArray[Any]], int]:
    """A table of `Radiance` records, and then their texels."""
    texels = [_texels(checked("panorama", image, np.float32, -1, -1, 3)) for image in images]
    table = np.array([(address(each), each.shape[1] - 2, len(each) - 1) for each in texels], Radiance.dtype())
    return [table, *texels], sum(each.nbytes for each in texels)


def _texels(image: NDArray[np.float32]) -> NDArray[np.uint16]:
    height, width = image.shape[:2]
    if not image.size or (height + 1) * (width + 2) > _MOST_TEXELS:
        raise ValueError(f"the frame has a panorama of {width}×{height} texels")
    texels = np.zeros((height + 1, width + 2, 4), "<u2")
    for channel, place in enumerate((0, 1, 3)):
        texels[:-1, 1:-1, place] = (
            np.minimum(image[..., channel], LARGEST_FLOAT).view(np.uint32) + 0x8000 >> 16
        )
    texels[-1] = texels[-2]
    texels[:, 0], texels[:, -1] = texels[:, -2], texels[:, 1]
    return texels
