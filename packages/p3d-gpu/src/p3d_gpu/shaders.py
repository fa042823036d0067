"""The GLSL of the surface shader. A backend puts its `#version` line and the `#define`s of a variant before it."""

import functools
import re
from collections.abc import Iterable
from importlib import resources
from string import Template

from p3d.backend import DIELECTRIC_F0, DIFFUSE_SHARE, MAP_SLOTS, MIN_LIGHT_ROUGHNESS, SPECULAR_FIT, Marks

TEXTURE_UNITS = {f"p3d_{slot}_image": unit for unit, slot in enumerate(MAP_SLOTS)}
TEXTURE_UNITS["p3d_shadow_atlas"] = SHADOW_UNIT = len(MAP_SLOTS)
PEEL_UNITS = SHADOW_UNIT + 1, SHADOW_UNIT + 2, SHADOW_UNIT + 3
TEXTURE_UNITS.update(zip(("p3d_nearer_peel", "p3d_own_peel", "p3d_farther_peel"), PEEL_UNITS, strict=True))
TEXTURE_UNITS["p3d_reflections"] = REFLECTIONS_UNIT = SHADOW_UNIT + 4
TEXTURE_UNITS["p3d_marks"] = MARKS_UNIT = SHADOW_UNIT + 5

_PER_SLOT = re.compile(r"#pragma for_each_(material_)?slot\n(.*?)#pragma end\n", re.S)


@functools.cache
def source(name: str) -> str:
    """A file without its comments, and with each `for_each_slot` part repeated for every map slot.

    A `for_each_material_slot` part is repeated for all but the colour's.
    """

    def repeated(part: re.Match[str]) -> str:
        slots = MAP_SLOTS[1:] if part[1] else MAP_SLOTS
        return "".join(Template(part[2]).substitute(slot=slot, SLOT=slot.upper()) for slot in slots)

    text = (resources.files("p3d_gpu") / "glsl" / name).read_text("utf-8")
    return _PER_SLOT.sub(repeated, re.sub(r"//.*", "", text))


def vertex_shader(*, per_face: bool = False) -> str:
    """`per_face` includes the lighting that the flag `LIT_PER_FACE` needs."""
    lighting = ("brdf.glsl", "lighting.glsl") if per_face else ()
    lifts = "".join(
        f"#define P3D_{name} {getattr(Marks, name)}\n" for name in ("LIFT", "MOST_LIFT", "POINT_LIFT")
    )
    return lifts + _stage("out", *lighting, "surface.vert", "marks.vert")


def vertex_inputs() -> list[str]:
    """The names of the vertex shader's attributes."""
    return re.findall(r"\w+", " ".join(re.findall(r"^in \w+ (.*);", source("surface.vert"), re.M)))


def fragment_shader() -> str:
    lighting = "brdf.glsl", "shadows.glsl", "environment.glsl", "lighting.glsl"
    surface = _stage(
        "in", *lighting, "maps.glsl", "material.glsl", "depth.glsl", "marks.frag", "surface.frag"
    )
    return _brdf_constants() + surface


def sky_shader() -> str:
    """The fragment shader that draws a panorama, for quad.vert."""
    return "\n".join(["#define P3D_PBR", source("display.glsl"), source("sky.frag")])


@functools.cache
def _brdf_constants() -> str:
    def horner(terms: Iterable[str], x: str) -> str:
        return functools.reduce(lambda inner, term: f"({term} + {x} * {inner})", reversed(list(terms)))

    rows = SPECULAR_FIT.transpose(1, 2, 0).tolist()
    constants = {
        "DIELECTRIC_F0": DIELECTRIC_F0,
        "DIFFUSE_SHARE": DIFFUSE_SHARE,
        "MIN_LIGHT_ROUGHNESS": MIN_LIGHT_ROUGHNESS,
        "SPECULAR_FIT": horner(
            (horner((f"vec2({a}, {b})" for a, b in row), "roughness") for row in rows), "grazing"
        ),
    }
    return "".join(f"#define P3D_{name} {value}\n" for name, value in constants.items())


def _stage(varying: str, *names: str) -> str:
    return "\n".join(
        [
            f"#define P3D_VARYING {varying}",
            *map(source, ("uniforms.glsl", "varyings.glsl", "display.glsl", *names)),
        ]
    )
