"""The std140 layout of the uniforms, read from uniforms.glsl. Offsets and sizes count floats."""

import functools
import re
from typing import Any, NamedTuple

from p3d.backend import MAP_SLOTS, Batch
from p3d_gpu.shaders import source

_RECORD = re.compile(r"(?:struct|uniform) p3d_(\w+) \{(.*?)\}", re.S)
_FIELD = re.compile(r"(?:p3d_)?(\w+) (?:p3d_)?(\w+)(?:\[(\d+)\])?;")
# Each column of a matrix takes four floats.
_SIZES = {"float": 1, "vec2": 2, "vec3": 3, "vec4": 4, "mat3": 12, "mat3x4": 12, "mat4": 16}


class Layout(NamedTuple):
    """A struct or a uniform block. Names lack their `p3d_`."""

    types: dict[str, str]
    offsets: dict[str, int]
    places: dict[str, Any]
    """The index of each float field, and the slice of each other."""
    size: int

    def pack(self, **fields: Any) -> list[float]:
        """A field that is left out is zero. An array at the end may be given in part, which shortens the result."""
        numbers, places = [0.0] * self.size, self.places
        for name, value in fields.items():
            numbers[places[name]] = value
        return numbers


def _read_layouts() -> dict[str, Layout]:
    layouts: dict[str, Layout] = {}
    for record, body in _RECORD.findall(source("uniforms.glsl")):
        types, offsets, end = {}, {}, 0
        places: dict[str, Any] = {}
        for kind, name, count in _FIELD.findall(body):
            size = (_SIZES.get(kind) or layouts[kind].size) * int(count or 1)
            start = end + -end % (size if size < 3 else 4)
            end = start + size
            types[name], offsets[name], places[name] = kind, start, start if size == 1 else slice(start, end)
        layouts[record] = Layout(types, offsets, places, end + -end % 4)
    return layouts


LAYOUTS = _read_layouts()
BLOCK_BINDINGS = {"View": 0, "Shadows": 1, "Draw": 2, "Lamps": 3, "LinearLamps": 4, "PbrMaterial": 5}
MAP_FIELDS = {slot: f"{slot}_map" for slot in MAP_SLOTS}
"""The field that describes each slot's texture: of `Draw` for the colour's, and of `PbrMaterial` for the others."""

# Many batches have equal values for these, so their results are shared and must not be changed.
map_uniforms = functools.lru_cache(1024, typed=True)(LAYOUTS["Map"].pack)
_pack_material = functools.lru_cache(1024, typed=True)(LAYOUTS["Material"].pack)


def material_uniforms(batch: Batch) -> list[float]:
    material = batch.material
    return _pack_material(
        ambient=material.ambient,
        diffuse=material.diffuse,
        specular=material.specular,
        exponent=batch.exponent,
    )


def pbr_fields(batch: Batch) -> dict[str, object]:
    """The fields of `PbrMaterial`, but for its `MAP_FIELDS`."""
    names = "emitted", "metallic", "roughness", "transmission", "normal_scale", "occlusion_strength"
    fields = {name: getattr(batch.material, name) for name in names}
    for slot, sampler in batch.material_maps:
        matrix = sampler.uv_matrix or (1, 0, 0, 0, 1, 0)
        fields[f"{slot}_to_u"], fields[f"{slot}_to_v"] = matrix[:3], matrix[3:]
    return fields
