"""Kinds of block, and the atlas that is made of their pictures."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import p3d
from p3d.backend import image_pixels
from p3d_core.checks import finite, is_masked, whole
from p3d_kits._values import levels, rgba

MOST_KINDS = 255
BRIGHTEST = 15
"""The highest level of light."""
OPAQUE = BRIGHTEST + 1


@dataclass(frozen=True, eq=False)
class Block:
    """A kind of block. `look`, `top` and `bottom` are each a colour, a Pillow image or a uint8 array.

    Where a picture's alpha is below a half, the block has holes, as leaves do. With an `alpha` below 1 it is
    translucent, in its mean colour, as water is. What is not `solid` stops no character and no ray.

    In `Voxels` with `light=True`, it is a lamp if its `light`, up to 15, is more than 0. A `level` makes a
    liquid that fills this share of its cell. Liquids of one colour join, under a surface that slopes between them,
    and down to a quarter of its level beside air.

    >>> grass = Block(p3d.brown, top=p3d.green)
    >>> water = Block(p3d.blue, alpha=0.6, solid=False)
    >>> puddle = Block(p3d.blue, alpha=0.6, solid=False, level=0.2)
    >>> lamp = Block(p3d.yellow, glowing=True, light=14)
    """

    look: Any
    _: KW_ONLY
    top: Any = None
    bottom: Any = None
    alpha: float = 1
    solid: bool = True
    glowing: bool = False
    light: int = 0
    level: float | None = None

    def __post_init__(self) -> None:
        if not 0 < finite("Block", "alpha", self.alpha) <= 1:
            raise ValueError(f"Block: alpha must be more than 0 and at most 1, got {self.alpha}")
        self._pictures()
        if _is_color(self.look):
            object.__setattr__(self, "alpha", min(self.alpha, rgba(levels("Block", self.look))[3] / 255))
        object.__setattr__(self, "light", whole("Block", "light", self.light, 0, BRIGHTEST))
        if self.level is not None:
            if not 0 < finite("Block", "level", self.level) <= 1:
                raise ValueError(f"Block: level must be more than 0 and at most 1, got {self.level}")
            if self.solid or self.alpha == 1:
                raise ValueError("Block: only a liquid has a level: give it solid=False and an alpha below 1")

    def _pictures(self) -> list[NDArray[np.uint8]]:
        """Side, top and bottom, as RGBA."""
        return [_picture(self.look if each is None else each) for each in (self.look, self.top, self.bottom)]


def _is_color(look: Any) -> bool:
    return not _is_pillow_image(look) and getattr(look, "ndim", 1) == 1


def _is_pillow_image(look: Any) -> bool:
    """Told without Pillow, which a browser lacks."""
    return hasattr(look, "getbands")


def _picture(look: Any) -> NDArray[np.uint8]:
    if isinstance(look, np.ndarray) and look.ndim > 1:
        if look.dtype != np.uint8 or look.ndim != 3 or look.shape[2] not in (3, 4) or not look.size:
            raise ValueError(
                f"Block: a picture must be uint8 (height, width, 3 or 4), got {look.dtype} {look.shape}"
            )
        picture = np.full((*look.shape[:2], 4), 255, np.uint8)
        picture[..., : look.shape[2]] = look
        if is_masked(look):
            picture[np.ma.getmaskarray(look).any(axis=2)] = 0
        return picture
    if _is_pillow_image(look):
        return image_pixels(look, "Block: the picture")
    try:
        color = levels("Block", look)
    except (TypeError, ValueError) as error:
        raise type(error)(
            f"Block: a look must be a colour, a Pillow image or a uint8 array, got {look!r}"
        ) from None
    return np.array([[[*map(round, color[:3]), 255]]], np.uint8)


def _stretched(picture: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    rows, columns = ((2 * np.arange(side) + 1) * size // (2 * side) for size in picture.shape[:2])
    result: NDArray[np.uint8] = picture.take(rows, 0).take(columns, 1)
    return result


class Layer(NamedTuple):
    """Blocks that share a mesh."""

    texture: Any
    """`None` for a translucent kind, which has a `color` instead."""
    color: Any
    alpha: float
    glowing: bool


class Palette:
    """Tables with a row for each block number. Row 0 is air."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        pictures = [picture for block in blocks for picture in block._pictures()]
        side = max(max(picture.shape[:2]) for picture in pictures)
        self.columns = math.isqrt(len(pictures) - 1) + 1
        cells = np.full((self.columns**2, side, side, 4), 255, np.uint8)
        cells[: len(pictures)] = [_stretched(picture, side) for picture in pictures]
        cells[..., 3] = 255 * (cells[..., 3] >= 128)
        atlas = (
            cells.reshape(self.columns, self.columns, side, side, 4)
            .swapaxes(1, 2)
            .reshape(self.columns * side, -1, 4)
        )
        # An atlas with no holes is drawn faster, so the solid kinds get one of their own.
        textures = [
            p3d.texture(pixels, smooth=False, repeat=False, tiles=(self.columns, self.columns))
            for pixels in (atlas[..., :3], atlas)
        ]
        self.layers: list[Layer] = []
        self.layer: NDArray[np.intp] = np.zeros(MOST_KINDS + 1, np.intp)
        self.opaque: NDArray[np.bool_] = np.zeros(MOST_KINDS + 1, bool)
        self.solid: list[bool] = [False, *(block.solid for block in blocks)]
        self._textured = np.array([False, *(block.alpha == 1 for block in blocks)])
        self.liquid = np.array([False, *(block.level is not None for block in blocks)])
        self.has_liquids = bool(self.liquid.any())
        self.level: NDArray[np.float32] = np.ones(MOST_KINDS + 1, np.float32)
        self.body: NDArray[np.uint8] = np.arange(MOST_KINDS + 1, dtype=np.uint8)
        """Its own number, or that of the first liquid of its colour. One body has no faces inside it."""
        liquids: dict[int, int] = {}
        for row, block in enumerate(blocks, 1):
            own = cells[3 * row - 3 : 3 * row]
            holed = bool(own[..., 3].min() == 0)
            layer = Layer(textures[holed], p3d.white, 1, block.glowing)
            if block.alpha < 1:
                layer = Layer(
                    None, p3d.Color(*own[..., :3].mean(axis=(0, 1, 2)).tolist()), block.alpha, block.glowing
                )
            if layer not in self.layers:
                self.layers.append(layer)
            self.layer[row], self.opaque[row] = self.layers.index(layer), block.alpha == 1 and not holed
            if block.level is not None:
                self.level[row], self.body[row] = (
                    block.level,
                    liquids.setdefault(self.layers.index(layer), row),
                )
        lights = np.pad([block.light for block in blocks], (1, MOST_KINDS - len(blocks)))
        self.optics = (lights + OPAQUE * self.opaque).astype(np.uint8).tobytes()
        """Its light, plus `OPAQUE` if no other light gets through it."""

    def textures_differ(self, old: NDArray[np.uint8], new: NDArray[np.uint8]) -> bool:
        """Whether more has changed than air and translucent blocks, which hide no faces of others."""
        return bool(((old != new) & (self._textured.take(old) | self._textured.take(new))).any())
