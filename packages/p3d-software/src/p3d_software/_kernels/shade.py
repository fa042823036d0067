"""The third stage: the colour of each listed fragment, written or blended into the tile."""

from p3d_cpu.brdf import lambert
from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, call, offset, prefetch, store, store_where
from p3d_cpu.records import LANES
from p3d_cpu.sampler import cutout_threshold, sample_block
from p3d_cpu.shading import ADD, CUTOUT, OPAQUE
from p3d_cpu.triples import Triple, dot, load_triple, repeated, store_triple_where
from p3d_cpu.vector import Vec, bits, floats, mask_of, maximum, sqrt
from p3d_software._kernels.fragments import (
    SOLID,
    WHOLE_BLOCK,
    alpha_test,
    block_corner,
    depth_test,
    instance_of,
    write,
)
from p3d_software._kernels.interpolants import (
    COLOR,
    NORMAL,
    Q,
    evaluate,
    footprint,
    prepare,
)
from p3d_software._kernels.layout import (
    COLOR_VARIES,
    NORMAL_VARIES,
    TEXTURED,
    TILE_PIXELS,
    UNLIT,
    Draw,
    GBuffer,
    View,
)
from p3d_software._kernels.light import position, with_fog
from p3d_software._kernels.pixels import from_first_corner, pack, unpack
from p3d_software._kernels.readers import gbuffer_at, tile_at, view_at

_AHEAD = 8


@inline
def _surface_color(draw: Draw, planes: Pointer, varies: int, x: Vec, y: Vec, mask: Vec) -> tuple[Triple, Vec]:
    """From 0 to 255, and the alpha from 0 to 1. A cut-out's alpha is shifted so that its threshold is a half."""
    color, texture = offset(planes, COLOR), draw.maps.color
    r, g, b, alpha = floats(color[0]), floats(color[1]), floats(color[2]), floats(color[3])
    if varies & (COLOR_VARIES | TEXTURED):
        w = 1 / (planes[Q] + x * planes[Q + 1] + y * planes[Q + 2])
        if varies & COLOR_VARIES:
            r, g = evaluate(color, 0, x, y) * w, evaluate(color, 1, x, y) * w
            b, alpha = evaluate(color, 2, x, y) * w, evaluate(color, 3, x, y) * w
        if varies & TEXTURED:
            u, v, squared_span = footprint(texture, planes, x, y, w)
            red, green, blue, cover = unpack(sample_block(texture, u, v, squared_span, mask))
            scale = floats(1 / 255)
            if texture.has_alpha:
                scale, alpha = 1 / maximum(cover, 1), alpha * cover * (1 / 255)
            if draw.material.blend == CUTOUT and bits(mask & (squared_span > 1)):
                alpha += 0.5 - cutout_threshold(texture, u, v, squared_span)
            r, g, b = r * scale * red, g * scale * green, b * scale * blue
    return (r, g, b), alpha


@inline
def _normal(planes: Pointer, varies: int, x: Vec, y: Vec) -> Triple:
    plane = offset(planes, NORMAL)
    if not varies & NORMAL_VARIES:
        return floats(plane[0]), floats(plane[1]), floats(plane[2])
    nx, ny, nz = evaluate(plane, 0, x, y), evaluate(plane, 1, x, y), evaluate(plane, 2, x, y)
    scale = 1 / sqrt(nx * nx + ny * ny + nz * nz + 1e-36)
    return nx * scale, ny * scale, nz * scale


@inline
def _in_plain_sun(view: View, draw: Draw, color: Triple, normal: Triple) -> Triple:
    sun, ambient = view.lights, view.ambient
    cosine = dot(normal, repeated(sun.direction))
    return (
        color[0] * lambert(draw.material, cosine, sun.color[0], ambient[0]),
        color[1] * lambert(draw.material, cosine, sun.color[1], ambient[1]),
        color[2] * lambert(draw.material, cosine, sun.color[2], ambient[2]),
    )


@inline
def _keep_surface(view: View, draw: Draw, out: GBuffer, mask: Vec, color: Triple, normal: Triple) -> None:
    material = draw.material
    store_triple_where(out.color, mask, color)
    store_triple_where(out.normal, mask, normal)
    store_where(out.ambient, 0, mask, -1 if material.glow > 0 or view.shading == UNLIT else material.ambient)
    store_where(out.diffuse, 0, mask, material.diffuse)
    store_where(out.specular, 0, mask, material.specular)
    store_where(out.exponent, 0, mask, draw.exponent)


def shade(view_address: int, tile_address: int, first: int, end: int) -> None:
    view, tile = view_at(view_address), tile_at(tile_address)
    triangles, planes, k = view.triangles, tile.planes, first
    gbuffers = gbuffer_at(address_of(tile.surfaces))
    while k < end:
        record = tile.fragments[k] >> 32
        t = triangles[record]
        placed = instance_of(view, t)
        draw = view.draws[placed.draw]
        blend = draw.material.blend if address_of(view.pixels) else CUTOUT
        # A fragment further down the list usually belongs to the same mesh.
        prefetch(offset(draw.mesh.faces, 3 * triangles[tile.fragments[min(k + _AHEAD, end - 1)] >> 32].face))
        varies = prepare(view, t, placed, draw, planes)

        if view.plain and not varies and blend == OPAQUE and not view.fog.slope:
            even = pack(floats(planes[COLOR]), floats(planes[COLOR + 1]), floats(planes[COLOR + 2])) | SOLID
            while k < end and tile.fragments[k] >> 32 == record:
                store_where(tile.colors, tile.fragments[k] & 0xFFFF, mask_of(tile.fragments[k] >> 16), even)
                k += 1

        while k < end and tile.fragments[k] >> 32 == record:
            at, mask = tile.fragments[k] & 0xFFFF, mask_of(tile.fragments[k] >> 16)
            k += 1
            left, top = block_corner(tile, at)
            x, y = from_first_corner(t, left, top)
            z, mask = depth_test(tile, t, record, at, mask, blend)
            if blend != OPAQUE and not bits(mask):
                continue
            color, alpha = _surface_color(draw, planes, varies, x, y, mask)
            if blend == CUTOUT:
                mask = alpha_test(tile, record, at, mask, z, alpha)
                if not bits(mask) or not address_of(view.pixels):
                    continue
            normal = _normal(planes, varies, x, y)

            if not view.plain:
                # Opaque fragments that share a block wait for each other, so that lighting fills its lanes.
                surface, shares = gbuffers[TILE_PIXELS // LANES], False
                if blend == OPAQUE and bits(mask) != WHOLE_BLOCK:
                    surface, shares = gbuffers[at // LANES], True
                _keep_surface(view, draw, surface, mask, color, normal)
                if shares:
                    tile.owned[at // LANES] &= ~bits(mask)
                    if tile.owned[at // LANES] & WHOLE_BLOCK:
                        continue
                    mask = mask_of(tile.owned[at // LANES] >> 16)
                store(surface.depth, 0, z)
                call(
                    view.light,
                    view_address,
                    tile_address,
                    address_of(surface),
                    left,
                    top,
                    bits(mask),
                    blend == ADD,
                )
                color = load_triple(surface.color)
            else:
                if varies & NORMAL_VARIES:
                    color = _in_plain_sun(view, draw, color, normal)
                if view.fog.slope and bits(mask & (z <= view.fog_free)):
                    color = with_fog(view, color, position(view, left, top, z)[0], blend == ADD)
            write(tile, t, record, at, mask, z, color, alpha, blend)
