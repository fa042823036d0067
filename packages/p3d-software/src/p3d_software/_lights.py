"""A view's lights, fog and exposure as the kernels read them."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d.backend import FrameView
from p3d.backend import Light as FrameLight
from p3d_cpu.records import LANES, address
from p3d_cpu.shading import Light, float4, pack_fog, pack_light
from p3d_cpu.uploads import in_range
from p3d_software._kernels import layout
from p3d_software._shadow_maps import Draw, ShadowMaps

# Fewer lights than this are quicker to sum as they are.
_FEWEST_CLUSTERED = 24
_LIGHT_FIELDS = ("lights", "lamps"), ("linear_lights", "linear_lamps")
# An orthographic camera sees the sky as a 45° lens would, whose view is this high one unit ahead.
_SKY_LENS = 2 * math.tan(math.radians(45 / 2))


class Lighting(NamedTuple):
    fields: dict[str, Any]
    """Values for a `layout.View`."""
    arrays: list[Any]
    """The arrays that those fields point into, which must stay alive."""
    plain: bool


def lighting_of(view: FrameView, physical: bool, shadows: ShadowMaps, draw: Draw) -> Lighting:
    """Packs the lights, in linear light too if some surface is `physical`, and draws the shadow maps that are new."""
    arrays: list[NDArray[Any]] = []
    eye, fog, maps_at = view.camera.eye, view.fog, []
    for light in view.lights:
        if light.shadow_maps:
            maps = b"".join([shadows.record(each, eye, draw) for each in light.shadow_maps])
            arrays.append(np.frombuffer(maps, np.uint8))
        maps_at.append(address(arrays[-1]) if light.shadow_maps else 0)
    fields = {"ambient": float4(view.ambient), "fog": pack_fog(view, white=255), "light_count": len(maps_at)}
    if clustered := _FEWEST_CLUSTERED <= len(maps_at) <= layout.MOST_LIGHTS:
        fields |= _slicing(view)
    for linear, (lights, lamps) in enumerate(_LIGHT_FIELDS[: 1 + physical]):
        records = [
            pack_light(light, eye, bool(linear), at)
            if at or light.kind != "sun"
            else _pack_sun(light, bool(linear))
            for light, at in zip(view.lights, maps_at, strict=True)
        ]
        # A plain view reads its first light even if there is none.
        arrays.append(np.frombuffer(b"".join([*records, bytes(Light.size)]), np.uint8))
        fields[lights] = address(arrays[-1])
        if clustered:
            arrays.append(_lamps(arrays[-1].view(Light.dtype())[:-1]))
            fields[lamps] = address(arrays[-1])
    if physical or view.environment:
        fields |= _physical_fields(view)
    if fog is not None:
        # The ray through a corner is the longest.
        longest = math.hypot(1, *(1 / view.projection_matrix.diagonal()[:2]))
        fields["fog_free"] = (
            math.inf if view.camera.ortho or fog.start < 1e-6 else min(longest / fog.start, 1e30)
        )
    simple = all(light.kind == "sun" and not light.shadow_maps for light in view.lights)
    return Lighting(fields, arrays, simple and len(maps_at) <= 1 and not fields.get("panorama_lights_all"))


@functools.lru_cache(16)
def _pack_sun(sun: FrameLight, linear: bool) -> bytes:
    """With no shadow maps, it is the same from every eye."""
    return pack_light(sun, sun.position, linear)


def _physical_fields(view: FrameView) -> dict[str, Any]:
    fields = {
        "linear_ambient": float4(view.linear_ambient),
        "exposure": in_range(view.rendering.exposure),
        "tone_map": view.rendering.tone_map,
    }
    if (environment := view.environment) is None:
        return fields
    lens = _SKY_LENS if view.camera.ortho else 2 * math.tan(math.radians(view.camera.fov / 2))
    texel = math.pi / len(environment.panorama.pixels) * view.rect.height
    # Where the panorama has no plain surface to light, unlit ones keep the quick path.
    has_plain = any(batch.material.metallic is None and not batch.material.glow for batch in view.batches)
    return fields | {
        "sky_is_magnified": texel >= 4 * lens,
        "shows_sky": environment.show,
        "panorama_lights_all": has_plain and not environment.implied,
        "sky_depth": in_range(-view.camera.ortho / _SKY_LENS) if view.camera.ortho else 1,
    }


def _lamps(lights: NDArray[Any]) -> NDArray[np.float32]:
    """`layout.Lamps` records."""
    fades = lights["softness"] + lights["inverse_range"] > 0
    merges = (lights["is_lamp"] != 0) & (lights["shadow_map_count"] == 0) & ~fades
    rows = np.zeros((layout.MOST_LIGHTS, layout.Lamps.size // (4 * LANES)), np.float32)
    rows[: len(lights)] = np.column_stack(
        [
            lights["position"][:, :3],
            lights["direction"][:, :3],
            np.where(lights["is_lamp"], lights["least_cosine"], -2),
            np.where(merges, lights["color"].max(axis=1), np.inf),
        ]
    )
    return rows.reshape(-1, LANES, rows.shape[1]).transpose(0, 2, 1).copy()


def _slicing(view: FrameView) -> dict[str, Any]:
    """Slices of depth that are about twice as thick as a cluster is wide."""
    # In perspective, this is a share of the distance.
    thickness = 4 * layout.CELL / max(abs(view.projection_matrix[1, 1]) * view.rect.height, 1e-30)
    mantissa_bits = min(max(1 - math.frexp(thickness * math.sqrt(2))[1], 0), 16)
    return {"slice_shift": 23 - mantissa_bits, "slice_scale": in_range(1 / max(thickness, 1e-30))}
