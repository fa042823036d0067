"""A view's lights and fog as the kernels read them."""

import math
from typing import Any, NamedTuple

import numpy as np

from p3d import Vec3
from p3d.backend import FrameView, Light
from p3d_cpu.records import address
from p3d_cpu.uploads import in_range
from p3d_software._kernels import layout
from p3d_software._shadow_maps import Draw, ShadowMaps


class Lighting(NamedTuple):
    fields: dict[str, Any]
    """Its share of a `layout.View`."""
    arrays: list[Any]
    """What the addresses among them point into."""
    plain: bool


def lighting_of(view: FrameView, shadows: ShadowMaps, draw: Draw) -> Lighting:
    """Shadow maps that are new are drawn now."""
    records, arrays, fog = [], [], view.fog
    for light in view.lights:
        maps = b"".join([shadows.record(each, view.camera.eye, draw) for each in light.shadow_maps])
        arrays.append(np.frombuffer(maps, np.uint8))
        records.append(_light(light, view.camera.eye, address(arrays[-1])))
    # A plain view reads its first light even if there is none.
    arrays.append(np.frombuffer(b"".join([*records, bytes(layout.Light.size)]), np.uint8))
    fields = {
        "ambient": (*map(in_range, view.ambient), 0),
        "lights": address(arrays[-1]),
        "light_count": len(records),
    }
    if fog is not None:
        slope = in_range(1 / (fog.end - fog.start))
        fields |= {"fog_color": fog.color, "fog_start": in_range(fog.start), "fog_slope": slope}
        # The ray through a corner is the longest.
        longest = math.hypot(1, *(1 / view.projection_matrix.diagonal()[:2]))
        fields["fog_free"] = (
            math.inf if view.camera.ortho or fog.start < 1e-6 else min(longest / fog.start, 1e30)
        )
    simple = all(light.kind == "sun" and not light.shadow_maps for light in view.lights)
    return Lighting(fields, arrays, simple and len(records) <= 1)


def _light(light: Light, eye: Vec3, maps: int) -> bytes:
    return layout.Light.pack(
        color=(*map(in_range, light.color), 0),
        direction=(*light.direction, 0),
        position=[in_range(a - b) for a, b in zip(light.position, eye, strict=True)],
        is_lamp=light.kind != "sun",
        least_cosine=light.least_cosine,
        map_count=len(light.shadow_maps),
        maps=maps,
    )
