"""A panorama as the sky, and as ambient light on the surfaces that are not physically based."""

from p3d_cpu.compiler import inline
from p3d_cpu.curves import encoded, power, tone_mapped
from p3d_cpu.memory import Pointer, load, offset, store, store_rows, store_where
from p3d_cpu.panorama import diffuse_light, sky_light
from p3d_cpu.records import LANES
from p3d_cpu.triples import Triple, load_triple, product, scaled
from p3d_cpu.vector import Vec, absolute, bits, floats, floor, iota, maximum, to_float
from p3d_software._kernels.layout import TILE, View
from p3d_software._kernels.pixels import far_depth, pack, point_at
from p3d_software._kernels.readers import gbuffer_at, tile_at, view_at
from p3d_software._kernels.tile_layout import Tile

# The corners of a tile's blocks along one side, with one more at each end; and room for all of them.
_SIDE = TILE // 4 + 3
_PLANE = -(-_SIDE * _SIDE // LANES) * LANES
# With second differences below this many levels, interpolating is wrong by less than one.
_SMOOTH = 1
_GAMMA = 2.2
# `power` takes a base up to 1, so light is scaled down by this first.
_BRIGHTEST = 1e6
_BRIGHTEST_LEVEL = _BRIGHTEST ** (1 / _GAMMA)


@inline
def _sky_at(view: View, x: Vec, y: Vec) -> Triple:
    """From 0 to 255."""
    direction = point_at(view, x, y, floats(view.sky_depth))[0]
    light = tone_mapped(sky_light(view.environment, direction), view.exposure, view.tone_map)
    return scaled(encoded(light), floats(255))


@inline
def _bend(plane: Pointer, at: int) -> Vec:
    """The larger of the second differences across and down."""
    twice = 2 * load(plane, at)
    across, down = (
        load(plane, at - 1) + load(plane, at + 1),
        load(plane, at - _SIDE) + load(plane, at + _SIDE),
    )
    return maximum(absolute(across - twice), absolute(down - twice))


@inline
def _fill_grid(view: View, tile: Tile, grid: Pointer) -> None:
    """Planes of red, green and blue at the corners of the blocks, and of how much they bend there."""
    for at in range(0, _PLANE, LANES):
        number = to_float(iota() + at)
        row = floor((number + 0.5) * (1 / _SIDE))
        red, green, blue = _sky_at(
            view, 4 * (number - row * _SIDE) + (tile.left - 4.5), 4 * row + (tile.top - 4.5)
        )
        store(grid, at, red)
        store(grid, _PLANE + at, green)
        store(grid, 2 * _PLANE + at, blue)
    for at in range(_SIDE, _SIDE * (_SIDE - 1), LANES):
        bend = maximum(maximum(_bend(grid, at), _bend(grid, _PLANE + at)), _bend(grid, 2 * _PLANE + at))
        store(grid, 3 * _PLANE + at, bend)


@inline
def _between_corners(corners: Pointer) -> Vec:
    right, down = (to_float(iota() & 3) + 0.5) * 0.25, (to_float(iota() >> 2) + 0.5) * 0.25
    above = right * (corners[1] - corners[0]) + corners[0]
    return above + down * (right * (corners[_SIDE + 1] - corners[_SIDE]) + corners[_SIDE] - above)


def sky(view_address: int, tile_address: int) -> None:
    """Draws it in the pixels of the tile that nothing covers.

    Where it is magnified and smooth, it is worked out only at the corners of the blocks, and interpolated.
    """
    view, tile = view_at(view_address), tile_at(tile_address)
    grid, has_grid, far = tile.scratch, False, floats(far_depth(view))
    for y in range(0, min(view.height - tile.top, TILE), 4):
        for x in range(0, min(view.width - tile.left, TILE), 4):
            at, corners = y * TILE + 4 * x, offset(grid, (y // 4 + 1) * _SIDE + x // 4 + 1)
            empty, bends = load(tile.depths, at) <= far, offset(corners, 3 * _PLANE)
            if not bits(empty):
                continue
            if view.sky_is_magnified and not has_grid:
                _fill_grid(view, tile, grid)
                has_grid = True
            if has_grid and max(bends[0], bends[1], bends[_SIDE], bends[_SIDE + 1]) < _SMOOTH:
                red, green = _between_corners(corners), _between_corners(offset(corners, _PLANE))
                blue = _between_corners(offset(corners, 2 * _PLANE))
            else:
                columns, rows = (iota() & 3) + (tile.left + x), (iota() >> 2) + (tile.top + y)
                red, green, blue = _sky_at(view, to_float(columns), to_float(rows))
            store_where(tile.colors, at, empty, pack(red, green, blue, 255))


@inline
def _level(light: Vec) -> Vec:
    return power(light * (1 / _BRIGHTEST), floats(1 / _GAMMA)) * _BRIGHTEST_LEVEL


def panorama_light(view_address: int, gbuffer_address: int) -> None:
    """Replaces the colour in a `GBuffer` by what the panorama adds to it."""
    view, pixels = view_at(view_address), gbuffer_at(gbuffer_address)
    red, green, blue = diffuse_light(view.environment, load_triple(pixels.normal))
    color = scaled(load_triple(pixels.color), maximum(load(pixels.ambient, 0), 0))
    store_rows(pixels.color, product(color, (_level(red), _level(green), _level(blue))))
