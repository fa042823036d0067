"""Materials: how a surface reflects light."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from p3d_core import checks
from p3d_core._surface.color import to_color
from p3d_core._surface.palette import Color, black, white
from p3d_core._surface.srgb import to_linear
from p3d_core._surface.texture import Texture, to_texture

_Check = Callable[[str, str, Any], object]


def _optional(check: _Check) -> _Check:
    return lambda function, name, value: None if value is None else check(function, name, value)


_map = _optional(lambda function, name, value: to_texture(function, value, name))


def _amount(function: str, name: str, value: object) -> float:
    return checks.within(function, name, value, 0)


_CHECKS: dict[str, _Check] = {
    "shiny": checks.fraction,
    "glassy": _optional(checks.positive),
    "glow": _amount,
    "ambient": _amount,
    "diffuse": _amount,
    "specular": _amount,
    "roughness": checks.fraction,
    "two_sided": checks.flag,
    "additive": checks.flag,
    "cutout": checks.flag,
    "shader": lambda function, name, value: value,
    "metallic": _optional(checks.fraction),
    "emission": _optional(lambda function, name, value: to_color(function, value, name)),
    "emission_strength": _amount,
    "transmission": checks.fraction,
    "normal_scale": checks.finite,
    "occlusion_strength": checks.fraction,
    "normal_map": _map,
    "metal_rough_map": _map,
    "occlusion_map": _map,
    "emission_map": _map,
    "transmission_map": _map,
}
# What other engines call their fields, where the nearest spelling would mislead.
_FOREIGN_FIELDS = {
    "roughness_map metallic_map metalness_map metal_map": (
        "use metal_rough_map, one image with roughness in green and metal in blue"
    ),
    "metal metalness": "use metallic",
    "ao_map": "use occlusion_map",
    "bump_map": "use normal_map",
    "ior": "use glassy",
    "alpha opacity transparent": "use shape.fade(alpha)",
    "color base_color albedo": "a shape takes its colour first, and shape.tint(color) changes it",
    "texture map color_map base_color_map albedo_map diffuse_map": (
        "use a textured shape, such as textured_cube(src, size), or mesh(..., uvs=, texture=)"
    ),
}


@dataclass(frozen=True, slots=True)
class Material:
    """The surface of a leaf. `shape.material(...)` sets its fields.

    `ambient` and `diffuse` weigh the light that it scatters. `specular` adds highlights, wider with more
    `roughness`. With `glow` above 0 it is unlit. `two_sided` shows its back too, and `additive` adds its
    colour to what is behind. `shiny` and `glassy` are for ray tracers, and `shader` for a backend's own use.
    With `cutout`, the alpha of its texture and vertices does not blend: it is solid from a half up, and else absent.

    With `metallic`, from 0 to 1, it is physically based, as in glTF 2.0, and the fields after that one count.
    `emission` is the colour of its own light, times `emission_strength`. `transmission` is the share that is thin
    glass. The maps multiply their fields: `metal_rough_map` has roughness in green and metal in blue, and
    `occlusion_map` and `transmission_map` use red. In a `normal_map`, red is to the image's right and green to its top.

    >>> brass = p3d.sphere("goldenrod", 1).material(metallic=1, roughness=0.25)
    >>> plastic = p3d.sphere(p3d.red, 1).material(specular=0.5, roughness=0.2)
    """

    shiny: float = 0
    glassy: float | None = None
    glow: float = 0
    ambient: float = 1
    diffuse: float = 1
    specular: float = 0
    roughness: float = 0.3
    two_sided: bool = False
    additive: bool = False
    shader: object = field(default=None, hash=False)
    cutout: bool = False
    metallic: float | None = None
    emission: Color | None = None
    emission_strength: float = 1
    transmission: float = 0
    normal_scale: float = 1
    occlusion_strength: float = 1
    normal_map: Texture | None = None
    metal_rough_map: Texture | None = None
    occlusion_map: Texture | None = None
    emission_map: Texture | None = None
    transmission_map: Texture | None = None

    def __post_init__(self) -> None:
        for name, check in _CHECKS.items():
            object.__setattr__(self, name, check("Material", name, getattr(self, name)))

    @property
    def emitted(self) -> tuple[float, float, float]:
        """The linear radiance that `emission_map` multiplies. A map with no `emission` counts as white."""
        color = self.emission or (black if self.emission_map is None else white)
        r, g, b = (self.emission_strength * to_linear(np.divide(color, 255))).tolist()
        return r, g, b


matte = Material()

MAP_SLOTS: tuple[str, ...] = ("color", "normal", "metal_rough", "occlusion", "emission", "transmission")
"""The names of the textures that a surface may have. Each but `"color"` is the field `NAME_map` of `Material`."""

_PHYSICAL_FIELDS = ("emission", "transmission", *(f"{slot}_map" for slot in MAP_SLOTS[1:]))


def material_maps(material: Material) -> dict[str, Any]:
    """The textures among a material's fields, by slot. Only a physically based one uses them."""
    if material.metallic is None:
        return {}
    found = {slot: getattr(material, f"{slot}_map") for slot in MAP_SLOTS[1:]}
    return {slot: texture for slot, texture in found.items() if texture is not None}


def ignored_fields(material: Material) -> list[str]:
    """The fields that were given to a plain material, and count only in a physically based one."""
    if material is matte or material.metallic is not None:
        return []
    return [name for name in _PHYSICAL_FIELDS if getattr(material, name)]


@dataclass(frozen=True, slots=True, eq=False)
class Finish:
    """The fields of a material that a shape overrides. Equal ones are mostly one object, so they hash fast."""

    names: frozenset[str]
    material: Material

    def __reduce__(self) -> tuple[Any, ...]:
        return _finish, (self.names, self.material)


UNFINISHED = Finish(frozenset(), matte)


@functools.lru_cache(4096)
def _finish(names: frozenset[str], material: Material) -> Finish:
    return Finish(names, material) if names else UNFINISHED


def finish_of(function: str, /, **values: object) -> Finish:
    """A user's fields, checked."""
    if all(type(value) in (float, int, bool) for value in values.values()):
        return _plain_finish(function, **values)
    return _checked_finish(function, **values)


def _checked_finish(function: str, /, **values: object) -> Finish:
    checked: dict[str, Any] = {}
    for name, value in values.items():
        if name not in _CHECKS:
            known = ", ".join(each.name for each in fields(Material))
            fix = _foreign_fix(name) or checks.suggestion(name, _CHECKS) or f": the fields are {known}"
            raise TypeError(f"{function}: a material has no field {name!r}{fix}")
        checked[name] = _CHECKS[name](function, name, value)
    return _finish(frozenset(checked), Material(**checked))


def _foreign_fix(name: str) -> str:
    return next((f": {fix}" for names, fix in _FOREIGN_FIELDS.items() if name in names.split()), "")


_plain_finish = functools.lru_cache(4096, typed=True)(_checked_finish)


def over(outer: Finish, inner: Finish) -> Finish:
    """`inner`, with the fields of `outer` set afterwards."""
    if outer is UNFINISHED:
        return inner
    return outer if inner is UNFINISHED else _merged(outer, inner)


@functools.lru_cache(4096)
def _merged(outer: Finish, inner: Finish) -> Finish:
    values = {name: getattr(outer.material, name) for name in outer.names}
    return _finish(outer.names | inner.names, replace(inner.material, **values))
