"""The fourth stage: packets of fragments are textured, cut out, lit, fogged, and written or blended into the tile.

Each step is a loop of its own over all the packets that wait. One packet's steps are a long chain of results that
wait for each other, but in a short loop the processor works on several packets at once.
"""

import math

from p3d_cpu.brdf import lambert
from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, call, load, store, store_rows, store_where
from p3d_cpu.sampler import cutout_threshold
from p3d_cpu.shading import ADD, CUTOUT, OPAQUE
from p3d_cpu.triples import Triple, dot, load_triple, product, repeated, scaled, store_triple_where
from p3d_cpu.vector import Vec, bits, maximum, sqrt
from p3d_software._kernels.fragments import WHOLE_BLOCK, alpha_test, blend_of, block_corner, write
from p3d_software._kernels.layout import BLOCKS, UNLIT, Draw, View
from p3d_software._kernels.light import position, with_fog
from p3d_software._kernels.pixels import lanes_of, pack, unpack
from p3d_software._kernels.readers import draw_at, gbuffer_at, packet_at, tile_at, view_at
from p3d_software._kernels.tile_layout import GBuffer, Packet, Tile


@inline
def _packet(tile: Tile, k: int) -> tuple[Packet, int, int]:
    """With the place of its block, and the mask of its lanes."""
    place = tile.packet_places[k]
    return packet_at(address_of(tile.packets))[k], place & 0xFFFF, place >> 16 & WHOLE_BLOCK


@inline
def _depths(tile: Tile, packet: Packet, at: int, blend: int) -> Vec:
    return load(tile.depths, at) if blend == OPAQUE else load(packet.depth, 0)


@inline
def _color(draw: Draw, packet: Packet, with_texels: bool) -> tuple[Triple, Vec]:
    """From 0 to 255, and the alpha from 0 to 1."""
    color, alpha = load_triple(packet.color), load(packet.alpha, 0)
    if not with_texels:
        return color, alpha
    texels = unpack(load(packet.texels, 0))
    if draw.maps.color.has_alpha:
        color, alpha = scaled(color, 255 / maximum(texels[3], 1)), alpha * texels[3] * (1 / 255)
    return product(color, texels[:3]), alpha


@inline
def _cut_out(draw: Draw, tile: Tile, k: int) -> None:
    (packet, at, lanes), texture = _packet(tile, k), draw.maps.color
    alpha, squared_span = load(packet.alpha, 0), load(packet.squared_span, 0)
    if draw.material.blend == CUTOUT and texture.level_count > 1 and bits(squared_span > 1) & lanes:
        alpha += 0.5 - cutout_threshold(texture, load(packet.u, 0), load(packet.v, 0), squared_span)
    solid = alpha_test(tile, load(packet.record, 0), at, lanes_of(lanes), load(packet.depth, 0), alpha)
    tile.packet_places[k] = bits(solid) << 16 | at


@inline
def in_plain_sun(view: View, draw: Draw, color: Triple, normal: Triple) -> Triple:
    sun, ambient = view.lights, view.ambient
    cosine = dot(normal, repeated(sun.direction))
    return (
        color[0] * lambert(draw.material, cosine, sun.color[0], ambient[0]),
        color[1] * lambert(draw.material, cosine, sun.color[1], ambient[1]),
        color[2] * lambert(draw.material, cosine, sun.color[2], ambient[2]),
    )


@inline
def _normal(packet: Packet) -> Triple:
    normal = load_triple(packet.normal)
    return scaled(normal, 1 / sqrt(dot(normal, normal) + 1e-36))


@inline
def _light_plainly(view: View, draw: Draw, packet: Packet) -> None:
    """A flat face is lit already, which it shows by an infinite normal."""
    lit = in_plain_sun(view, draw, load_triple(packet.color), _normal(packet))
    store_triple_where(packet.color, load(packet.normal, 0) != math.inf, lit)


@inline
def _keep_surface(view: View, draw: Draw, out: GBuffer, mask: Vec, packet: Packet) -> None:
    material = draw.material
    store_triple_where(out.color, mask, load_triple(packet.color))
    store_triple_where(out.normal, mask, _normal(packet))
    store_where(out.ambient, 0, mask, -1 if material.glow > 0 or view.shading == UNLIT else material.ambient)
    store_where(out.diffuse, 0, mask, material.diffuse)
    store_where(out.specular, 0, mask, material.specular)
    store_where(out.exponent, 0, mask, draw.exponent)


@inline
def _light(view: View, tile: Tile, draw: Draw, k: int) -> None:
    """Opaque packets that share a block wait for each other, so that lighting fills its lanes.

    The last then holds them all, and the others none.
    """
    (packet, at, lanes), blend = _packet(tile, k), draw.material.blend
    shares = blend == OPAQUE and lanes != WHOLE_BLOCK
    surface = gbuffer_at(address_of(tile.surfaces))[at >> 4 if shares else BLOCKS]
    _keep_surface(view, draw, surface, lanes_of(lanes), packet)
    if shares:
        tile.owned[at >> 4] &= ~lanes
        lanes = 0 if tile.owned[at >> 4] & WHOLE_BLOCK else tile.owned[at >> 4] >> 16 & WHOLE_BLOCK
        tile.packet_places[k] = lanes << 16 | at
    if lanes:
        left, top = block_corner(tile, at)
        store(surface.depth, 0, _depths(tile, packet, at, blend))
        call(
            view.light,
            address_of(view),
            address_of(tile),
            address_of(surface),
            left,
            top,
            lanes,
            blend == ADD,
        )
        store_rows(packet.color, load_triple(surface.color))


@inline
def _fog(view: View, tile: Tile, k: int, blend: int) -> None:
    packet, at, lanes = _packet(tile, k)
    (left, top), z = block_corner(tile, at), _depths(tile, packet, at, blend)
    if bits(z <= view.fog_free) & lanes:
        point = position(view, left, top, z)[0]
        store_rows(packet.color, with_fog(view, load_triple(packet.color), point, blend == ADD))


def packets(view_address: int, tile_address: int, draw_address: int, has_normals: int, count: int) -> None:
    view, tile, draw = view_at(view_address), tile_at(tile_address), draw_at(draw_address)
    (blend, is_unsorted), waiting = blend_of(view, draw), packet_at(address_of(tile.packets))
    for k in range(count):
        tile.last_packets[_packet(tile, k)[1] >> 4] = 0
    with_texels = address_of(draw.maps.color.texels) != 0
    if with_texels:
        call(view.texels, tile_address, draw_address, count)
    # A plain sun only scales the colour, so the texels can wait for the last step, unless one before needs them.
    if with_texels and (blend == CUTOUT or not view.plain or view.fog.slope):
        for k in range(count):
            color, alpha = _color(draw, waiting[k], True)
            store_rows(waiting[k].color, color)
            store(waiting[k].alpha, 0, alpha)
        with_texels = False
    for k in range(count if blend == CUTOUT else 0):
        _cut_out(draw, tile, k)
    if not address_of(view.pixels):
        return
    if view.plain:
        for k in range(count if has_normals else 0):
            _light_plainly(view, draw, waiting[k])
        for k in range(count if view.fog.slope else 0):
            _fog(view, tile, k, blend)
    else:
        for k in range(count):
            _light(view, tile, draw, k)
    # The commonest textured surface has a loop with no branch in it.
    if blend == OPAQUE and with_texels and not draw.maps.color.has_alpha:
        for k in range(count):
            packet, at, lanes = _packet(tile, k)
            red, green, blue = product(load_triple(packet.color), unpack(load(packet.texels, 0))[:3])
            store_where(tile.colors, at, lanes_of(lanes), pack(red, green, blue, 255))
        return
    for k in range(count):
        packet, at, lanes = _packet(tile, k)
        (color, alpha), record, z = (
            _color(draw, packet, with_texels),
            load(packet.record, 0),
            load(packet.depth, 0),
        )
        write(tile, record, at, lanes_of(lanes), z, color, alpha, blend, is_unsorted)
