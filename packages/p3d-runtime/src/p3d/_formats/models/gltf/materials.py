"""glTF materials. Their factors are linear, and p3d's colours are sRGB."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from p3d._formats.models import texels
from p3d._formats.models.gltf.approximations import approximate
from p3d._formats.models.gltf.document import Document
from p3d._formats.models.gltf.json_object import JsonObject
from p3d._formats.models.gltf.surface import Surface, fraction, fractions
from p3d._formats.models.gltf.textures import TextureReader
from p3d._formats.models.image_maps import ImageMap, Textures
from p3d._formats.models.imported_material import ImportedMaterial
from p3d._formats.models.imported_mesh import BadModel
from p3d_core._geometry.arrays import Array, Bytes
from p3d_core._surface import srgb
from p3d_core._surface.color import Color

_MOST_NAMED = 10
# Vertex colours are interpolated in linear light only on a physically based surface.
_MATTE = ImportedMaterial(fields={"metallic": 0, "roughness": 1})


def to_srgb(linear: Array) -> Array:
    return srgb.to_srgb(linear.clip(0, 1)).round(6)


class Painted(NamedTuple):
    """A primitive's material, and the vertex attributes that go with it."""

    material: ImportedMaterial
    uvs: Array | None = None
    uvs2: Array | None = None
    colors: Array | None = None


class _Material(NamedTuple):
    base: ImportedMaterial
    maps: dict[str, ImageMap]
    mode: str = "OPAQUE"
    cutoff: float = 0.5


class Materials:
    def __init__(self, document: Document) -> None:
        self._document, self._reader = document, TextureReader(document)
        self._textures = Textures(document.sidecars)
        self._made: dict[int, _Material] = {}
        self._approximated: set[str] = set()

    def painted(self, primitive: JsonObject, read: Callable[..., Array]) -> Painted:
        """`read` takes the name of one of its attributes, and the widths that this may have."""
        given = primitive.child("attributes")
        values = read("COLOR_0", 3, 4) if "COLOR_0" in given else None
        if "material" not in primitive:
            own = _Material(ImportedMaterial() if values is None else _MATTE, {})
        elif (index := primitive.whole("material")) in self._made:
            own = self._made[index]
        else:
            own = self._made[index] = self._material(self._document.one("materials", index))

        def coordinates(number: int) -> Array | None:
            if (name := f"TEXCOORD_{number}") in given:
                return read(name, 2)
            self._document.sidecars.warn(f"is shown without a texture, as a mesh has no {name}")
            return None

        alphas = np.ones(1) if values is None or values.shape[1] == 3 else values[:, 3].clip(0, 1)
        material, maps, alphas = self._by_alpha_mode(own, alphas)
        colors = None
        if values is not None:
            colors = np.column_stack([to_srgb(values[:, :3]), np.broadcast_to(alphas, len(values))])
        return Painted(*self._textures.bound(material, maps, coordinates), colors)

    def _by_alpha_mode(
        self, own: _Material, alphas: Array
    ) -> tuple[ImportedMaterial, dict[str, ImageMap], Array]:
        """The mode applies to the product of three alphas: of the factor, of the texture and of the vertices."""
        material, maps, image = own.base, own.maps, own.maps.get("color")
        if own.mode == "BLEND":
            return material, maps, alphas
        solid, alphas = replace(material, alpha=1), alphas * material.alpha
        if own.mode == "OPAQUE" or own.cutoff <= 0:
            kept = np.ones(256, bool)
        elif alphas.min() == alphas.max():
            kept = texels.LEVELS * alphas[0] >= own.cutoff
        else:
            # The product is tested at each pixel, against a half. Mipmaps would dither that test.
            solid = replace(solid, fields={**solid.fields, "cutout": True})
            if image is None:
                return solid, maps, (0.5 + 0.5 * (alphas - own.cutoff)).clip(0)
            unshrunk = {**maps, "color": image._replace(mipmaps=False)}
            return solid, unshrunk, alphas * (0.5 / max(own.cutoff, 1e-3))
        if image is not None and kept[-1]:
            pixels = self._textures.derived(kept.tobytes(), [image], lambda: _cut_out(image.pixels, kept))
            maps = {**maps, "color": image._replace(pixels=pixels)}
        return replace(material, alpha=float(kept[-1])), maps, np.ones(1)

    def _material(self, material: JsonObject) -> _Material:
        extensions, mode = material.child("extensions"), material.text("alphaMode", "OPAQUE")
        if mode not in ("OPAQUE", "MASK", "BLEND"):
            raise BadModel(f"{material.path} has the unknown alphaMode {mode[:40]!r}")
        given, prefix = material.child("pbrMetallicRoughness"), "baseColor"
        unlit = "KHR_materials_unlit" in extensions
        if "KHR_materials_pbrSpecularGlossiness" in extensions and not (unlit and given.fields):
            given, prefix = extensions.child("KHR_materials_pbrSpecularGlossiness"), "diffuse"
        rgba, color = fractions(given, f"{prefix}Factor", 1, 1, 1, 1), given.child(f"{prefix}Texture")
        if unlit:
            surface = Surface(
                self._textures, rgba[:3], self._reader.maps({"color": color}), fields={"glow": 1}
            )
        else:
            surface = self._lit(material, given, rgba[:3], color, glossy=prefix == "diffuse")
            self._warn(approximate(surface, extensions, self._reader))
        if material.hints().flag("additive"):
            surface.fields["additive"] = True
        if material.hints().flag("classic"):
            surface.fields |= {"metallic": None, "transmission": 0}
        red, green, blue = to_srgb(surface.base).tolist()
        imported = ImportedMaterial(
            (red, green, blue),
            float(rgba[3]),
            two_sided=material.flag("doubleSided"),
            fields={"metallic": min(surface.metallic, 1), "roughness": surface.roughness, **surface.fields},
        )
        return _Material(imported, surface.maps, mode, material.number("alphaCutoff", 0.5))

    def _lit(
        self, material: JsonObject, given: JsonObject, base: Array, color: JsonObject, glossy: bool
    ) -> Surface:
        normal, occlusion = material.child("normalTexture"), material.child("occlusionTexture")
        finish = given.child("specularGlossinessTexture" if glossy else "metallicRoughnessTexture")
        infos = {"color": color, "metal_rough": finish, "normal": normal, "occlusion": occlusion}
        fields: dict[str, object] = {
            "normal_scale": normal.number("scale", 1),
            "occlusion_strength": fraction(occlusion, "strength", 1),
        }
        if (emitted := np.maximum(material.numbers("emissiveFactor", 0, 0, 0), 0)).any():
            # Some exporters put the strength into the factor.
            peak = max(emitted.max(), 1)
            stronger = material.child("extensions", "KHR_materials_emissive_strength")
            fields["emission"] = Color(*(255 * to_srgb(emitted / peak)).tolist())
            fields["emission_strength"] = min(max(peak * stronger.number("emissiveStrength", 1), 0), 1e12)
            infos["emission"] = material.child("emissiveTexture")
        glass = material.child("extensions", "KHR_materials_transmission")
        if transmission := fraction(glass, "transmissionFactor", 0):
            fields["transmission"], infos["transmission"] = transmission, glass.child("transmissionTexture")
        surface = Surface(self._textures, base, self._reader.maps(infos), fields=fields)
        if "index" in infos.get("emission", ()) and "emission" not in surface.maps:
            # Without its map, all of the surface would glow.
            del fields["emission"]
        # Likewise all of it would be a mirror.
        lost = "index" in finish and "metal_rough" not in surface.maps
        if glossy:
            glossiness = 0.5 if lost else fraction(given, "glossinessFactor", 1)
            surface.roughness = 1 - glossiness
            specular = fractions(given, "specularFactor", 1, 1, 1) * (not lost)
            surface.add_specular(specular, surface.maps.pop("metal_rough", None), glossiness)
        else:
            surface.metallic = 0 if lost else fraction(given, "metallicFactor", 1)
            surface.roughness = fraction(given, "roughnessFactor", 1)
        return surface

    def _warn(self, extensions: list[str]) -> None:
        if not self._approximated.issuperset(extensions):
            self._approximated.update(extensions)
            names = ", ".join(sorted(self._approximated)[:_MOST_NAMED])
            self._document.sidecars.warn(
                f"has materials that p3d shows only roughly, as they use {names}", topic="extensions"
            )


def _cut_out(pixels: Bytes, kept: Array) -> Bytes:
    """Solid where a table of the 256 alphas says so, and clear elsewhere. The table never falls."""
    alpha = pixels[..., 3]
    if alpha.min() == 255:
        return pixels
    return texels.with_alpha(pixels, (alpha >= int(kept.argmax())) * np.uint8(255))
