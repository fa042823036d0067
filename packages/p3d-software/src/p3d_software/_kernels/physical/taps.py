"""Trilinear filtering in two steps: finding the texels and their weights, and reading them.

A model's maps are mostly of one size and lie on the same coordinates, so they can share the first step.
"""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, gather_pairs, gather_quads, load, offset, prefetch, store
from p3d_cpu.records import LANES
from p3d_cpu.sampler import cells_of_block, levels_of_block, map_uv
from p3d_cpu.uploads import Texture
from p3d_cpu.vector import (
    Vec,
    floats,
    ints,
    mask_of,
    maximum,
    minimum,
    mix_bytes,
    mix_halves,
    to_float,
)
from p3d_software._kernels.physical.layout import Taps
from p3d_software._kernels.physical.readers import map_at, taps_at, varyings_at
from p3d_software._kernels.readers import tap_at
from p3d_software._kernels.texels import read_tap, store_tap
from p3d_software._kernels.tile_layout import Tap

Pair = tuple[Vec, Vec]

# Four lanes, a digit for each, which lie in different rows and columns of the block.
_ONE_ON_EACH_SIDE = 0x178E


@inline
def _tap(taps: Taps, level: int) -> Tap:
    return tap_at(address_of(taps.levels))[level]  # type: ignore[no-any-return]


@inline
def _squared_span(texture: Texture, across: Pair, down: Pair) -> Vec:
    """The texels that a pixel spans, squared."""
    wide, high = floats(texture.levels.width * texture.columns), floats(texture.levels.height * texture.rows)
    ux, vx, uy, vy = across[0] * wide, across[1] * high, down[0] * wide, down[1] * high
    return maximum(ux * ux + vx * vx, uy * uy + vy * vy)


def find_taps(map_address: int, varyings_address: int, taps_address: int, lanes: int) -> None:
    map_, taps = map_at(map_address), taps_at(taps_address)
    texture, rows = map_.texture, offset(varyings_at(varyings_address).uvs, 6 * LANES * map_.uv_set)
    squared_span = floats(0)
    if texture.level_count > 1:
        across = map_uv(map_, load(rows, 2 * LANES), load(rows, 3 * LANES), 0)
        squared_span = _squared_span(
            texture, across, map_uv(map_, load(rows, 4 * LANES), load(rows, 5 * LANES), 0)
        )
    store(taps.squared_span, 0, squared_span)
    detail, taps.first, taps.last = levels_of_block(texture, squared_span, mask_of(lanes))
    u, v = map_uv(map_, load(rows, 0), load(rows, LANES), 1)
    u, v, cell = cells_of_block(texture, u, v)
    for k in range(taps.first, taps.last + 1):
        store_tap(texture, k, u, v, cell, detail, _tap(taps, k))


@inline
def request(texture: Texture, taps: Taps) -> None:
    """Starts to fetch the texels of a pixel on each side of the block, so that several maps wait for memory at once."""
    for level in range(taps.first, taps.last + 1):
        at, top = _tap(taps, level).at, texture.texels
        bottom = offset(top, texture.levels[level].pitch << texture.linear)
        for side in range(4):
            k = _ONE_ON_EACH_SIDE >> 4 * side & 15
            prefetch(offset(top, at[k] << texture.linear))
            prefetch(offset(bottom, at[k] << texture.linear))


@inline
def read_data(texture: Texture, taps: Taps) -> Vec:
    """RGBA bytes, packed in each lane. The texture is not `linear`."""
    texels = ints(0)
    for level in range(taps.first, taps.last + 1):
        tap = _tap(taps, level)
        read_tap(texture, level, tap, taps.found)
        found = load(taps.found, 0)
        texels = found if level == taps.first else mix_bytes(texels, found, load(tap.share, 0))
    return texels


@inline
def _mixed(a: Pair, b: Pair, share: Vec) -> Pair:
    return mix_halves(a[0], b[0], share), mix_halves(a[1], b[1], share)


@inline
def _read_linear_tap(texture: Texture, level: int, tap: Tap) -> Pair:
    at = load(tap.at, 0) << 1
    if not texture.smooth:
        return gather_pairs(texture.texels, at)  # type: ignore[no-any-return]
    across, down = (load(tap.across, 0) & 255) << 8, (load(tap.down, 0) & 255) << 8
    row = gather_quads(texture.texels, at)
    above = _mixed(row[:2], row[2:], across)
    row = gather_quads(offset(texture.texels, 2 * texture.levels[level].pitch), at)
    return _mixed(above, _mixed(row[:2], row[2:], across), down)


@inline
def read_light(texture: Texture, taps: Taps) -> tuple[Vec, Vec, Vec, Vec]:
    """Red, green, blue and alpha, from 0 to 65535. The texture is `linear`."""
    texels = ints(0), ints(0)
    for level in range(taps.first, taps.last + 1):
        tap = _tap(taps, level)
        found = _read_linear_tap(texture, level, tap)
        texels = (
            found if level == taps.first else _mixed(texels, found, minimum(load(tap.share, 0) << 8, 65535))
        )
    low, high = texels
    return (
        to_float(low & 65535),
        to_float(low >> 16 & 65535),
        to_float(high & 65535),
        to_float(high >> 16 & 65535),
    )
