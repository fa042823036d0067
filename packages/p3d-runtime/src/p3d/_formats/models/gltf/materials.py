"""glTF materials. Their factors are linear, and p3d's colours are sRGB."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from p3d._formats.models.gltf.document import Document, JsonObject, data_uri
from p3d._formats.models.imported_material import ImportedMaterial, resized
from p3d._formats.models.imported_mesh import BadModel
from p3d._formats.models.number_parser import not_finite
from p3d_core._errors import MAX_TEXTURE_PIXELS
from p3d_core._geometry.arrays import Array, Bytes

_NEAREST, _CLAMP, _MIRROR, _REPEAT = 9728, 33071, 33648, 10497


def to_srgb(linear: Array) -> Array:
    linear = linear.clip(0, 1)
    return np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear).round(6)


class GltfMaterial(NamedTuple):
    base: ImportedMaterial
    mode: str = "OPAQUE"
    coordinates: int = 0
    wraps: tuple[int, int] = (_REPEAT, _REPEAT)
    cutoff: float = 0.5


class Materials:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._made: dict[int, GltfMaterial] = {}
        self._images: dict[int, Bytes | None] = {}
        self._wrapped: dict[tuple[object, ...], Bytes] = {}

    def of(self, primitive: JsonObject) -> GltfMaterial:
        if "material" not in primitive:
            return GltfMaterial(ImportedMaterial())
        index = primitive.whole("material")
        if index not in self._made:
            self._made[index] = self._material(self._document.one("materials", index))
        return self._made[index]

    def wrapped(self, material: GltfMaterial, uvs: Array) -> tuple[ImportedMaterial, Array]:
        """p3d repeats an image along both axes or neither, so other wrap modes are built into the image."""
        imported, pixels = material.base, material.base.pixels
        assert pixels is not None
        if imported.uv_matrix is not None:
            uvs = uvs @ imported.uv_matrix[:, :2].T + imported.uv_matrix[:, 2]
        if bad := not_finite(uvs):
            raise BadModel(f"a texture's transform gives a coordinate {bad[1]}")
        imported, low, high = replace(imported, uv_matrix=None), uvs.min(axis=0), uvs.max(axis=0)
        leaves = (low < -1e-5) | (high > 1 + 1e-5)
        if not any(left and wrap != _CLAMP for left, wrap in zip(leaves, material.wraps, strict=True)):
            return replace(imported, repeat=False), uvs
        pads, sizes = [], np.array(pixels.shape[1::-1])
        for axis, wrap in enumerate(material.wraps):
            rim = np.ceil(np.array([-low[axis], high[axis] - 1]).clip(0, 64)).astype(int) * sizes[axis] + 1
            pads.append(
                tuple(rim.tolist())
                if wrap == _CLAMP
                else (0, sizes[axis] * (wrap == _MIRROR and leaves[axis]))
            )
        padded = sizes + np.sum(pads, axis=1)
        key = id(pixels), *pads
        made = sum(each.size // 4 for other, each in self._wrapped.items() if other != key)
        too_far = (np.maximum(-low, high - 1) > 64)[np.equal(material.wraps, _CLAMP)].any()
        if too_far or ((padded != sizes).any() and padded.prod() + made > MAX_TEXTURE_PIXELS):
            self._document.sidecars.warn(
                "has a texture that is too large to mirror or clamp, so it repeats instead"
            )
        elif (padded != sizes).any():
            if key not in self._wrapped:
                across, down = (
                    np.pad(np.arange(size), pad, "edge" if wrap == _CLAMP else "symmetric")
                    for size, pad, wrap in zip(sizes, pads, material.wraps, strict=True)
                )
                self._wrapped[key] = pixels[down[:, None], across]
            pixels, uvs = self._wrapped[key], (uvs * sizes + [pad[0] for pad in pads]) / padded
        return replace(imported, pixels=pixels, repeat=True), uvs

    def _material(self, material: JsonObject) -> GltfMaterial:
        extensions, mode = material.child("extensions"), material.text("alphaMode", "OPAQUE")
        if mode not in ("OPAQUE", "MASK", "BLEND"):
            raise BadModel(f"{material.path} has the unknown alphaMode {mode[:40]!r}")
        cutoff = material.number("alphaCutoff", 0.5)
        surface, prefix = material.child("pbrMetallicRoughness"), "baseColor"
        if "KHR_materials_pbrSpecularGlossiness" in extensions:
            surface, prefix = extensions.child("KHR_materials_pbrSpecularGlossiness"), "diffuse"
        *base, alpha = np.clip(surface.numbers(f"{prefix}Factor", 1, 1, 1, 1), 0, 1).tolist()
        color = to_srgb(np.array(base))
        mapped = surface.child(f"{prefix}Texture")
        shining = material.child("emissiveTexture")
        pixels, glow = self._pixels(mapped), float("KHR_materials_unlit" in extensions)
        emitted = np.clip(material.numbers("emissiveFactor", 0, 0, 0), 0, 1)
        if emitted.any() and not glow:
            lights = self._pixels(shining)
            if "index" not in shining and emitted.max() >= max(base) / 2:
                # It glows all over: in its own colour, or if it has a picture, in that.
                color = to_srgb(emitted) if pixels is None or not any(base) else color
                glow = extensions.child("KHR_materials_emissive_strength").number("emissiveStrength", 1)
            elif lights is not None and not any(base):
                color, pixels, mapped, glow = to_srgb(emitted), lights, shining, 1
            elif lights is not None and (pixels is None or _mapping(mapped) == _mapping(shining)):
                # A face either glows or is lit, so what glows only in places is painted on.
                under = np.full_like(lights, 255) if pixels is None else pixels
                over = resized(lights, under) * np.append(to_srgb(emitted), 0).astype(np.float32)
                painted = (
                    np.maximum(under * np.append(color, 1).astype(np.float32), over).round().astype(np.uint8)
                )
                color, pixels, mapped = np.ones(3), painted, shining if pixels is None else mapped
            elif lights is not None:
                self._document.sidecars.warn(
                    f"is shown without {shining.path}, which is mapped unlike its colours"
                )
        if mode == "MASK":
            if pixels is not None:
                pixels = _with_alpha(pixels, 255 * (np.arange(256) / 255 * alpha >= cutoff))
            alpha = float(pixels is not None or alpha >= cutoff)
        elif mode != "BLEND":
            pixels, alpha = None if pixels is None else _with_alpha(pixels, np.full(256, 255)), 1
        # Glass, which the rasterizers can only show as faded.
        if "transmissionTexture" not in (glass := extensions.child("KHR_materials_transmission")):
            alpha *= 1 - 0.7 * min(max(glass.number("transmissionFactor", 0), 0), 1)
        texture = (
            self._document.one("textures", mapped.whole("index")) if "index" in mapped else JsonObject("", {})
        )
        sampler = (
            self._document.one("samplers", texture.whole("sampler"))
            if "sampler" in texture
            else JsonObject("", {})
        )
        coordinates, *matrix = _mapping(mapped)
        imported = ImportedMaterial(
            tuple(color.tolist()),
            alpha,
            pixels,
            np.reshape(matrix, (2, 3)),
            smooth=False if sampler.whole("magFilter", 0) == _NEAREST else None,
            two_sided=material.flag("doubleSided"),
            glow=max(glow, 0),
        )
        wraps = sampler.whole("wrapS", _REPEAT), sampler.whole("wrapT", _REPEAT)
        if not {_CLAMP, _MIRROR, _REPEAT}.issuperset(wraps):
            raise BadModel(f"{sampler.path} has an unknown wrap mode")
        return GltfMaterial(imported, mode, int(coordinates), wraps, cutoff)

    def _pixels(self, mapped: JsonObject) -> Bytes | None:
        if "index" not in mapped:
            return None
        document, sidecars = self._document, self._document.sidecars
        texture = document.one("textures", mapped.whole("index"))
        source = texture if "source" in texture else texture.child("extensions", "EXT_texture_webp")
        if "source" not in source:
            sidecars.warn(f"is shown without {texture.path}, which has no image that p3d reads")
            return None
        index = source.whole("source")
        if index not in self._images:
            image = document.one("images", index)
            data = (
                bytes(document.view(image.whole("bufferView"))) if "bufferView" in image else data_uri(image)
            )
            self._images[index] = (
                sidecars.image(image.text("uri")) if data is None else sidecars.decoded(image.path, data)
            )
        return self._images[index]


def _mapping(mapped: JsonObject) -> list[float]:
    """The set of coordinates, and the rows of their transform."""
    transform = mapped.child("extensions", "KHR_texture_transform")
    (u, v), (wide, high) = transform.numbers("offset", 0, 0), transform.numbers("scale", 1, 1)
    cos, sin = math.cos(transform.number("rotation", 0)), math.sin(transform.number("rotation", 0))
    return [
        transform.whole("texCoord", mapped.whole("texCoord", 0)),
        cos * wide,
        sin * high,
        u,
        -sin * wide,
        cos * high,
        v,
    ]


def _with_alpha(pixels: Bytes, table: Array) -> Bytes:
    alpha = table.astype(np.uint8).take(pixels[..., 3])
    return pixels if np.array_equal(alpha, pixels[..., 3]) else np.dstack([pixels[..., :3], alpha])
