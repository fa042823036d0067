"""Which parts of the shaders a batch needs."""

from typing import NamedTuple

from p3d import Shading
from p3d.backend import Batch, FrameView, Sampler
from p3d_gl._programs import Variant
from p3d_gl._shader import Shader


class Mode(NamedTuple):
    """All that the draw call of a batch depends on besides the batch."""

    shading: Shading
    culling: bool = False
    casting: bool = False
    """Whether it is drawn into a shadow map."""
    one_light: bool = False
    lamps: bool = False
    shadows: bool = False
    fog: bool = False

    @staticmethod
    def of(view: FrameView) -> "Mode":
        return Mode(
            view.rendering.shading,
            view.rendering.backface_culling,
            one_light=len(view.lights) <= 1,
            lamps=any(light.kind != "sun" for light in view.lights),
            shadows=any(light.shadow_maps for light in view.lights),
            fog=view.fog is not None,
        )

    def draws_backs(self, batch: Batch) -> bool:
        return batch.material.two_sided or not self.culling


def texture_of(batch: Batch) -> Sampler | None:
    return None if batch.mesh.uvs is None else batch.texture


def shader_of(batch: Batch) -> Shader | None:
    """A shader that is meant for another backend is ignored, but bare text can only be a mistake."""
    shader = batch.material.shader
    if isinstance(shader, str):
        raise TypeError("material: shader must be a p3d_gl.Shader, got text: use shader=p3d_gl.Shader(text)")
    return shader if isinstance(shader, Shader) else None


def variant_of(batch: Batch, mode: Mode, *, faceted: bool, spread: bool) -> Variant:
    mesh, material = batch.mesh, batch.material
    colored = not mode.casting or batch.blend != "opaque"
    sampler = texture_of(batch) if colored else None
    shader = None if mode.casting else shader_of(batch)
    custom, backs = shader is not None, mode.draws_backs(batch)
    lit = not mode.casting and mode.shading is not Shading.NO_LIGHTING and not material.glow
    lights = lit and (mode.lamps or mode.shadows or not mode.one_light or material.specular > 0)
    per_face = lit and not lights and faceted and not backs and not custom
    normal = (lit and not per_face) or custom
    flags = {
        "INSTANCES": len(batch.instances.colors) > 1,
        "SPREAD": spread,
        "COLORS": colored and mesh.colors is not None,
        "UVS": mesh.uvs is not None and (sampler is not None or custom),
        "TEXTURE": sampler is not None,
        "TEXTURE_ALPHA": sampler is not None and sampler.bitmap.opacity != "opaque",
        "ATLAS": sampler is not None and sampler.tiles != (1, 1),
        "POSITION": lights or mode.fog or custom,
        "NORMAL": normal,
        "FACETED": normal and faceted,
        "BACKS": normal and backs,
        "SUN_PER_FACE": per_face,
        "SUN": lit and not lights and not per_face,
        "LIGHTS": lights,
        "ONE_LIGHT": lights and mode.one_light,
        "HIGHLIGHTS": lights and material.specular > 0,
        "SHADOWS": lights and mode.shadows,
        "FOG": mode.fog,
        "CUTOUT": colored if mode.casting else batch.blend == "cutout",
        "BLEND": not mode.casting and batch.blend == "blend",
        "ADD": not mode.casting and batch.blend == "add",
        "CUSTOM": custom,
    }
    return Variant(
        tuple([flag for flag, needed in flags.items() if needed]), shader._text if shader else None
    )
