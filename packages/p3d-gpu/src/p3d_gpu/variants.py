"""The choice of a shader variant. Each flag becomes `#define P3D_FLAG`, so a variant holds only what it needs."""

from typing import Literal, NamedTuple

from p3d import Shading
from p3d.backend import Batch, FrameView, Sampler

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

    @staticmethod
    def of(view: FrameView) -> "Mode":
        lights, shading = view.lights, view.rendering.shading
        flags = {"ONE_LIGHT": len(lights) <= 1, "LAMPS": any(light.kind != "sun" for light in lights)}
        return Mode(
            shading,
            "unlit" if shading is Shading.NO_LIGHTING else "lit",
            view.rendering.backface_culling,
            fog=view.fog is not None,
            light_flags=tuple([flag for flag, needed in flags.items() if needed]),
            shadows=any(light.shadow_maps for light in lights),
        )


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
        if sampler.tiles != (1, 1):
            flags += "ATLAS", f"{slot.upper()}_ATLAS"
    return flags
