"""Copying a tile, which lies block by block, from and to an image, which lies row by row."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import as_ints, load, offset, store
from p3d_cpu.records import LANES
from p3d_cpu.vector import Vec, transpose_quarters
from p3d_software._kernels.layout import TILE
from p3d_software._kernels.readers import tile_at, view_at


@inline
def _swapped(pixels: Vec) -> Vec:
    return pixels & -0xFF0100 | pixels >> 16 & 255 | (pixels & 255) << 16


def tile_copy(view_address: int, tile_address: int, of_depths: int, writing: int) -> None:
    """Copies the tile's colours or depths, where it lies inside the view."""
    view, tile = view_at(view_address), tile_at(tile_address)
    own, image = (as_ints(tile.depths), view.depths) if of_depths else (tile.colors, view.pixels)
    pitch, swaps = view.width if of_depths else view.pitch, view.bgra and not of_depths
    wide, high = min(view.width - tile.left, TILE), min(view.height - tile.top, TILE)
    image = offset(image, tile.top * pitch + tile.left)
    for y in range(0, high, 4):
        blocks, rows = offset(own, y * TILE), offset(image, y * pitch)
        whole = wide & -LANES if y + 4 <= high else 0
        for x in range(0, whole, LANES):
            source, step = (offset(blocks, 4 * x), LANES) if writing else (offset(rows, x), pitch)
            target, stride = (offset(rows, x), pitch) if writing else (offset(blocks, 4 * x), LANES)
            a, b, c, d = transpose_quarters(
                load(source, 0), load(source, step), load(source, 2 * step), load(source, 3 * step)
            )
            if swaps:
                a, b, c, d = _swapped(a), _swapped(b), _swapped(c), _swapped(d)
            store(target, 0, a)
            store(target, stride, b)
            store(target, 2 * stride, c)
            store(target, 3 * stride, d)
        for row in range(min(4, high - y)):
            for x in range(whole, wide):
                in_tile = offset(blocks, x // 4 * LANES + 4 * row + x % 4)
                in_image = offset(rows, row * pitch + x)
                source, target = (in_tile, in_image) if writing else (in_image, in_tile)
                target[0] = _swapped(source[0]) if swaps else source[0]
