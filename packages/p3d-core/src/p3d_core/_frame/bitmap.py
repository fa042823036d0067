"""Pixels for textures and sprites, with their mipmaps."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from p3d_core._geometry.arrays import Array, Bytes, content_key, sealed
from p3d_core._surface.srgb import to_linear, to_srgb
from p3d_core._surface.texture import UvMatrix

if TYPE_CHECKING:
    from p3d_core._frame.frame import Frame

Opacity = Literal["opaque", "cutout", "blend"]
Encoding = Literal["display", "srgb", "data"]

_LINEAR_WHITE = 16_380


@dataclass(frozen=True, eq=False)
class Bitmap:
    """An image. `Bitmap.of(pixels)` makes one."""

    pixels: Bytes
    """uint8 (height, width, 4), contiguous and read-only: row 0 on top, straight alpha."""
    key: str
    """Equal for equal pixels, in every process."""

    @staticmethod
    def of(pixels: Bytes) -> "Bitmap":
        """Take over an RGBA array."""
        pixels = sealed(pixels, np.uint8)
        return Bitmap(pixels, content_key(pixels))

    @cached_property
    def opacity(self) -> Opacity:
        """`"opaque"` if alpha is all 255, `"cutout"` if it is only 0 and 255, else `"blend"`."""
        alpha = np.ascontiguousarray(self.pixels[..., 3])
        if alpha.min() == 255:
            return "opaque"
        return "blend" if ((alpha != 0) & (alpha != 255)).any() else "cutout"

    @cached_property
    def mean(self) -> tuple[float, float, float, float]:
        """The mean colour of what is visible, and the mean alpha, from 0 to 1."""
        r, g, b, alpha = (_premultiplied(self).reshape(-1, 4).mean(axis=0) / 255).tolist()
        return (r / alpha, g / alpha, b / alpha, alpha) if alpha else (0.0, 0.0, 0.0, 0.0)


class Label(NamedTuple):
    """The text of a `label3d`, in the built-in font, centred in its bitmap as `words` are on their position."""

    lines: tuple[str, ...]
    size: float
    """The font's size, as a share of the bitmap's height."""
    color: tuple[float, float, float] = (255, 255, 255)
    """That of the letters in the bitmap, from 0 to 255. It is white unless they stand beside emoji."""


@dataclass(frozen=True, slots=True, eq=False)
class Sampler:
    """A bitmap, and how a batch reads it. (0, 0) is the top left corner, and (1, 1) the bottom right.

    A shrunken cut-out would vanish, as its alpha averages to less than a half. So with the feature
    `"cutout_coverage"` the test is hashed. At mipmap level λ, let (i, j) be the texel of level floor(λ) in which the
    point lies, and r the fractional part of 0.5 + 0.7548777 i + 0.5698403 j. The point is drawn where its alpha is at
    least 0.5 + 0.99 × (r − 0.5) × min(λ, 1).
    """

    bitmap: Bitmap
    smooth: bool = True
    """Bilinear if true, else the nearest texel."""
    repeat: bool = False
    """Whether coordinates wrap around. If not, they stop at the edge."""
    mipmaps: bool = False
    """Whether a shrunken texture is mixed from the two nearest of `levels()`."""
    tiles: tuple[int, int] = (1, 1)
    """Columns and rows of an atlas. Filtering must stay inside one cell, and inside the triangle's own."""

    frame: "Frame | None" = None
    """For a `view_texture`: draw this, and use the result as the one level. `bitmap` is then a stand-in with
    the right key and opacity. Only a backend that composes sees one; the core draws it for the others."""
    label: Label | None = None
    """What the bitmap says, for backends that write real text."""
    encoding: Encoding = "display"
    """`"display"` is filtered as it is. `"srgb"`, the colour or emission of a physically based surface, is decoded
    to linear light before it is filtered. `"data"` is numbers, and its alpha is ignored."""
    uv_set: int = 0
    """1 if it is read at `Mesh.uvs2`. The colour's texture is always read at `Mesh.uvs` as they are."""
    uv_matrix: UvMatrix | None = None
    """(a, b, x, c, d, y): it is read at (a u + b v + x, c u + d v + y)."""

    @property
    def key(self) -> str:
        """Equal while `levels()` is."""
        return f"{self.bitmap.key}/{self.tiles[0]}x{self.tiles[1]}{'m' * self.mipmaps}/{self.encoding}"

    def levels(self) -> list[Bytes]:
        """uint8 (rows, columns, height, width, 4) for each mipmap level, with **premultiplied** alpha.

        Each cell of the atlas is shrunk alone, to half its size rounded down, until it is one texel. This is
        worked out on each call, so keep the result under `key`. For `"srgb"`, premultiplying and shrinking are done
        in linear light, and the colours are then encoded again.
        """
        columns, rows = self.tiles
        # With nothing to premultiply or to shrink, decoding and encoding would change nothing.
        as_it_is = not self.mipmaps and self.bitmap.opacity == "opaque"
        pixels = self.bitmap.pixels if as_it_is else _PREPARED[self.encoding](self.bitmap)
        pixels = _stretch(_stretch(pixels, 0, rows), 1, columns)
        levels = [pixels.reshape(rows, -1, columns, pixels.shape[1] // columns, 4).swapaxes(1, 2)]
        while self.mipmaps and levels[-1].shape[2:4] != (1, 1):
            levels.append(_shrink(levels[-1]))
        return [_encoded(level) for level in levels] if self.encoding == "srgb" and not as_it_is else levels


def _without_alpha(bitmap: Bitmap) -> Bytes:
    return bitmap.pixels if bitmap.opacity == "opaque" else bitmap.pixels | np.array((0, 0, 0, 255), np.uint8)


def _in_linear_light(bitmap: Bitmap) -> Array:
    """Premultiplied, in the 14 bits that leave room to add four texels."""
    table = np.rint(to_linear(np.arange(256) / 255) * _LINEAR_WHITE).astype(np.uint16)
    light: Array = table.take(bitmap.pixels)
    light[..., 3] = bitmap.pixels[..., 3]
    if bitmap.opacity != "opaque":
        light[..., :3] = (light[..., :3] * light[..., 3:].astype(np.uint32) + 127) // 255
    return light


def _encoded(light: Array) -> Bytes:
    levels = np.rint(255 * to_srgb(np.arange(_LINEAR_WHITE + 1) / _LINEAR_WHITE)).astype(np.uint8)
    result: Bytes = levels.take(light)
    result[..., 3] = light[..., 3]
    return result


def _premultiplied(bitmap: Bitmap) -> Bytes:
    if bitmap.opacity == "opaque":
        return bitmap.pixels
    # Two channels at a time, in the halves of a uint32. The shifts divide by 255, rounded to the nearest.
    texels = np.ascontiguousarray(bitmap.pixels).view("<u4")
    alpha, lanes = texels >> 24, np.uint32(0x00FF00FF)
    red_blue, green = (texels & lanes) * alpha + 0x00800080, (texels >> 8 & 255) * alpha + 0x80
    red_blue = (red_blue + (red_blue >> 8 & lanes)) >> 8 & lanes
    result: Bytes = (red_blue | (green + (green >> 8)) & 0xFF00 | alpha << 24).view(np.uint8)
    return result


_PREPARED = {"display": _premultiplied, "srgb": _in_linear_light, "data": _without_alpha}


def _stretch(pixels: Bytes, axis: int, cells: int) -> Bytes:
    """Repeat a few rows or columns, so that all cells are the same size."""
    size = pixels.shape[axis]
    if size % cells == 0:
        return pixels
    edges, cell = np.rint(np.linspace(0, size, cells + 1)), size // cells + 1
    source = edges[:-1, None] + np.diff(edges)[:, None] * (np.arange(cell) + 0.5) / cell
    result: Bytes = pixels.take(source.astype(np.intp).ravel(), axis, mode="clip")
    return result


def _shrink(cells: Bytes) -> Bytes:
    sums, count = _halve(cells, 2)
    sums, across = _halve(sums, 3)
    count *= across
    result: Bytes = ((sums + count // 2) // count).astype(cells.dtype)
    return result


def _halve(cells: Array, axis: int) -> tuple[Array, int]:
    """Box-filtered sums along an axis, and the weight in each."""
    size, rows = cells.shape[axis], np.moveaxis(cells, axis, 0)
    if size == 1:
        return cells.astype(np.uint64), 1
    if size % 2 == 0:
        wide = np.uint16 if cells.dtype == np.uint8 else cells.dtype
        return np.moveaxis(np.add(rows[0::2], rows[1::2], dtype=wide), 0, axis), 2
    # An odd size does not pair up: each new texel covers parts of three old ones.
    half = size // 2
    i = np.arange(half, dtype=np.uint64).reshape(-1, 1, 1, 1, 1)
    sums = (half - i) * rows[0:-1:2] + np.uint64(half) * rows[1::2] + (i + 1) * rows[2::2]
    return np.moveaxis(sums, 0, axis), size
