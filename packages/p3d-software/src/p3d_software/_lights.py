"""A view's lights and fog as the kernels read them."""

import math
from typing import Any, NamedTuple

import numpy as np

from p3d.backend import FrameView
from p3d_cpu.records import address
from p3d_cpu.shading import Light, float4, pack_fog, pack_light
from p3d_software._shadow_maps import Draw, ShadowMaps


class Lighting(NamedTuple):
    fields: dict[str, Any]
    """Values for a `layout.View`."""
    arrays: list[Any]
    """The arrays that those fields point into, which must stay alive."""
    plain: bool


def lighting_of(view: FrameView, shadows: ShadowMaps, draw: Draw) -> Lighting:
    """Packs the lights, and draws the shadow maps that are new."""
    records, arrays, fog = [], [], view.fog
    for light in view.lights:
        maps = b"".join([shadows.record(each, view.camera.eye, draw) for each in light.shadow_maps])
        arrays.append(np.frombuffer(maps, np.uint8))
        records.append(pack_light(light, view.camera.eye, shadow_maps=address(arrays[-1])))
    # A plain view reads its first light even if there is none.
    arrays.append(np.frombuffer(b"".join([*records, bytes(Light.size)]), np.uint8))
    fields = {
        "ambient": float4(view.ambient),
        "fog": pack_fog(view, white=255),
        "lights": address(arrays[-1]),
        "light_count": len(records),
    }
    if fog is not None:
        # The ray through a corner is the longest.
        longest = math.hypot(1, *(1 / view.projection_matrix.diagonal()[:2]))
        fields["fog_free"] = (
            math.inf if view.camera.ortho or fog.start < 1e-6 else min(longest / fog.start, 1e30)
        )
    simple = all(light.kind == "sun" and not light.shadow_maps for light in view.lights)
    return Lighting(fields, arrays, simple and len(records) <= 1)
