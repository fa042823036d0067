"""Two ways to lay the sphere of directions on an image: equirectangular and octahedral."""

import functools

import numpy as np

from p3d_core._geometry.arrays import Array, unit_rows

# For each of the four texels of a bilinear read: its index and its weight.
_Taps = list[tuple[Array, Array]]


def equirect_directions(height: int, width: int) -> Array:
    """(height, width, 3), through the centres of the texels. +Y is on top, −Z in the middle, and +X to its right."""
    polar = (np.arange(height)[:, None] + 0.5) * np.pi / height
    azimuth = ((np.arange(width) + 0.5) / width - 0.5) * 2 * np.pi
    x, y, z = np.sin(polar) * np.sin(azimuth), np.cos(polar), -np.sin(polar) * np.cos(azimuth)
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1)


def solid_angles(height: int, width: int) -> Array:
    """(height,): that of one texel in each row."""
    result: Array = -np.diff(np.cos(np.linspace(0, np.pi, height + 1))) * 2 * np.pi / width
    return result


def equirect_resized(pixels: Array, height: int) -> Array:
    """(height, 2 × height, 3), with the same light from each part of the sphere."""
    if pixels.shape[:2] == (height, 2 * height):
        return pixels
    rows = _area_means(pixels, *(-np.cos(np.linspace(0, np.pi, n + 1)) for n in (len(pixels), height)))
    edges = (np.linspace(0, 1, n + 1) for n in (pixels.shape[1], 2 * height))
    return _area_means(rows.swapaxes(0, 1), *edges).swapaxes(0, 1).copy()


def _area_means(rows: Array, old_edges: Array, new_edges: Array) -> Array:
    overlaps = np.diff(np.clip(old_edges, new_edges[:-1, None], new_edges[1:, None]), axis=1)
    return np.tensordot((overlaps / np.diff(new_edges)[:, None]).astype(np.float32), rows, 1)


def equirect_sample(pixels: Array, directions: Array) -> Array:
    """Bilinear, for unit directions."""
    return _blended(pixels, _equirect_taps(pixels.shape, directions))


def to_octahedral(pixels: Array, side: int) -> Array:
    """(side, side, 3), from an equirectangular image."""
    return _blended(pixels, _octahedral_taps(pixels.shape, side))


@functools.lru_cache(7)
def _octahedral_taps(size: tuple[int, ...], side: int) -> _Taps:
    """They are kept for a sky whose sun moves."""
    return _equirect_taps(size, octahedral_directions(side))


def _equirect_taps(size: tuple[int, ...], directions: Array) -> _Taps:
    height, width = size[:2]
    x, y, z = np.moveaxis(directions, -1, 0)
    columns = (np.arctan2(x, -z) / (2 * np.pi) + 0.5) * width - 0.5
    rows = np.arccos(np.clip(y, -1, 1)) / np.pi * height - 0.5
    return _taps(size, np.clip(rows, 0, height - 1), columns)


def octahedral_directions(side: int) -> Array:
    """(side, side, 3). The outer texels' centres lie on the map's edges, so filtering needs no wrapping."""
    z, x = np.meshgrid(*[np.linspace(-1, 1, side, dtype=np.float32)] * 2, indexing="ij")
    y = 1 - np.abs(x) - np.abs(z)
    x, z = _folded(x, y, z)
    return unit_rows(np.stack([x, y, z], axis=-1))


def octahedral_sample(pixels: Array, directions: Array) -> Array:
    """Bilinear. The directions may have any length."""
    x, y, z = np.moveaxis(directions / np.abs(directions).sum(axis=-1, keepdims=True), -1, 0)
    columns, rows = ((each + 1) / 2 * (len(pixels) - 1) for each in _folded(x, y, z))
    return _blended(pixels, _taps(pixels.shape, rows, columns))


def _folded(x: Array, y: Array, z: Array) -> tuple[Array, Array]:
    """The lower half of the octahedron goes to the corners of the square, and back."""
    return (
        np.where(y < 0, np.copysign(1 - np.abs(z), x), x),
        np.where(y < 0, np.copysign(1 - np.abs(x), z), z),
    )


def _taps(size: tuple[int, ...], rows: Array, columns: Array) -> _Taps:
    height, width = size[:2]
    top, left = np.floor(rows), np.floor(columns)
    down, across = (rows - top)[..., None], (columns - left)[..., None]
    return [
        (np.clip(top + i, 0, height - 1).astype(np.intp) * width + (left + j).astype(np.intp) % width, a * b)
        for i, a in enumerate((1 - down, down))
        for j, b in enumerate((1 - across, across))
    ]


def _blended(pixels: Array, taps: _Taps) -> Array:
    texels = pixels.reshape(-1, 3)
    return functools.reduce(np.add, (texels.take(indices, 0) * weights for indices, weights in taps))
