"""From the varyings of a block of pixels to its surfaces: each material's numbers times its maps."""

from p3d.backend import MAP_SLOTS
from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, call, load, store, store_where
from p3d_cpu.pbr import mapped_normal, normal_reflectance
from p3d_cpu.records import LANES
from p3d_cpu.sampler import cutout_threshold
from p3d_cpu.shading import CUTOUT
from p3d_cpu.triples import (
    Triple,
    along,
    load_triple,
    normalized,
    product,
    repeated,
    scaled,
    store_triple_where,
    zeros,
)
from p3d_cpu.uploads import Map
from p3d_cpu.vector import Vec, bits, floats, ints, lowest_bit, mask_of, maximum, to_float
from p3d_software._kernels.layout import UNLIT, Draw, View
from p3d_software._kernels.physical.layout import PbrBuffer, Taps, Varyings
from p3d_software._kernels.physical.readers import pbr_buffer_at, varyings_at
from p3d_software._kernels.physical.taps import read_data, read_light, request
from p3d_software._kernels.readers import view_at

_COLOR, _NORMAL, _METAL_ROUGH, _OCCLUSION, _EMISSION, _TRANSMISSION = (
    1 << MAP_SLOTS.index(slot)
    for slot in ("color", "normal", "metal_rough", "occlusion", "emission", "transmission")
)

Reading = tuple[View, Draw, Varyings, PbrBuffer, int]
"""The last is the lanes of that draw."""


@inline
def _begin(reading: Reading) -> None:
    view, draw, pixels, out, lanes = reading
    maps, taps = draw.maps, out.first_taps
    call(view.find_taps, address_of(draw.first_map), address_of(pixels), address_of(taps), lanes)
    if draw.like_first & _COLOR:
        request(maps.color, taps)
    if draw.like_first & _METAL_ROUGH:
        request(maps.metal_rough.texture, taps)
    if draw.like_first & _OCCLUSION:
        request(maps.occlusion.texture, taps)
    if draw.like_first & _NORMAL:
        request(maps.normal.texture, taps)
    if draw.like_first & _EMISSION:
        request(maps.emission.texture, taps)


@inline
def _taps(reading: Reading, map_: Map, slot: int) -> Taps:
    view, draw, pixels, out, lanes = reading
    if draw.like_first & slot:
        return out.first_taps
    call(view.find_taps, address_of(map_), address_of(pixels), address_of(out.other_taps), lanes)
    return out.other_taps


@inline
def _data(reading: Reading, map_: Map, slot: int) -> Vec:
    return read_data(map_.texture, _taps(reading, map_, slot))


@inline
def _channel(texels: Vec, k: int) -> Vec:
    return to_float(texels >> 8 * k & 255) * (1 / 255)


@inline
def _base_color(reading: Reading) -> tuple[Triple, Vec]:
    """With its alpha. A cut-out's is shifted so that its threshold is a half."""
    _, draw, pixels, out, lanes = reading
    color, alpha, texture = load_triple(pixels.color), load(pixels.alpha, 0), draw.maps.color
    if not address_of(texture.texels):
        return color, alpha
    (red, green, blue, cover), scale = read_light(texture, out.first_taps), floats(1 / 65535)
    if texture.has_alpha:
        scale, alpha = 1 / maximum(cover, 1), alpha * cover * (1 / 65535)
    squared_span = load(out.first_taps.squared_span, 0)
    if draw.material.blend == CUTOUT and lanes & bits(squared_span > 1):
        alpha += 0.5 - cutout_threshold(texture, load(pixels.uvs, 0), load(pixels.uvs, LANES), squared_span)
    return product(scaled(color, scale), (red, green, blue)), alpha


@inline
def _normals(reading: Reading, mask: Vec) -> None:
    _, draw, pixels, out, _ = reading
    normal = normalized(load_triple(pixels.normal))
    store_triple_where(out.smooth_normal, mask, normal)
    if address_of(draw.maps.normal):
        texels, scale = _data(reading, draw.maps.normal, _NORMAL), draw.physical.normal_scale
        x, y, z = _channel(texels, 0) - 0.5, _channel(texels, 1) - 0.5, _channel(texels, 2) - 0.5
        tangent, handedness = load_triple(pixels.tangent), load(pixels.handedness, 0)
        normal = mapped_normal(normal, tangent, handedness, (x * scale, y * scale, z))
    store_triple_where(out.normal, mask, normal)


@inline
def _emission(reading: Reading) -> Triple:
    emitted, map_ = repeated(reading[1].physical.emitted), reading[1].maps.emission
    if not address_of(map_):
        return emitted
    return product(
        scaled(emitted, floats(1 / 65535)), read_light(map_.texture, _taps(reading, map_, _EMISSION))[:3]
    )


@inline
def _layers(reading: Reading, mask: Vec, base: Triple) -> None:
    """What the diffuse and the specular layer reflect, and what passes through both."""
    _, draw, _, out, _ = reading
    maps, physical, texels = draw.maps, draw.physical, ints(0)
    metallic, roughness, occlusion = floats(physical.metallic), floats(draw.material.roughness), floats(1)
    if address_of(maps.metal_rough):
        texels = _data(reading, maps.metal_rough, _METAL_ROUGH)
        metallic, roughness = metallic * _channel(texels, 2), roughness * _channel(texels, 1)
    if address_of(maps.occlusion):
        if address_of(maps.occlusion) != address_of(maps.metal_rough):
            texels = _data(reading, maps.occlusion, _OCCLUSION)
        occlusion += (_channel(texels, 0) - 1) * physical.occlusion_strength
    (r, g, b), transmitted = scaled(base, 1 - metallic), floats(0)
    if physical.transmission:
        transmitted = (r + g + b) * (1 - 0.5 * roughness) * (physical.transmission / 3)
        if address_of(maps.transmission):
            transmitted *= _channel(_data(reading, maps.transmission, _TRANSMISSION), 0)
        # Dimming the channels alike keeps the hue of tinted glass.
        r, g, b = scaled((r, g, b), 1 - transmitted / maximum(maximum(r, g), maximum(b, 1e-6)))
    store_triple_where(out.diffuse, mask, (r, g, b))
    store_triple_where(out.f0, mask, normal_reflectance(base, metallic))
    store_where(out.roughness, 0, mask, roughness)
    store_where(out.occlusion, 0, mask, occlusion)
    store_where(out.transmitted, 0, mask, transmitted)


@inline
def _fill(reading: Reading) -> None:
    view, draw, _, out, lanes = reading
    if draw.like_first:
        _begin(reading)
    (base, alpha), mask = _base_color(reading), mask_of(lanes)
    # Only opaque surfaces share a block, and they have no use for it.
    store(out.alpha, 0, alpha)
    if draw.material.blend == CUTOUT and not lanes & bits(alpha >= 0.5):
        return
    if view.shading == UNLIT or draw.material.glow > 0:
        out.unlit |= lanes
        own = base
    else:
        _layers(reading, mask, base)
        _normals(reading, mask)
        own = zeros()
    store_triple_where(out.color, mask, along(own, _emission(reading), floats(1)))


def read_material(view_address: int, varyings_address: int, out_address: int, lanes: int) -> None:
    view, pixels, out = view_at(view_address), varyings_at(varyings_address), pbr_buffer_at(out_address)
    out.unlit = 0
    while lanes:
        index = pixels.draw[lowest_bit(lanes)]
        group = lanes & bits(load(pixels.draw, 0) == index)
        lanes &= ~group
        _fill((view, view.draws[index], pixels, out, group))
