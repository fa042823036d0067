"""Order-independent translucency: a k-buffer that is sorted in each pixel, with depth peeling where it overflows.

Each pixel keeps its nearest LAYERS fragments, which are blended from front to back. If they were not all, and light
still gets through, the tile's translucent triangles are scanned again for those behind.
"""

import math

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, load, store, store_rows
from p3d_cpu.records import LANES
from p3d_cpu.triples import Triple, along, load_triple, zeros
from p3d_cpu.vector import Vec, bits, clamp, floats, ints, maximum, where
from p3d_software._kernels.layout import BLOCKS, LAYERS
from p3d_software._kernels.pixels import pack, unpack
from p3d_software._kernels.readers import layer_at, peeled_at, tile_at
from p3d_software._kernels.tile_layout import Layer, Tile

_NOTHING = -math.inf
# What lies behind this transmittance changes a pixel by less than a quarter of a level.
_OPAQUE_ENOUGH = 1 / 1024


@inline
def _layers(tile: Tile, block: int) -> Layer:
    return layer_at(address_of(tile.layers))[block * (LAYERS + 1)]  # type: ignore[no-any-return]


@inline
def wanted(tile: Tile, block: int, depth: Vec, record: int) -> Vec:
    """The lanes that are not blended yet, and near enough to be kept in this round."""
    mask = depth > _NOTHING
    if tile.peeling:
        peeled = peeled_at(address_of(tile.peeled))[block]
        last = load(peeled.depth, 0) if tile.unfinished[block] else floats(_NOTHING)
        mask &= (depth < last) | (depth == last) & (load(peeled.record, 0) > record)
    if tile.layer_counts[block] == LAYERS:
        mask &= depth >= load(_layers(tile, block)[LAYERS - 1].depth, 0)
    return mask


@inline
def _exchange(row: Pointer, mask: Vec, carried: Vec) -> Vec:
    held = load(row, 0)
    store(row, 0, where(mask, carried, held))
    return where(mask, held, carried)


@inline
def insert(tile: Tile, block: int, mask: Vec, depth: Vec, record: Vec, color: Triple, alpha: Vec) -> None:
    """An insertion sort in each lane. Of two at one depth, the later goes in front."""
    layers, count = _layers(tile, block), tile.layer_counts[block]
    mask &= alpha > 0
    depth, alpha = where(mask, depth, _NOTHING), where(mask, clamp(alpha, 0, 1), 0)
    records, colors = where(mask, record, 0), pack(color[0], color[1], color[2], 0)
    for k in range(count):
        layer = layers[k]
        nearer = mask & (depth >= load(layer.depth, 0))
        if bits(nearer):
            depth, records = _exchange(layer.depth, nearer, depth), _exchange(layer.record, nearer, records)
            colors, alpha = _exchange(layer.color, nearer, colors), _exchange(layer.alpha, nearer, alpha)
            mask = alpha > 0
            if not bits(mask):
                return
    if count < LAYERS and bits(mask):
        store(layers[count].depth, 0, depth)
        store(layers[count].record, 0, records)
        store(layers[count].color, 0, colors)
        store(layers[count].alpha, 0, alpha)
        tile.layer_counts[block] = count + 1


def translucency(tile_address: int) -> None:
    """Blends the layers into the tile, and sets `peeling` if some block needs another round."""
    tile, again = tile_at(tile_address), False
    for block in range(BLOCKS):
        layers, count, at = _layers(tile, block), tile.layer_counts[block], block * LANES
        peeled, continues = peeled_at(address_of(tile.peeled))[block], tile.peeling and tile.unfinished[block]
        tile.layer_counts[block] = tile.unfinished[block] = 0
        if tile.is_veiled and not tile.peeling:
            # A mark's number is negative, and names no triangle.
            store(tile.veils, at, maximum(load(layers.record, 0), 0) if count else ints(0))
        if not count and not continues:
            continue
        color, through = zeros(), floats(1)
        if continues:
            color, through = load_triple(peeled.color), load(peeled.transmittance, 0)
        for k in range(count):
            share = through * load(layers[k].alpha, 0)
            color, through = along(color, unpack(load(layers[k].color, 0))[:3], share), through - share
        if count == LAYERS:
            last = where(through > _OPAQUE_ENOUGH, load(layers[LAYERS - 1].depth, 0), _NOTHING)
            if bits(last > _NOTHING):
                store_rows(peeled.color, color)
                store(peeled.transmittance, 0, through)
                store(peeled.depth, 0, last)
                store(peeled.record, 0, load(layers[LAYERS - 1].record, 0))
                tile.unfinished[block], again = 1, True
                continue
        below = unpack(load(tile.colors, at))
        red, green, blue = along(color, below[:3], through)
        store(tile.colors, at, pack(red, green, blue, 255 + (below[3] - 255) * through))
    tile.peeling = again
