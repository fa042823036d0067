"""Panoramas as textures in the format RGB9_E5, which every driver can filter, and the uniforms that read them."""

import numpy as np
from numpy.typing import NDArray

from p3d.backend import FrameView, Panorama

_MANTISSA_BITS, _BIAS, _LARGEST = 9, 15, 65_408
_STRIP_ROWS = 128


def shared_exponent(radiance: NDArray[np.float32]) -> NDArray[np.uint32]:
    """(..., 3) to RGB9_E5: three mantissas of 9 bits from the lowest bit up, and then their exponent."""
    red, green, blue = np.minimum(np.moveaxis(radiance, -1, 0), _LARGEST, order="C")
    # The factor picks the next exponent for a mantissa that would round up to 512.
    largest = np.maximum(np.maximum(red, green), np.maximum(blue, 2.0 ** (-_BIAS - 1))) * (1024 / 1023)
    exponents = np.frexp(largest)[1]
    scale = np.ldexp(np.float32(1), _MANTISSA_BITS - exponents)
    packed: NDArray[np.uint32] = (exponents + _BIAS).astype(np.uint32)
    for channel in (blue, green, red):
        packed = packed << _MANTISSA_BITS | np.minimum(np.rint(channel * scale), 511).astype(np.uint32)
    return packed


def sky_texels(panorama: Panorama, limit: int) -> NDArray[np.uint32]:
    """Its pixels, halved until they have at most `limit` on a side."""
    pixels = panorama.pixels
    for axis in (0, 1):
        while (size := pixels.shape[axis]) > limit:
            pixels = (pixels.take(range(0, size - 1, 2), axis) + pixels.take(range(1, size, 2), axis)) / 2
    return np.vstack(
        [shared_exponent(pixels[k : k + _STRIP_ROWS]) for k in range(0, len(pixels), _STRIP_ROWS)]
    )


def reflection_texels(panorama: Panorama) -> NDArray[np.uint32]:
    """All its reflection maps in one image."""
    places = _places(panorama)
    atlas = np.zeros(
        (max(y + side for _, y, side in places), max(x + side for x, _, side in places)), np.uint32
    )
    for (x, y, side), each in zip(places, panorama.reflections, strict=True):
        atlas[y : y + side, x : x + side] = shared_exponent(each)
    return atlas


def _places(panorama: Panorama) -> list[tuple[int, int, int]]:
    """The left, top and side of each map. The blurred ones stand in a column beside the sharp one."""
    first, *others = map(len, panorama.reflections)
    return [(0, 0, first), *[(first, sum(others[:k]), side) for k, side in enumerate(others)]]


def linear_light_fields(view: FrameView) -> dict[str, object]:
    """The fields of `View` for physically based shading, but for the lights."""
    rendering, environment = view.rendering, view.environment
    fields: dict[str, object] = {"linear_ambient": view.linear_ambient}
    fields["exposure"], fields["tone_map"] = rendering.exposure, rendering.tone_map
    if environment:
        fields["turn"], fields["strength"] = environment.matrix[::2, 0].tolist(), environment.strength
        fields["irradiance"] = [x for row in environment.panorama.irradiance.tolist() for x in (*row, 0)]
        maps = [(x + n / 2, y + n / 2, (n - 1) / 2, 0) for x, y, n in _places(environment.panorama)]
        fields["reflections"] = [x for row in maps for x in row]
    return fields
