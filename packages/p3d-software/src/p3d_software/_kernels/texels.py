"""Trilinear filtering in two steps: finding the texels and their weights, which make a tap, and reading them."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import (
    Pointer,
    address_of,
    as_ints,
    gather_square,
    load,
    load8,
    offset,
    prefetch,
    store,
)
from p3d_cpu.records import LANES
from p3d_cpu.sampler import cells_of_block, is_atlas, levels_of_block
from p3d_cpu.uploads import Texture
from p3d_cpu.vector import Vec, clamp, floats, ints, mask_of, mix_bytes, mix_square, to_int, where
from p3d_software._kernels.layout import MOST_LEVELS, MOST_TAPS
from p3d_software._kernels.pixels import lanes_of
from p3d_software._kernels.readers import draw_at, packet_at, tap_at, tile_at
from p3d_software._kernels.tile_layout import Packet, Tap, Tile


@inline
def store_tap(texture: Texture, k: int, u: Vec, v: Vec, cell: Vec, detail: Vec, tap: Tap) -> None:
    """For level `k`, from `cells_of_block` and `levels_of_block`."""
    # Places are in 256ths, from the centre of the cell's border; or from its edge, to find the nearest texel.
    level, first = texture.levels[k], where(texture.smooth != 0, floats(128.5), 256)
    x, y = to_int(u * level.scale[0] + first), to_int(v * level.scale[1] + first)
    at = (y >> 8) * level.pitch + (x >> 8) + level.start
    store(tap.at, 0, at + cell * level.cell_size if is_atlas(texture) else at)
    if texture.smooth:
        store(tap.across, 0, x)
        store(tap.down, 0, y)
    if k:
        store(tap.share, 0, clamp(detail - 256 * (k - 1), 0, 256))


@inline
def read_tap(texture: Texture, k: int, tap: Tap, out: Pointer) -> None:
    """RGBA bytes, packed in each lane. The texture is not `linear`."""
    texels, pitch = texture.texels, texture.levels[k].pitch
    if texture.smooth:
        # Eight lanes at a time, since the texels of sixteen do not fit in the registers.
        for at in range(0, LANES, 8):
            square = gather_square(texels, offset(tap.at, at), pitch)
            store(out, at, mix_square(square, load8(tap.across, at), load8(tap.down, at)))
    else:
        for at in range(LANES):
            out[at] = texels[tap.at[at]]


@inline
def sample_block(tile: Tile, texture: Texture, u: Vec, v: Vec, squared_span: Vec) -> Vec:
    """Both steps at once, for a caller that has only one block."""
    detail, finest, coarsest = levels_of_block(texture, squared_span, mask_of(-1))
    (u, v, cell), tap, found = (
        cells_of_block(texture, u, v),
        tap_at(address_of(tile.taps)),
        as_ints(tile.spare),
    )
    texels = ints(0)
    for level in range(finest, coarsest + 1):
        store_tap(texture, level, u, v, cell, detail, tap)
        read_tap(texture, level, tap, found)
        texels = load(found, 0) if level == finest else mix_bytes(texels, load(found, 0), load(tap.share, 0))
    return texels


@inline
def _read_one_level(tile: Tile, texture: Texture, packets: Packet, count: int) -> None:
    taps = tap_at(address_of(tile.taps))
    for k in range(count):
        u, v, cell = cells_of_block(texture, load(packets[k].u, 0), load(packets[k].v, 0))
        store_tap(texture, 0, u, v, cell, ints(0), taps[k])
        prefetch(offset(texture.texels, taps[k].at[LANES - 1]))
    for k in range(count):
        read_tap(texture, 0, taps[k], packets[k].texels)


@inline
def _read_levels(tile: Tile, texture: Texture, first: int, end: int) -> int:
    """For the packets from `first` on, as far as their taps fit. Returns the next."""
    packets, taps, used, k = packet_at(address_of(tile.packets)), tap_at(address_of(tile.taps)), 0, first
    while k < end and used + MOST_LEVELS <= MOST_TAPS:
        packet, mask = packets[k], lanes_of(tile.packet_places[k] >> 16)
        detail, finest, coarsest = levels_of_block(texture, load(packet.squared_span, 0), mask)
        u, v, cell = cells_of_block(texture, load(packet.u, 0), load(packet.v, 0))
        for level in range(finest, coarsest + 1):
            store_tap(texture, level, u, v, cell, detail, taps[used])
            prefetch(offset(texture.texels, taps[used].at[LANES - 1]))
            tile.tap_owners[used], used = k << 8 | level << 1 | (level == finest), used + 1
        k += 1
    for at in range(used):
        owner, spare = tile.tap_owners[at], as_ints(tile.spare)
        out = packets[owner >> 8].texels
        read_tap(texture, owner >> 1 & 127, taps[at], out if owner & 1 else spare)
        if not owner & 1:
            store(out, 0, mix_bytes(load(out, 0), load(spare, 0), load(taps[at].share, 0)))
    return k


def texels(tile_address: int, draw_address: int, count: int) -> None:
    """Reads the draw's texture for each of the packets that wait."""
    tile, texture, k = tile_at(tile_address), draw_at(draw_address).maps.color, 0
    while k < count:
        if texture.level_count > 1:
            k = _read_levels(tile, texture, k, count)
        else:
            _read_one_level(tile, texture, packet_at(address_of(tile.packets))[k], min(count - k, MOST_TAPS))
            k += MOST_TAPS
