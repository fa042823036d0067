"""A tile's list of fragments: where each lies, whether it still shows, and how its colour gets into the tile."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, load, store_where
from p3d_cpu.records import LANES
from p3d_cpu.shading import ADD, CUTOUT, OPAQUE
from p3d_cpu.triples import Triple, clamped, scaled
from p3d_cpu.vector import Vec, clamp, maximum, where
from p3d_software._kernels.layout import FLAG_BITS, TILE, UNSORTED, InstanceData, Tile, Triangle, View
from p3d_software._kernels.pixels import depth_at, pack, to_byte, unpack
from p3d_software._kernels.readers import instance_at
from p3d_software._kernels.translucency import insert, wanted

SOLID = -0x1000000
WHOLE_BLOCK = 0xFFFF


@inline
def instance_of(view: View, t: Triangle) -> InstanceData:
    return instance_at(address_of(view.triangles[t.placed >> FLAG_BITS]))  # type: ignore[no-any-return]


@inline
def block_corner(tile: Tile, at: int) -> tuple[int, int]:
    """The column and the row, in the view, of the block that starts at this place in the tile."""
    return tile.left + (at >> 2 & TILE - 1), tile.top + (at // (4 * TILE) << 2)


@inline
def depth_test(tile: Tile, t: Triangle, record: int, at: int, mask: Vec, blend: int) -> tuple[Vec, Vec]:
    """A fragment's depth, and the lanes in which it still shows."""
    z = load(tile.depths, at)
    if blend != OPAQUE:
        # A cut-out earlier in this list may have come in front since the scan.
        left, top = block_corner(tile, at)
        nearest, z = z, depth_at(t, left, top)
        mask &= z > nearest
        if t.placed & UNSORTED:
            mask &= wanted(tile, at // LANES, z, record)
    return z, mask


@inline
def alpha_test(tile: Tile, record: int, at: int, mask: Vec, z: Vec, alpha: Vec) -> Vec:
    """The lanes in which a cut-out is solid, which it then owns."""
    mask &= alpha >= 0.5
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
    mixed = pack(r + red * rest, g + green * rest, b + blue * rest) | to_byte(cover + covered * rest) << 24
    store_where(tile.colors, at, mask, mixed)


@inline
def write(
    tile: Tile, t: Triangle, record: int, at: int, mask: Vec, z: Vec, color: Triple, alpha: Vec, blend: int
) -> None:
    """The colour runs from 0 to 255."""
    if blend <= CUTOUT:
        store_where(tile.colors, at, mask, pack(color[0], color[1], color[2]) | SOLID)
    elif t.placed & UNSORTED:
        insert(tile, at // LANES, mask, z, record, color, alpha)
    else:
        blend_into(tile, at, mask, color, alpha, blend == ADD)
