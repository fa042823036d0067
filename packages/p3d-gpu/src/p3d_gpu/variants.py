"""The choice of a shader variant. Each flag becomes `#define P3D_FLAG`, so a variant holds only what it needs."""

from typing import Literal, NamedTuple

from p3d import Shading
from p3d.backend import Batch, FrameView, Sampler
from p3d_gpu.lamp_clusters import split_lights
from p3d_gpu.marks import mark_shape

PassKind = Literal["depth", "unlit", "lit"]
_BLEND_FLAGS = {"opaque": (), "cutout": ("CUTOUT",), "blend": ("BLEND",), "add": ("ADD",)}


class Mode(NamedTuple):
    """All that the variant of a batch depends on besides the batch."""

    shading: Shading
    kind: PassKind
    """A `"depth"` pass draws a shadow map."""
    culling: bool = False
    fog: bool = False
    light_flags: tuple[str, ...] = ()
    shadows: bool = False
    frag_depth: bool = False
    """Whether the fragment shader works out depth: see depth.py."""
    peeling: str = ""
    """`"PEEL"` or `"SLAB"` in the passes of peeling.py."""

    @staticmethod
    def of(view: FrameView) -> "Mode":
        (lights, clustered), shading = split_lights(view.lights), view.rendering.shading
        flags = {"ONE_LIGHT": len(lights) <= 1, "LAMPS": any(light.kind != "sun" for light in lights)}
        flags["CLUSTERS"] = bool(clustered)
        if view.environment:
            flags |= {"PANORAMA": True, "PANORAMA_LIGHTS_ALL": not view.environment.implied}
        return Mode(
            shading,
            "unlit" if shading is Shading.NO_LIGHTING else "lit",
            view.rendering.backface_culling,
            fog=view.fog is not None,
            light_flags=tuple([flag for flag, needed in flags.items() if needed]),
            shadows=any(light.shadow_maps for light in lights),
        )

    def for_peeling(self, flag: str) -> "Mode":
        """A peel needs only alpha, so it is neither lit nor fogged."""
        if flag == "PEEL":
            return Mode(self.shading, "unlit", self.culling, frag_depth=self.frag_depth, peeling=flag)
        return self._replace(peeling=flag)


def maps_of(batch: Batch) -> dict[str, Sampler]:
    """A mesh with no texture coordinates can show no texture. The core has left out such maps of its material."""
    return dict(batch.material_maps) if batch.mesh.uvs is None else batch.maps


def material_flags(batch: Batch, maps: dict[str, Sampler], kind: PassKind) -> list[str]:
    """The flags that follow from a batch's material, its `maps_of` and its mesh's attributes."""
    if kind != "depth":
        flags = [*_BLEND_FLAGS[batch.blend]]
    elif batch.blend != "opaque":
        flags = ["CUTOUT"]
    else:
        return []
    if batch.marks:
        return [*flags, "MARKS", mark_shape(batch.marks).flag, "HAS_COLORS"]
    if batch.depth_layer and kind != "depth":
        flags.append("LAYERED")
    material = batch.material
    pbr = material.metallic is not None and kind != "depth"
    if pbr:
        flags.append("PBR")
    if kind == "lit" and not material.glow:
        flags += ("LIT", "HIGHLIGHTS") if pbr or material.specular > 0 else ("LIT",)
        if pbr and material.transmission:
            flags.append("TRANSMISSION")
    elif batch.material_maps:
        maps = {slot: sampler for slot, sampler in maps.items() if slot in ("color", "emission")}
    if batch.mesh.colors is not None:
        flags.append("HAS_COLORS")
    if maps and batch.mesh.uvs is not None:
        flags.append("HAS_UVS")
    for slot, sampler in maps.items():
        flags.append(f"{slot.upper()}_MAP")
        if sampler.uv_set:
            flags += "HAS_UVS2", f"{slot.upper()}_UVS2"
        if pbr and sampler.encoding == "srgb" and sampler.frame is not None:
            # A render target has no sRGB format, so the shader decodes it.
            flags.append(f"{slot.upper()}_ENCODED")
        if sampler.bitmap.opacity != "opaque" and sampler.encoding != "data":
            flags.append(f"{slot.upper()}_ALPHA")
            if slot == "color" and sampler.mipmaps and "CUTOUT" in flags:
                flags.append("HASHED_ALPHA")
        if sampler.tiles != (1, 1):
            flags += "ATLAS", f"{slot.upper()}_ATLAS"
    return flags
