"""Material extensions that p3d's model has no term for, each shown by the nearest look that it has."""

import math
from collections.abc import Callable

import numpy as np

from p3d._formats.models import texels
from p3d._formats.models.gltf.json_object import JsonObject
from p3d._formats.models.gltf.surface import Surface, fraction, fractions
from p3d._formats.models.gltf.textures import TextureReader
from p3d._formats.models.image_maps import ImageMap
from p3d_core._geometry.arrays import Array
from p3d_core._surface.srgb import to_srgb

_EXACT = {
    "KHR_materials_unlit",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_emissive_strength",
    "KHR_materials_transmission",
    "KHR_xmp",
    "KHR_xmp_json_ld",
}
# A reflectance in this range is hard to tell from the 0.04 that p3d gives every dielectric.
_USUAL_F0 = (0.015, 0.085)
# Nanometres, of red, green and blue.
_WAVELENGTHS = np.array([630, 535, 460])
# About the share of the light that a sheen or a thin film reflects, over all directions.
_SHEEN_ALBEDO, _FILM_ALBEDO = 0.35, 0.2
# Glass stays at least this clear in its brightest channel, as its thin edges are.
_DARKEST_GLASS = 0.15


def approximate(surface: Surface, extensions: JsonObject, reader: TextureReader) -> list[str]:
    """Change the surface to suit these extensions. Returns the names of those that it will not look quite like."""
    differs = {name: True for name in extensions.fields if name not in _EXACT}
    if differs.keys() & (both := ("KHR_materials_ior", "KHR_materials_specular")):
        differs |= dict.fromkeys(differs.keys() & both, _reflectance(surface, extensions, reader))
    if "KHR_materials_volume" in differs:
        differs["KHR_materials_volume"] = _volume(surface, extensions, reader)
    for name, apply in _LAYERS.items():
        if name in differs:
            differs[name] = apply(surface, extensions.child(name), reader)
    return [name[:80] for name, shows in differs.items() if shows]


def _map(item: JsonObject, name: str, reader: TextureReader) -> ImageMap | None:
    return reader.maps({name: item.child(name)}).get(name)


def _mean(item: JsonObject, name: str, reader: TextureReader, levels: Array = texels.LEVELS) -> Array:
    """RGBA. It is white with no image."""
    image = _map(item, name, reader)
    result: Array = levels[texels.sample(image.pixels if image else texels.WHITE)].mean(axis=0)
    return result


def _index_of_refraction(extensions: JsonObject) -> float:
    """glTF's 0 stands for infinity."""
    return max(extensions.child("KHR_materials_ior").number("ior", 1.5) or 1e3, 1)


def _reflectance(surface: Surface, extensions: JsonObject, reader: TextureReader) -> bool:
    index, given = _index_of_refraction(extensions), extensions.child("KHR_materials_specular")
    tint = np.maximum(given.numbers("specularColorFactor", 1, 1, 1), 0)
    weight = fraction(given, "specularFactor", 1)
    f0 = np.minimum(((index - 1) / (index + 1)) ** 2 * tint, 1) * weight
    if not surface.metallic and "transmission" not in surface.fields:
        if f0.max() > _USUAL_F0[1]:
            surface.add_specular(f0, _map(given, "specularColorTexture", reader))
        elif not weight:
            surface.roughness = 1
            surface.maps.pop("metal_rough", None)
    mapped = "specularTexture" in given or "specularColorTexture" in given
    return bool(mapped or f0.min() < _USUAL_F0[0] or f0.max() > _USUAL_F0[1])


def _volume(surface: Surface, extensions: JsonObject, reader: TextureReader) -> bool:
    """Solid glass. What it absorbs over its stated thickness tints its surface."""
    given = extensions.child("KHR_materials_volume")
    thickness, distance = given.number("thicknessFactor", 0), given.number("attenuationDistance", math.inf)
    if thickness <= 0 or "transmission" not in surface.fields:
        return False
    surface.fields["glassy"] = _index_of_refraction(extensions)
    color = fractions(given, "attenuationColor", 1, 1, 1).clip(1e-6)
    if color.min() == 1 or not 0 < distance < math.inf:
        return False
    deepest = math.log(_DARKEST_GLASS) / math.log(min(color.max(), 1 - 1e-9))
    share = fraction(extensions.child("KHR_materials_transmission"), "transmissionFactor", 0)

    def passed(depth: Array) -> Array:
        result: Array = 1 + share * (color ** np.minimum(depth * thickness / distance, deepest) - 1)
        return result

    if "color" in surface.maps or not (image := _map(given, "thicknessTexture", reader)):
        surface.base = surface.base * passed(_mean(given, "thicknessTexture", reader)[1])
        return True
    tables = texels.as_bytes(np.vstack([to_srgb(passed(texels.LEVELS[:, None])).T, np.ones(256)]))
    pixels = surface.textures.derived(
        tables.tobytes(), [image], lambda: texels.packed(*[(image.pixels, 1, table) for table in tables])
    )
    surface.maps["color"] = image._replace(pixels=pixels)
    return True


def _sheen(surface: Surface, given: JsonObject, reader: TextureReader) -> bool:
    color = fractions(given, "sheenColorFactor", 0, 0, 0)
    color = color * _mean(given, "sheenColorTexture", reader, texels.LINEAR_LEVELS)[:3]
    if peak := color.max():
        surface.mix(color / peak, _SHEEN_ALBEDO * peak)
    return bool(peak)


def _diffuse_transmission(surface: Surface, given: JsonObject, reader: TextureReader) -> bool:
    share = fraction(given, "diffuseTransmissionFactor", 0)
    color = fractions(given, "diffuseTransmissionColorFactor", 1, 1, 1)
    color = color * _mean(given, "diffuseTransmissionColorTexture", reader, texels.LINEAR_LEVELS)[:3]
    surface.mix(color, share / 2 * _mean(given, "diffuseTransmissionTexture", reader)[3])
    return bool(share)


def _iridescence(surface: Surface, given: JsonObject, reader: TextureReader) -> bool:
    """The mean colour that a thin film reflects, by interference, when it is seen head on."""
    share = fraction(given, "iridescenceFactor", 0) * _mean(given, "iridescenceTexture", reader)[0]
    least, most = (
        given.number("iridescenceThicknessMinimum", 100),
        given.number("iridescenceThicknessMaximum", 400),
    )
    image = _map(given, "iridescenceThicknessTexture", reader)
    thickness = least + (most - least) * texels.sample(image.pixels if image else texels.WHITE)[:, 1:2] / 255
    index = given.number("iridescenceIor", 1.3)
    # Light is turned by half a wave where it reflects off something denser, which a base mostly is.
    phases = 2 * np.pi * index * thickness / _WAVELENGTHS + np.pi / 2 * bool(index < 1.5 or surface.metallic)
    surface.mix((np.sin(phases) ** 2).mean(axis=0), _FILM_ALBEDO * share)
    return bool(share)


def _clearcoat(surface: Surface, given: JsonObject, reader: TextureReader) -> bool:
    """One highlight stands for two. On metal, the broad one beneath the coat counts as much as the coat's."""
    share = fraction(given, "clearcoatFactor", 0) * _mean(given, "clearcoatTexture", reader)[0]
    coat = (
        fraction(given, "clearcoatRoughnessFactor", 0) * _mean(given, "clearcoatRoughnessTexture", reader)[1]
    )
    surface.roughness += share * (1 - surface.metallic / 2) * min(coat - surface.roughness, 0)
    return bool(share)


_LAYERS: dict[str, Callable[[Surface, JsonObject, TextureReader], bool]] = {
    "KHR_materials_diffuse_transmission": _diffuse_transmission,
    "KHR_materials_iridescence": _iridescence,
    "KHR_materials_sheen": _sheen,
    "KHR_materials_clearcoat": _clearcoat,
}
