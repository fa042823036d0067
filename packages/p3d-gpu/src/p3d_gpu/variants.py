"""The choice of a shader variant. Each flag becomes `#define P3D_FLAG`, so a variant holds only what it needs."""

from typing import Literal, NamedTuple

from p3d import Shading
from p3d.backend import Batch, FrameView, Sampler
from p3d_gpu.lamp_clusters import split_lights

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
    """A mesh with no texture coordinates can show no map."""
    return {} if batch.mesh.uvs is None else batch.maps


def material_flags(batch: Batch, maps: dict[str, Sampler], kind: PassKind) -> list[str]:
    """The flags that follow from a batch's material, its `maps_of` and its mesh's attributes."""
    if kind != "depth":
        flags = [*_BLEND_FLAGS[batch.blend]]
    elif batch.blend != "opaque":
        flags = ["CUTOUT"]
    else:
        return []
    if batch.depth_layer and kind != "depth":
        flags.append("LAYERED")
    if kind == "lit" and not batch.material.glow:
        flags += ("LIT", "HIGHLIGHTS") if batch.material.specular > 0 else ("LIT",)
    for name in batch.mesh.attributes:
        # A backend makes normals for a mesh that has none.
        if name != "normals" and (maps or name != "uvs"):
            flags.append(f"HAS_{name.upper()}")
    for slot, sampler in maps.items():
        flags.append(f"{slot.upper()}_MAP")
        if sampler.bitmap.opacity != "opaque":
            flags.append(f"{slot.upper()}_ALPHA")
            if slot == "color" and sampler.mipmaps and "CUTOUT" in flags:
                flags.append("HASHED_ALPHA")
        if sampler.tiles != (1, 1):
            flags += "ATLAS", f"{slot.upper()}_ATLAS"
    return flags
