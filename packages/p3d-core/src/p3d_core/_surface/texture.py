"""Textures as values: where the pixels come from, and how they are read. Nothing is loaded here."""

import functools
from dataclasses import dataclass, field, replace
from os import PathLike, fsdecode
from typing import Any, Protocol, TypeAlias
from unicodedata import east_asian_width

import numpy as np

from p3d_core import _hooks, checks
from p3d_core._geometry.arrays import Array, Bytes, content_key, sealed
from p3d_core._surface.color import ColorLike, parse_color
from p3d_core._surface.palette import Color, white
from p3d_core._surface.pixels import array_pixels


@dataclass(frozen=True, slots=True)
class FileSource:
    path: str


@dataclass(frozen=True, slots=True)
class UrlSource:
    url: str


@dataclass(frozen=True, slots=True)
class EncodedSource:
    """The bytes of an image file. The name is for messages."""

    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class PixelSource:
    """RGBA pixels, compared by their key."""

    pixels: Bytes = field(repr=False, compare=False)
    key: str


@dataclass(frozen=True, slots=True)
class TextSource:
    """Lines of text, centred in their image."""

    lines: tuple[str, ...]
    color: Color = white

    @property
    def rough_size(self) -> tuple[float, float]:
        """Width and height in font sizes, as well as they can be told with no font."""
        # CJK characters and emoji are about square.
        widths = [
            0.55 * len(line) + 0.45 * (0 if line.isascii() else [*map(east_asian_width, line)].count("W"))
            for line in self.lines
        ]
        return max(*widths, 0.5), 1.2 * len(self.lines)

    @property
    def font_pixels(self) -> float:
        """The font's size in the image: less for a long text, so that the image stays small."""
        return min(96, 2000 / max(self.rough_size))


@dataclass(frozen=True, slots=True, eq=False)
class ViewSource:
    """Another view, drawn for the frame that shows it."""

    view: Any
    """A `View`, whose module lies above this one."""
    size: tuple[int, int]


Source: TypeAlias = FileSource | UrlSource | EncodedSource | PixelSource | TextSource | ViewSource
UvMatrix: TypeAlias = tuple[float, float, float, float, float, float]


@dataclass(frozen=True, slots=True)
class Texture:
    """An image for shapes, with the way to read it. `texture(...)` and `checker(...)` make one."""

    _source: Source
    smooth: bool | None = None
    repeat: bool | None = None
    mipmaps: bool = True
    tiles: tuple[int, int] = (1, 1)
    _uv_set: int = 0
    _uv_matrix: UvMatrix | None = None
    """For a model's maps: see `Sampler`."""


class PillowImage(Protocol):
    def getbands(self) -> tuple[str, ...]: ...


TextureLike: TypeAlias = Texture | str | PathLike[str] | Array | PillowImage

_A_TEXTURE = "a path, URL, Pillow image, uint8 array or p3d.checker(a, b)"
_CHECKER_SIDE = 512


def texture(
    src: TextureLike,
    *,
    smooth: bool | None = None,
    repeat: bool | None = None,
    mipmaps: bool = True,
    tiles: tuple[int, int] = (1, 1),
) -> Texture:
    """A path, URL, embedded name, Pillow image or uint8 array, converted once for use on many shapes.

    `smooth=False` keeps pixel art sharp; `None` follows the `Rendering`. `repeat=None` repeats only on shapes
    whose coordinates leave 0..1. `mipmaps` keep distant surfaces from glittering. `tiles` declares an atlas
    of (columns, rows) cells, which never mix at any distance.

    >>> blocks = texture(np.zeros((32, 64, 3), np.uint8), smooth=False, tiles=(4, 2))
    """
    if not isinstance(tiles, tuple | list) or len(tiles) != 2:
        raise TypeError(f"texture: tiles must be (columns, rows), got {checks.describe(tiles)}")
    columns, rows = (checks.whole("texture", "tiles", count, 1, 8192) for count in tiles)
    return replace(
        to_texture("texture", src),
        smooth=None if smooth is None else checks.flag("texture", "smooth", smooth),
        repeat=None if repeat is None else checks.flag("texture", "repeat", repeat),
        mipmaps=checks.flag("texture", "mipmaps", mipmaps),
        tiles=(columns, rows),
    )


def checker(a: ColorLike, b: ColorLike, squares: int = 8) -> Texture:
    """A chessboard, `squares` on a side, with colour `a` at its top left.

    >>> crate = p3d.textured_cube(checker(p3d.white, p3d.red, 4), 1)
    """
    squares = checks.whole("checker", "squares", squares, 1, 8192)
    return _checker(_rgba("a", a), _rgba("b", b), squares)


def _rgba(name: str, color: object) -> tuple[float, ...]:
    paint, alpha = parse_color("checker", color, name)
    return *paint, 255 if alpha is None else 255 * alpha


@functools.lru_cache(16)
def _checker(a: tuple[float, ...], b: tuple[float, ...], squares: int) -> Texture:
    # Many texels to a square, so that smoothing leaves the edges crisp.
    texels = max(_CHECKER_SIDE // squares, min(8, 2048 // squares), 1)
    odd = (np.arange(squares).repeat(texels) % 2).astype(bool)
    first, second = np.rint([a, b]).astype(np.uint8).view(np.uint32)
    board = np.where(odd[:, None] ^ odd, second, first)
    return texture_of_pixels(board[..., None].view(np.uint8))


def to_texture(function: str, src: object, name: str = "src", wanted: str = _A_TEXTURE) -> Texture:
    """A user's texture, in any of its forms."""
    if isinstance(src, Texture):
        return src
    if isinstance(src, np.ndarray):
        return texture_of_pixels(array_pixels(src, f"{function}: {name}"))
    foreign: Texture | None = _hooks.foreign_texture(src, f"{function}: {name}")
    if foreign is not None:
        return foreign
    if isinstance(src, str) and src[:8].lower().startswith(("http://", "https://")):
        return Texture(UrlSource(src))
    if isinstance(src, str | PathLike):
        return _texture_of_file(_hooks.absolute_path(fsdecode(src)))
    fix = ": call it" if callable(src) else ""
    raise TypeError(f"{function}: {name} must be {wanted}, got {checks.describe(src)}{fix}")


@functools.lru_cache(1024)
def _texture_of_file(path: str) -> Texture:
    return Texture(FileSource(path))


def texture_of_pixels(pixels: Bytes) -> Texture:
    """A texture that takes over an RGBA array."""
    pixels = sealed(pixels, np.uint8)
    return Texture(PixelSource(pixels, content_key(pixels)))
