"""A panorama as the sky, and as ambient light on the surfaces that are not physically based."""

from p3d_cpu.compiler import inline
from p3d_cpu.curves import encoded, power, tone_mapped
from p3d_cpu.memory import load, store_rows, store_where
from p3d_cpu.panorama import diffuse_light, sky_light
from p3d_cpu.triples import load_triple, product, scaled
from p3d_cpu.vector import Vec, bits, floats, maximum
from p3d_software._kernels.fragments import SOLID
from p3d_software._kernels.layout import TILE
from p3d_software._kernels.light import position
from p3d_software._kernels.pixels import far_depth, pack
from p3d_software._kernels.readers import gbuffer_at, tile_at, view_at

_GAMMA = 2.2
# `power` takes a base up to 1, so light is scaled down by this first.
_BRIGHTEST = 1e6
_BRIGHTEST_LEVEL = _BRIGHTEST ** (1 / _GAMMA)


def sky(view_address: int, tile_address: int) -> None:
    """Draws it in the pixels of the tile that nothing covers."""
    view, tile = view_at(view_address), tile_at(tile_address)
    for y in range(0, min(view.height - tile.top, TILE), 4):
        for x in range(0, min(view.width - tile.left, TILE), 4):
            at = y * TILE + 4 * x
            empty = load(tile.depths, at) <= far_depth(view)
            if bits(empty):
                direction = position(view, tile.left + x, tile.top + y, floats(view.sky_depth))[0]
                light = tone_mapped(sky_light(view.environment, direction), view.exposure, view.tone_map)
                red, green, blue = scaled(encoded(light), floats(255))
                store_where(tile.colors, at, empty, pack(red, green, blue) | SOLID)


@inline
def _level(light: Vec) -> Vec:
    return power(light * (1 / _BRIGHTEST), floats(1 / _GAMMA)) * _BRIGHTEST_LEVEL


def panorama_light(view_address: int, gbuffer_address: int) -> None:
    """Replaces the colour in a `GBuffer` by what the panorama adds to it."""
    view, pixels = view_at(view_address), gbuffer_at(gbuffer_address)
    red, green, blue = diffuse_light(view.environment, load_triple(pixels.normal))
    color = scaled(load_triple(pixels.color), maximum(load(pixels.ambient, 0), 0))
    store_rows(pixels.color, product(color, (_level(red), _level(green), _level(blue))))
