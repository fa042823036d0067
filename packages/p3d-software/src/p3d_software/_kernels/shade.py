"""The third stage: the attributes of each listed fragment, gathered into packets.

Small triangles leave most lanes of a block empty, so fragments that share a block and no pixel share a packet.
"""

import math

from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, as_ints, call, gather_quads, load, store, store_where
from p3d_cpu.sampler import is_atlas
from p3d_cpu.shading import OPAQUE
from p3d_cpu.triples import choose, scaled, store_triple_where, unit, zeros
from p3d_cpu.vector import bits, floats, ints, maximum
from p3d_software._kernels.fragments import WHOLE_BLOCK, blend_of, in_front
from p3d_software._kernels.interpolants import (
    coordinates,
    depths_of,
    derivatives,
    inverse_q,
    normals_of,
    pixels_of,
    planes_of,
    store_colors_where,
)
from p3d_software._kernels.layout import (
    ATLAS,
    COLOR_VARIES,
    MIPMAPPED,
    MOST_PACKETS,
    NORMAL_VARIES,
    TEXTURED,
    UNLIT,
    Draw,
    View,
)
from p3d_software._kernels.packets import in_plain_sun
from p3d_software._kernels.pixels import lanes_of, pack
from p3d_software._kernels.planes import (
    PLANE,
    Group,
    barycentrics,
    colors_differ,
    corner_normals,
    next_group,
    store_color_planes,
    store_colors,
    store_normals,
    store_uvs,
    tints,
)
from p3d_software._kernels.readers import packet_at, tile_at, view_at
from p3d_software._kernels.tile_layout import Packet, Planes, Tile

# In place of what varies: the triangles are opaque, and each has one colour, which is packed in `Tile.spare`.
_EVEN = -1


@inline
def _prepare(view: View, tile: Tile, group: Group, draw: Draw) -> int:
    """Fills in the planes, and returns which attributes vary. Under a plain sun, a flat face is lit here, once."""
    planes, live, tint = tile.planes, (1 << group.size) - 1, tints(view, group)
    varies = TEXTURED if address_of(draw.maps.color.texels) else 0
    color = scaled(tint[:3], floats(1 if varies else 255))
    na = nb = nc = zeros()
    curved = ints(0) != 0
    if view.shading != UNLIT and draw.material.glow <= 0:
        na, nb, nc, curved = corner_normals(view, group, draw)
        if view.plain:
            color = choose(curved, color, in_plain_sun(view, draw, color, unit(na)))
            na = choose(curved, na, (floats(math.inf), floats(0), floats(0)))
    if bits(curved) & live or (address_of(view.pixels) and not view.plain):
        varies |= NORMAL_VARIES

    ca = cb = cc = floats(1), floats(1), floats(1), floats(1)
    if address_of(draw.mesh.colors):
        colors, (i, j, k) = draw.mesh.colors, group.vertices
        ca, cb, cc = gather_quads(colors, 4 * i), gather_quads(colors, 4 * j), gather_quads(colors, 4 * k)
        if colors_differ(group, ca, cb, cc):
            varies |= COLOR_VARIES
    tint = color[0], color[1], color[2], tint[3]
    store_colors(planes, tint, ca)
    if not varies and view.plain and draw.material.blend == OPAQUE and not view.fog.slope:
        return _EVEN

    weights = barycentrics(view, tile, group)
    if varies & COLOR_VARIES:
        store_color_planes(planes, weights, tint, ca, cb, cc)
    if varies & NORMAL_VARIES:
        store_normals(planes, weights, na, nb, nc, curved)
    if varies & TEXTURED:
        store_uvs(planes, 0, weights, draw.mesh.uvs, group)
        varies |= ATLAS * is_atlas(draw.maps.color) | MIPMAPPED * (draw.maps.color.level_count > 1)
    return varies


@inline
def _fill(tile: Tile, first: int, end: int) -> None:
    """The fragments of triangles that each have one colour."""
    color, colors = tile.planes.color, as_ints(tile.spare)
    store(colors, 0, pack(load(color, 0), load(color, PLANE), load(color, 2 * PLANE), 255))
    triangle, last = -1, -1
    for k in range(first, end):
        fragment = tile.fragments[k]
        triangle, last = triangle + (fragment >> 32 != last), fragment >> 32
        store_where(tile.colors, fragment & 0xFFFF, lanes_of(fragment >> 16), colors[triangle])


@inline
def _place(tile: Tile, at: int, lanes: int, count: int) -> int:
    """The number of the block's last packet if these lanes are free in it; else `count`, which starts a new one."""
    last = tile.last_packets[at >> 4]
    last = count << 16 | WHOLE_BLOCK if lanes & ~last else last
    tile.last_packets[at >> 4] = last ^ lanes
    tile.packet_places[last >> 16] = ~(last ^ lanes) << 16 | at
    return last >> 16


@inline
def _interpolate(
    tile: Tile, draw: Draw, planes: Planes, varies: int, at: int, lanes: int, out: Packet
) -> None:
    (x, y), texture = pixels_of(tile, planes, at), draw.maps.color
    if varies & NORMAL_VARIES:
        store_triple_where(out.normal, lanes_of(lanes), normals_of(planes, x, y))
    store_colors_where(planes, varies, x, y, lanes_of(lanes), draw.material.blend != OPAQUE, out.color)
    if varies & TEXTURED:
        w = inverse_q(planes, x, y)
        u, v = coordinates(planes, 0, x, y, w, varies)
        store_where(out.u, 0, lanes_of(lanes), u)
        store_where(out.v, 0, lanes_of(lanes), v)
        if varies & MIPMAPPED:
            wide, high = texture.levels.width * texture.columns, texture.levels.height * texture.rows
            (ux, uy), (vx, vy) = derivatives(planes, 0, x, y, w), derivatives(planes, 1, x, y, w)
            ux, uy, vx, vy = ux * wide, uy * wide, vx * high, vy * high
            store_where(out.squared_span, 0, lanes_of(lanes), maximum(ux * ux + vx * vx, uy * uy + vy * vy))


@inline
def _gather(view: View, tile: Tile, draw: Draw, varies: int, first: int, end: int, count: int) -> int:
    """Adds these fragments of a group to the `count` packets that wait, and returns their new count."""
    (blend, is_unsorted), packets = blend_of(view, draw), packet_at(address_of(tile.packets))
    triangle, last = -1, -1
    for k in range(first, end):
        fragment = tile.fragments[k]
        triangle, last = triangle + (fragment >> 32 != last), fragment >> 32
        planes, at, lanes = planes_of(tile, triangle), fragment & 0xFFFF, fragment >> 16 & WHOLE_BLOCK
        if blend == OPAQUE and lanes == WHOLE_BLOCK:
            # With constant lanes, the stores need no mask.
            number, tile.packet_places[count] = count, fragment
            _interpolate(tile, draw, planes, varies, at, WHOLE_BLOCK, packets[count])
        else:
            z = floats(0)
            if blend != OPAQUE:
                z = depths_of(tile, planes, at)
                lanes &= in_front(tile, at, z, last, is_unsorted)
                if not lanes:
                    continue
            number = _place(tile, at, lanes, count)
            if blend != OPAQUE:
                store_where(packets[number].depth, 0, lanes_of(lanes), z)
                store_where(packets[number].record, 0, lanes_of(lanes), planes.record[0])
            _interpolate(tile, draw, planes, varies, at, lanes, packets[number])
        count += number == count
        if count == MOST_PACKETS:
            call(
                view.packets,
                address_of(view),
                address_of(tile),
                address_of(draw),
                varies & NORMAL_VARIES,
                count,
            )
            count = 0
    return count


def shade(view_address: int, tile_address: int, first: int, end: int) -> None:
    """Shades the listed triangles from `first` to `end`."""
    view, tile = view_at(view_address), tile_at(tile_address)
    count = waiting_draw = has_normals = 0
    while first < end:
        group = next_group(view, tile, first, end)
        draw, start, stop = view.draws[group.draw], tile.firsts[first], tile.firsts[first + group.size]
        varies, first = _prepare(view, tile, group, draw), first + group.size
        if varies == _EVEN:
            _fill(tile, start, stop)
            continue
        if count and (address_of(draw) != waiting_draw or varies & NORMAL_VARIES != has_normals):
            call(view.packets, view_address, tile_address, waiting_draw, has_normals, count)
            count = 0
        waiting_draw, has_normals = address_of(draw), varies & NORMAL_VARIES
        count = _gather(view, tile, draw, varies, start, stop, count)
    if count:
        call(view.packets, view_address, tile_address, waiting_draw, has_normals, count)
