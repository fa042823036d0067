"""The shader variant of a batch: the shared flags, and those that only this backend has."""

from typing import NamedTuple

from p3d.backend import Batch, Sampler
from p3d_gl._shader import Shader
from p3d_gpu.variants import Mode, material_flags


class Variant(NamedTuple):
    flags: tuple[str, ...]
    custom: str | None
    """The text of a `Shader`."""


def shader_of(batch: Batch) -> Shader | None:
    """A shader that is meant for another backend is ignored, but bare text can only be a mistake."""
    shader = batch.material.shader
    if isinstance(shader, str):
        raise TypeError("material: shader must be a p3d_gl.Shader, got text: use shader=p3d_gl.Shader(text)")
    return shader if isinstance(shader, Shader) else None


def variant_of(
    batch: Batch, maps: dict[str, Sampler], mode: Mode, *, faceted: bool, spread: bool, backs: bool
) -> Variant:
    flags = material_flags(batch, maps, mode.kind)
    shader, lit = None if mode.kind == "depth" else shader_of(batch), "LIT" in flags
    if lit:
        flags += (*mode.light_flags, "SHADOWS") if mode.shadows else mode.light_flags
    # By itself, the flag PANORAMA is only for physically based surfaces, which all have highlights.
    one_sun = mode.light_flags in (("ONE_LIGHT",), ("ONE_LIGHT", "PANORAMA"))
    plain_sun = one_sun and not mode.shadows and "HIGHLIGHTS" not in flags
    # The light is then the same all over a face. Software drivers are much faster for working it out once.
    per_face = lit and plain_sun and faceted and not (backs or shader)
    needs_normal = (lit and not per_face) or shader is not None
    own = {
        "FRAG_DEPTH": mode.frag_depth,
        "PEEL": mode.peeling == "PEEL",
        "SLAB": mode.peeling == "SLAB",
        "INSTANCES": len(batch.instances.colors) > 1,
        "SPREAD": spread,
        "FOG": mode.fog,
        "LIT_PER_FACE": per_face,
        "FACETED": needs_normal and faceted,
        "BACKS": needs_normal and backs,
        "CUSTOM": shader is not None,
        "HAS_UVS": shader is not None and batch.mesh.uvs is not None,
    }
    flags += [flag for flag, needed in own.items() if needed]
    return Variant(tuple(flags), shader._text if shader else None)
