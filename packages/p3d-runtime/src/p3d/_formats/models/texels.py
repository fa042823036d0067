"""Arithmetic on RGBA images, for maps that a file stores in another form than p3d draws from."""

from collections.abc import Callable, Iterator

import numpy as np

from p3d_core._geometry.arrays import Array, Bytes
from p3d_core._pbr.brdf import DIELECTRIC_F0
from p3d_core._surface.srgb import to_linear, to_srgb

LEVELS = np.arange(256) / 255
LINEAR_LEVELS = to_linear(LEVELS)
WHITE = np.full((1, 1, 4), 255, np.uint8)
# Texels at a time: few enough to stay in the cache, and to bound the memory.
_PIECE = 1 << 16
# The relief of a bump map, from black to white, as a share of the image's width.
_RELIEF = 1 / 256


def as_bytes(levels: Array) -> Bytes:
    result: Bytes = np.rint(255 * np.clip(levels, 0, 1)).astype(np.uint8)
    return result


def sample(pixels: Bytes) -> Bytes:
    """(N, 4): some thousands of texels from all over."""
    height, width = pixels.shape[:2]
    return pixels[:: height // 61 | 1, :: width // 61 | 1].reshape(-1, 4)


def resized(pixels: Bytes, height: int, width: int) -> Bytes:
    """By bilinear interpolation."""
    if pixels.shape[:2] in ((1, 1), (height, width)):
        return np.broadcast_to(pixels, (height, width, pixels.shape[2]))
    above, below, down = _neighbours(pixels.shape[0], height)
    left, right, across = _neighbours(pixels.shape[1], width)
    result = np.empty((height, width, pixels.shape[2]), np.uint8)
    for rows in _rows(height, max(width, pixels.shape[1])):
        mixed = _mixed(pixels[above[rows]], pixels[below[rows]], down[rows, None, None])
        result[rows] = _mixed(mixed.take(left, axis=1), mixed.take(right, axis=1), across[:, None])
    return result


def _neighbours(old: int, new: int) -> tuple[Array, Array, Array]:
    """For each new texel, the old ones on either side, and the share of the second in 256ths."""
    places = ((np.arange(new) + 0.5) * (old / new) - 0.5).clip(0, old - 1)
    before = places.astype(np.intp)
    return before, np.minimum(before + 1, old - 1), np.rint(256 * (places - before)).astype(np.uint16)


def _mixed(first: Array, second: Array, share: Array) -> Array:
    result: Array = (first * (256 - share) + second * share + 128) >> 8
    return result


def _rows(height: int, width: int) -> Iterator[slice]:
    step = _PIECE // width + 1
    return (slice(start, start + step) for start in range(0, height, step))


def _by_rows(like: Bytes, channels: Callable[[slice], list[Array | int]]) -> Bytes:
    result = np.empty(like.shape, np.uint8)
    for rows in _rows(*like.shape[:2]):
        for k, values in enumerate(channels(rows)):
            result[rows, :, k] = values
    return result


def packed(*channels: tuple[Bytes, int, Bytes | None]) -> Bytes:
    """An image from four channels of images of one size, each with a table of its new levels, or `None`."""

    def own(rows: slice) -> list[Array | int]:
        return [
            pixels[rows, :, k] if table is None else table.take(pixels[rows, :, k])
            for pixels, k, table in channels
        ]

    return _by_rows(channels[0][0], own)


def with_alpha(pixels: Bytes, alpha: Bytes | int) -> Bytes:
    result = pixels.copy()
    result[..., 3] = alpha
    return result


def is_normal_map(pixels: Bytes) -> bool:
    """Its directions average to straight out, which is lavender. A map of heights is grey."""
    red, green, blue = sample(pixels)[:, :3].mean(axis=0).tolist()
    return bool(max(abs(red - 128), abs(green - 128)) < 40 and blue > max(red, green) + 40)


def normals_from_heights(pixels: Bytes, channel: int, scale: float) -> Bytes:
    """A normal map from central differences. Slopes stop at 45°, and the normals are not of unit length."""
    heights = np.pad(pixels[..., channel], 1, "edge")
    table = as_bytes(0.5 + np.arange(-255, 256) / (4 * 255) * (scale * _RELIEF * pixels.shape[1]))

    def own(rows: slice) -> list[Array | int]:
        near = heights[rows.start : rows.stop + 2].astype(np.int16)
        to_left, downwards = near[1:-1, :-2] - near[1:-1, 2:], near[2:, 1:-1] - near[:-2, 1:-1]
        return [table.take(to_left + 255), table.take(downwards + 255), 255, 255]

    return _by_rows(pixels, own)


def metal_share(specular: Array) -> Array:
    """What a specular colour has beyond that of a dielectric, from 0 to 1. In glTF's model only metal gives that."""
    return ((specular - DIELECTRIC_F0) / (1 - DIELECTRIC_F0)).clip(0, 1)


def base_color(diffuse: Array, specular: Array) -> Array:
    """The base colour that reflects as much as these two linear colours do together."""
    result: Array = diffuse + (1 - diffuse) * metal_share(specular)
    return result


def base_colors(diffuse: Bytes, specular: Bytes, diffuse_factor: Array, specular_factor: Array) -> Bytes:
    """`base_color` of two sRGB images of one size, each times its linear factor."""
    tables = [
        as_bytes(to_srgb(base_color(d * LINEAR_LEVELS[:, None], s * LINEAR_LEVELS))).ravel()
        for d, s in zip(diffuse_factor, specular_factor, strict=True)
    ]

    def own(rows: slice) -> list[Array | int]:
        pairs = diffuse[rows].astype(np.uint16) << 8 | specular[rows]
        return [*(table.take(pairs[..., k]) for k, table in enumerate(tables)), diffuse[rows, :, 3]]

    return _by_rows(diffuse, own)


def metal_rough(base: Bytes, specular: Bytes, factor: Array, rough: tuple[Bytes, int, Bytes]) -> Bytes:
    """The map that goes with `base_colors`. The roughness is a channel, as for `packed`."""
    shares = [as_bytes(to_srgb(metal_share(level * LINEAR_LEVELS))) for level in factor]
    ratios = as_bytes(LINEAR_LEVELS[:, None] / LINEAR_LEVELS.clip(1e-9)).ravel()
    pixels, channel, table = rough

    def own(rows: slice) -> list[Array | int]:
        share = np.maximum.reduce([each.take(specular[rows, :, k]) for k, each in enumerate(shares)])
        whole = np.maximum(np.maximum(base[rows, :, 0], base[rows, :, 1]), base[rows, :, 2])
        metal = ratios.take(share.astype(np.uint16) << 8 | whole)
        return [255, table.take(pixels[rows, :, channel]), metal, 255]

    return _by_rows(base, own)
