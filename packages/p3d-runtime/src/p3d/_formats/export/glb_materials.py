"""A batch's material and textures, in glTF's terms."""

import io
import math

import numpy as np

from p3d._formats.export.glb_file import GlbFile, Json, with_hints
from p3d_core._frame.batch import Batch
from p3d_core._frame.bitmap import Bitmap, Sampler
from p3d_core._geometry.arrays import Array
from p3d_core._scene.rendering import Rendering, Shading
from p3d_core._surface.material import Material
from p3d_core._surface.srgb import to_linear

_NEAREST, _LINEAR, _TRILINEAR, _CLAMP, _REPEAT = 9728, 9729, 9987, 33071, 10497


class Materials:
    def __init__(self, file: GlbFile, rendering: Rendering) -> None:
        self._file, self._rendering = file, rendering
        self._images: dict[str, int] = {}

    def of(self, batch: Batch, colors: Array) -> tuple[list[int], list[Array]]:
        """A material for each of (N, 4) colours, and the sets of texture coordinates that they read."""
        material, mesh, sets = batch.material, batch.mesh, list[Array]()
        unlit = material.glow > 0 or self._rendering.shading is Shading.NO_LIGHTING
        samplers = {slot: each for slot, each in batch.maps.items() if slot == "color" or not unlit}
        maps = {
            slot: self._texture_info(sampler, uvs, sets)
            for slot, sampler in samplers.items()
            if (uvs := mesh.uvs2 if sampler.uv_set else mesh.uvs) is not None
        }
        item: Json = (
            {"doubleSided": True} if material.two_sided or not self._rendering.backface_culling else {}
        )
        finish: Json = {"metallicFactor": material.metallic or 0, "roughnessFactor": _roughness(material)}
        for slot, name in (("color", "baseColorTexture"), ("metal_rough", "metallicRoughnessTexture")):
            if slot in maps:
                finish[name] = maps[slot]
        if unlit:
            self._file.extend(item, "KHR_materials_unlit", {})
        else:
            self._add_lit(item, material, maps)
        item = with_hints(item, additive=material.additive, classic=_mixes_display_levels(batch))
        numbers = []
        for *rgb, alpha in np.column_stack([to_linear(colors[:, :3]).clip(0, 1), colors[:, 3]]).tolist():
            own = {
                "pbrMetallicRoughness": {
                    "baseColorFactor": [round(level, 7) for level in (*rgb, alpha)],
                    **finish,
                }
            }
            numbers.append(self._file.shared("materials", own | _alpha_mode(batch, alpha) | item))
        return numbers, sets

    def _add_lit(self, item: Json, material: Material, maps: dict[str, Json]) -> None:
        file, is_classic = self._file, material.metallic is None
        if "normal" in maps:
            item["normalTexture"] = maps["normal"] | {"scale": material.normal_scale}
        if "occlusion" in maps:
            item["occlusionTexture"] = maps["occlusion"] | {"strength": material.occlusion_strength}
        if not is_classic and (peak := max(material.emitted)):
            item["emissiveFactor"] = [level / max(peak, 1) for level in material.emitted]
            if peak > 1:
                file.extend(item, "KHR_materials_emissive_strength", {"emissiveStrength": peak})
            if "emission" in maps:
                item["emissiveTexture"] = maps["emission"]
        if transmission := float(material.glassy is not None) if is_classic else material.transmission:
            mapped = {"transmissionTexture": maps["transmission"]} if "transmission" in maps else {}
            file.extend(item, "KHR_materials_transmission", {"transmissionFactor": transmission, **mapped})
            if material.glassy is not None:
                file.extend(item, "KHR_materials_ior", {"ior": max(material.glassy, 1)})
                file.extend(item, "KHR_materials_volume", {"thicknessFactor": 1})

    def _texture_info(self, sampler: Sampler, uvs: Array, sets: list[Array]) -> Json:
        """Adds the coordinates that it reads to `sets`."""
        near, wrap = _LINEAR if sampler.smooth else _NEAREST, _REPEAT if sampler.repeat else _CLAMP
        reading = {
            "magFilter": near,
            "minFilter": _TRILINEAR if sampler.mipmaps else near,
            "wrapS": wrap,
            "wrapT": wrap,
        }
        reading = with_hints(reading, tiles=sampler.tiles != (1, 1) and sampler.tiles)
        texture = {"source": self._image(sampler.bitmap), "sampler": self._file.shared("samplers", reading)}
        info: Json = {"index": self._file.shared("textures", texture)}
        if sampler.uv_matrix is not None:
            matrix = np.reshape(sampler.uv_matrix, (2, 3))
            if transform := _texture_transform(matrix):
                self._file.extend(info, "KHR_texture_transform", transform)
            else:
                uvs = uvs @ matrix[:, :2].T + matrix[:, 2]
        number = next((k for k, each in enumerate(sets) if each is uvs), len(sets))
        sets[number : number + 1] = [uvs]
        return info | {"texCoord": number} if number else info

    def _image(self, bitmap: Bitmap) -> int:
        from PIL import Image

        if bitmap.key not in self._images:
            image, stream = Image.fromarray(bitmap.pixels), io.BytesIO()
            (image.convert("RGB") if bitmap.opacity == "opaque" else image).save(
                stream, "PNG", compress_level=3
            )
            view = self._file.view(stream.getvalue())
            self._images[bitmap.key] = self._file.add("images", {"bufferView": view, "mimeType": "image/png"})
        return self._images[bitmap.key]


def _roughness(material: Material) -> float:
    """A classic highlight is as wide as that of GGX with the square root of its roughness."""
    if material.metallic is not None:
        return material.roughness
    if material.glassy is not None:
        return 0
    return min(math.sqrt(material.roughness) if material.specular else 1, 1 - material.shiny)


def _alpha_mode(batch: Batch, alpha: float) -> Json:
    """Not `batch.blend`, which also counts transmission."""
    material, opacity = batch.material, "opaque" if batch.texture is None else batch.texture.bitmap.opacity
    is_soft = not material.cutout and (opacity == "blend" or batch.mesh._translucent)
    if alpha < 1 or material.additive or is_soft:
        return {"alphaMode": "BLEND"}
    return {"alphaMode": "MASK"} if material.cutout or opacity == "cutout" else {}


def _mixes_display_levels(batch: Batch) -> bool:
    """Whether the classic formula filters, blends or tints its colours, which glTF would do in linear light."""
    mesh = batch.mesh
    if batch.material.metallic is not None or batch.marks:
        return False
    if batch.texture is not None or mesh.colors is None:
        return batch.texture is not None
    a, b, c = mesh.colors[mesh.faces.T, :3]
    return bool((a != b).any() or (a != c).any() or (batch.instances.colors[:, :3] != 1).any())


def _texture_transform(matrix: Array) -> Json | None:
    """A (2, 3) transform as a scale, a rotation and an offset; or `None` if it shears."""
    (a, b, u), (c, d, v) = matrix.tolist()
    wide, angle = math.hypot(a, c), math.atan2(-c, a)
    if abs(b * math.cos(angle) - d * math.sin(angle)) > 1e-6 * math.hypot(b, d):
        return None
    return {"offset": [u, v], "rotation": angle, "scale": [wide, b * math.sin(angle) + d * math.cos(angle)]}
