"""The GLSL of the surface shader. A backend puts its `#version` line and the `#define`s of a variant before it."""

import functools
import re
from importlib import resources
from string import Template

from p3d.backend import MAP_SLOTS

TEXTURE_UNITS = {f"p3d_{slot}_image": unit for unit, slot in enumerate(MAP_SLOTS)}
TEXTURE_UNITS["p3d_shadow_atlas"] = SHADOW_UNIT = len(MAP_SLOTS)
PEEL_UNITS = SHADOW_UNIT + 1, SHADOW_UNIT + 2, SHADOW_UNIT + 3
TEXTURE_UNITS.update(zip(("p3d_nearer_peel", "p3d_own_peel", "p3d_farther_peel"), PEEL_UNITS, strict=True))

_PER_SLOT = re.compile(r"#pragma for_each_slot\n(.*?)#pragma end\n", re.S)


@functools.cache
def source(name: str) -> str:
    """A file without its comments, and with each `for_each_slot` part repeated for every map slot."""

    def repeated(part: re.Match[str]) -> str:
        return "".join(Template(part[1]).substitute(slot=slot, SLOT=slot.upper()) for slot in MAP_SLOTS)

    text = (resources.files("p3d_gpu") / "glsl" / name).read_text("utf-8")
    return _PER_SLOT.sub(repeated, re.sub(r"//.*", "", text))


def vertex_shader(*, per_face: bool = False) -> str:
    """`per_face` includes the lighting that the flag `LIT_PER_FACE` needs."""
    lighting = ("brdf.glsl", "lighting.glsl") if per_face else ()
    return _stage("out", *lighting, "surface.vert")


def vertex_inputs() -> list[str]:
    """The names of the vertex shader's attributes."""
    return re.findall(r"\w+", " ".join(re.findall(r"^in \w+ (.*);", source("surface.vert"), re.M)))


def fragment_shader() -> str:
    lighting = "brdf.glsl", "shadows.glsl", "lighting.glsl"
    return _stage("in", *lighting, "maps.glsl", "material.glsl", "depth.glsl", "surface.frag")


def _stage(varying: str, *names: str) -> str:
    return "\n".join(
        [f"#define P3D_VARYING {varying}", *map(source, ("uniforms.glsl", "varyings.glsl", *names))]
    )
