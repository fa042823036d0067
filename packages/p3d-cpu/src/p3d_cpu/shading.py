"""The material, light and fog records that both CPU backends hand to `brdf` and `pbr`."""

from collections.abc import Iterable
from operator import attrgetter

from p3d import Vec3
from p3d.backend import Batch, FrameView
from p3d.backend import Light as FrameLight
from p3d_cpu.records import Float, Float3, Float4, Int, Long, Record
from p3d_cpu.uploads import LARGEST_FLOAT, in_range

OPAQUE, CUTOUT, BLEND, ADD = range(4)
_BLENDS = {"opaque": OPAQUE, "cutout": CUTOUT, "blend": BLEND, "add": ADD}


class Material(Record):
    """The numbers of a `p3d.Material`, under the same names, and the batch's blend mode."""

    blend: Int
    glow: Float
    ambient: Float
    diffuse: Float
    specular: Float
    roughness: Float
    shiny: Float
    glassy: Float
    """The index of refraction, or 0."""


_numbers_of = attrgetter(*list(Material.offsets)[1:])


class Physical(Record):
    """The further numbers of a physically based `p3d.Material`. For any other, all are 0."""

    emitted: Float3
    is_physical: Int
    metallic: Float
    transmission: Float
    normal_scale: Float
    occlusion_strength: Float


class Light(Record):
    color: Float4
    direction: Float4
    position: Float4
    """Relative to the eye."""
    is_lamp: Int
    least_cosine: Float
    softness: Float
    inverse_range: Float
    shadow_map_count: Long
    shadow_maps: Long
    """The address of the rasterizer's records for them."""


class Fog(Record):
    color: Float4
    start: Float
    slope: Float
    """0 for no fog."""


def float4(values: Iterable[float]) -> list[float]:
    """Three numbers as a `Float4` field."""
    return [*map(in_range, values), 0]


def pack_material(batch: Batch) -> bytes:
    numbers = [LARGEST_FLOAT if n and n > LARGEST_FLOAT else n or 0 for n in _numbers_of(batch.material)]
    return Material.packer.pack(_BLENDS[batch.blend], *numbers)


def pack_physical(batch: Batch) -> bytes:
    if (material := batch.material).metallic is None:
        return b""
    return Physical.packer.pack(
        *map(in_range, material.emitted),
        True,
        material.metallic,
        material.transmission,
        in_range(material.normal_scale),
        material.occlusion_strength,
    )


def pack_light(light: FrameLight, eye: Vec3, linear: bool = False, shadow_maps: int = 0) -> bytes:
    return Light.pack(
        color=float4(light.linear_color if linear else light.color),
        direction=(*light.direction, 0),
        position=float4(a - b for a, b in zip(light.position, eye, strict=True)),
        is_lamp=light.kind != "sun",
        least_cosine=light.least_cosine,
        softness=light.softness,
        inverse_range=light.inverse_range,
        shadow_map_count=len(light.shadow_maps) if shadow_maps else 0,
        shadow_maps=shadow_maps,
    )


def pack_fog(view: FrameView, white: float) -> bytes:
    """The backend's colours run from 0 to `white`."""
    if (fog := view.fog) is None:
        return b""
    color, slope = float4(level * white / 255 for level in fog.color), 1 / (fog.end - fog.start)
    return Fog.pack(color=color, start=in_range(fog.start), slope=in_range(slope))
