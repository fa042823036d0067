"""From the varyings of a block of pixels to its surfaces: each material's numbers times its maps."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, load, offset, store, store_where
from p3d_cpu.pbr import mapped_normal, normal_reflectance
from p3d_cpu.records import LANES
from p3d_cpu.sampler import cutout_threshold, map_uv, sample_block, sample_linear_block
from p3d_cpu.shading import CUTOUT
from p3d_cpu.triples import Triple, load_triple, normalized, product, repeated, scaled, store_triple_where
from p3d_cpu.uploads import Map, Texture
from p3d_cpu.vector import Vec, bits, floats, ints, lowest_bit, mask_of, maximum, to_float
from p3d_software._kernels.layout import UNLIT, Draw, PbrBuffer, Varyings, View
from p3d_software._kernels.readers import pbr_buffer_at, varyings_at, view_at

Pair = tuple[Vec, Vec]


@inline
def _uvs(pixels: Varyings, uv_set: int) -> tuple[Pair, Pair, Pair]:
    rows = offset(pixels.uvs, 6 * LANES * uv_set)
    across, down = (
        (load(rows, 2 * LANES), load(rows, 3 * LANES)),
        (load(rows, 4 * LANES), load(rows, 5 * LANES)),
    )
    return (load(rows, 0), load(rows, LANES)), across, down


@inline
def _squared_span(texture: Texture, across: Pair, down: Pair) -> Vec:
    """The texels that a pixel spans, squared."""
    if texture.level_count == 1:
        return floats(0)
    wide, high = floats(texture.levels.width * texture.columns), floats(texture.levels.height * texture.rows)
    ux, vx, uy, vy = across[0] * wide, across[1] * high, down[0] * wide, down[1] * high
    return maximum(ux * ux + vx * vx, uy * uy + vy * vy)


@inline
def _footprint(map_: Map, pixels: Varyings) -> tuple[Vec, Vec, Vec]:
    uv, across, down = _uvs(pixels, map_.uv_set)
    u, v = map_uv(map_, uv[0], uv[1], 1)
    across, down = map_uv(map_, across[0], across[1], 0), map_uv(map_, down[0], down[1], 0)
    return u, v, _squared_span(map_.texture, across, down)


@inline
def _data(map_: Map, pixels: Varyings, mask: Vec) -> Vec:
    u, v, squared_span = _footprint(map_, pixels)
    return sample_block(map_.texture, u, v, squared_span, mask)


@inline
def _channel(texels: Vec, k: int) -> Vec:
    return to_float(texels >> 8 * k & 255) * (1 / 255)


@inline
def _base_color(draw: Draw, pixels: Varyings, mask: Vec) -> tuple[Triple, Vec]:
    """With its alpha. A cut-out's is shifted so that its threshold is a half."""
    color, alpha, texture = load_triple(pixels.color), load(pixels.alpha, 0), draw.maps.color
    if not address_of(texture.texels):
        return color, alpha
    (u, v), across, down = _uvs(pixels, 0)
    squared_span, scale = _squared_span(texture, across, down), floats(1 / 65535)
    red, green, blue, cover = sample_linear_block(texture, u, v, squared_span, mask)
    if texture.has_alpha:
        scale, alpha = 1 / maximum(cover, 1), alpha * cover * (1 / 65535)
    if draw.material.blend == CUTOUT and bits(mask & (squared_span > 1)):
        alpha += 0.5 - cutout_threshold(texture, u, v, squared_span)
    return product(scaled(color, scale), (red, green, blue)), alpha


@inline
def _normals(draw: Draw, pixels: Varyings, mask: Vec, out: PbrBuffer) -> None:
    normal = normalized(load_triple(pixels.normal))
    store_triple_where(out.smooth_normal, mask, normal)
    if address_of(draw.maps.normal):
        texels, scale = _data(draw.maps.normal, pixels, mask), draw.physical.normal_scale
        x, y, z = _channel(texels, 0) - 0.5, _channel(texels, 1) - 0.5, _channel(texels, 2) - 0.5
        tangent, handedness = load_triple(pixels.tangent), load(pixels.handedness, 0)
        normal = mapped_normal(normal, tangent, handedness, (x * scale, y * scale, z))
    store_triple_where(out.normal, mask, normal)


@inline
def _emission(draw: Draw, pixels: Varyings, mask: Vec) -> Triple:
    emitted, map_ = repeated(draw.physical.emitted), draw.maps.emission
    if not address_of(map_):
        return emitted
    u, v, squared_span = _footprint(map_, pixels)
    return product(
        scaled(emitted, floats(1 / 65535)), sample_linear_block(map_.texture, u, v, squared_span, mask)[:3]
    )


@inline
def _layers(draw: Draw, pixels: Varyings, mask: Vec, base: Triple, out: PbrBuffer) -> None:
    """What the diffuse and the specular layer reflect, and what passes through both."""
    maps, physical, texels = draw.maps, draw.physical, ints(0)
    metallic, roughness, occlusion = floats(physical.metallic), floats(draw.material.roughness), floats(1)
    if address_of(maps.metal_rough):
        texels = _data(maps.metal_rough, pixels, mask)
        metallic, roughness = metallic * _channel(texels, 2), roughness * _channel(texels, 1)
    if address_of(maps.occlusion):
        if address_of(maps.occlusion) != address_of(maps.metal_rough):
            texels = _data(maps.occlusion, pixels, mask)
        occlusion += (_channel(texels, 0) - 1) * physical.occlusion_strength
    (r, g, b), transmitted = scaled(base, 1 - metallic), floats(0)
    if physical.transmission:
        transmitted = (r + g + b) * (1 - 0.5 * roughness) * (physical.transmission / 3)
        if address_of(maps.transmission):
            transmitted *= _channel(_data(maps.transmission, pixels, mask), 0)
        # Dimming the channels alike keeps the hue of tinted glass.
        r, g, b = scaled((r, g, b), 1 - transmitted / maximum(maximum(r, g), maximum(b, 1e-6)))
    store_triple_where(out.diffuse, mask, (r, g, b))
    store_triple_where(out.f0, mask, normal_reflectance(base, metallic))
    store_where(out.roughness, 0, mask, roughness)
    store_where(out.occlusion, 0, mask, occlusion)
    store_where(out.transmitted, 0, mask, transmitted)


@inline
def _fill(view: View, draw: Draw, pixels: Varyings, mask: Vec, out: PbrBuffer) -> None:
    base, alpha = _base_color(draw, pixels, mask)
    # Only opaque surfaces share a block, and they have no use for it.
    store(out.alpha, 0, alpha)
    if draw.material.blend == CUTOUT and not bits(mask & (alpha >= 0.5)):
        return
    if view.shading == UNLIT or draw.material.glow > 0:
        out.unlit |= bits(mask)
        store_triple_where(out.color, mask, base)
        return
    _layers(draw, pixels, mask, base, out)
    _normals(draw, pixels, mask, out)
    store_triple_where(out.color, mask, _emission(draw, pixels, mask))


def read_material(view_address: int, varyings_address: int, out_address: int, lanes: int) -> None:
    view, pixels, out = view_at(view_address), varyings_at(varyings_address), pbr_buffer_at(out_address)
    out.unlit = 0
    while lanes:
        index = pixels.draw[lowest_bit(lanes)]
        group = lanes & bits(load(pixels.draw, 0) == index)
        lanes &= ~group
        _fill(view, view.draws[index], pixels, mask_of(group), out)
