"""A tile's list of fragments: where each lies, whether it still shows, and how its colour gets into the tile."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, load, store_where
from p3d_cpu.records import LANES
from p3d_cpu.shading import ADD, BLEND, CUTOUT
from p3d_cpu.triples import Triple, clamped, scaled
from p3d_cpu.vector import Vec, bits, clamp, maximum, where
from p3d_software._kernels.layout import TILE, Draw, View
from p3d_software._kernels.pixels import pack, unpack
from p3d_software._kernels.tile_layout import Tile
from p3d_software._kernels.translucency import insert, wanted

WHOLE_BLOCK = 0xFFFF


@inline
def blend_of(view: View, draw: Draw) -> tuple[int, bool]:
    """How a draw's fragments get into the tile, and whether each pixel sorts them. A shadow map cuts them out."""
    blend = draw.material.blend if address_of(view.pixels) else CUTOUT
    return blend, blend == BLEND and view.unsorted != 0


@inline
def block_corner(tile: Tile, at: int) -> tuple[int, int]:
    """The column and the row, in the view, of the block that starts at this place in the tile."""
    return tile.left + (at >> 2 & TILE - 1), tile.top + (at // (4 * TILE) << 2)


@inline
def in_front(tile: Tile, at: int, z: Vec, record: int, is_unsorted: bool) -> int:
    """The lanes in which a fragment that is not opaque still shows. A cut-out may have come in front since the scan."""
    lanes = bits(z > load(tile.depths, at))
    return lanes & bits(wanted(tile, at // LANES, z, record)) if is_unsorted else lanes


@inline
def alpha_test(tile: Tile, record: Vec, at: int, mask: Vec, z: Vec, alpha: Vec) -> Vec:
    """The lanes in which a cut-out is solid and the nearest, which it then owns."""
    mask &= (alpha >= 0.5) & (z > load(tile.depths, at))
    store_where(tile.depths, at, mask, z)
    store_where(tile.owners, at, mask, record)
    return mask


@inline
def blend_into(tile: Tile, at: int, mask: Vec, color: Triple, alpha: Vec, additive: bool) -> None:
    """The tile is premultiplied. Added light covers as much as its brightest channel."""
    alpha = clamp(alpha, 0, 1)
    r, g, b = scaled(clamped(color, 255), alpha)
    cover, rest = where(additive, maximum(maximum(r, g), b), alpha * 255), where(additive, 1, 1 - alpha)
    red, green, blue, covered = unpack(load(tile.colors, at))
    mixed = pack(r + red * rest, g + green * rest, b + blue * rest, cover + covered * rest)
    store_where(tile.colors, at, mask, mixed)


@inline
def write(
    tile: Tile,
    record: Vec,
    at: int,
    mask: Vec,
    z: Vec,
    color: Triple,
    alpha: Vec,
    blend: int,
    is_unsorted: bool,
) -> None:
    """The colour runs from 0 to 255."""
    if blend <= CUTOUT:
        store_where(tile.colors, at, mask, pack(color[0], color[1], color[2], 255))
    elif is_unsorted:
        insert(tile, at // LANES, mask, z, record, color, alpha)
    else:
        blend_into(tile, at, mask, color, alpha, blend == ADD)
