"""A view's lights and fog as the kernels read them, and the shadow maps that those need."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d import Vec3
from p3d.backend import Batch, FrameView, Light, Residency, ShadowMap
from p3d.backend.simd.records import address, aligned
from p3d.backend.simd.uploads import in_range
from p3d_software._kernels import layout

Draw = Callable[[tuple[Batch, ...], dict[str, Any]], None]
"""Draws batches, given the fields of a `layout.View`."""

_SMALLEST_MAP, _LARGEST_MAP = 8, 2048


class Lighting(NamedTuple):
    fields: dict[str, Any]
    """Its share of a `layout.View`."""
    arrays: list[Any]
    """What the addresses among them point into."""
    plain: bool


class Lights:
    def __init__(self) -> None:
        # Fresh memory is slow to touch, so what one frame frees waits for the next.
        self._spare: list[NDArray[np.uint8]] = []
        self._maps = Residency(self._spare.append)

    def of(self, view: FrameView, draw: Draw) -> Lighting:
        """Shadow maps that are new are drawn now."""
        records, arrays, fog = [], [], view.fog
        for light in view.lights:
            maps = b"".join([self._shadow(each, view.camera.eye, draw) for each in light.shadow_maps])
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

    def end_frame(self) -> None:
        self._spare.clear()
        self._maps.end_frame()

    def _shadow(self, shadow: ShadowMap, eye: Vec3, draw: Draw) -> bytes:
        width, height = shadow.size
        if not _SMALLEST_MAP <= min(width, height) <= max(width, height) <= _LARGEST_MAP:
            raise ValueError(f"the frame has a shadow map of {width}×{height} texels")
        depths = self._maps.get((shadow.key, shadow.size), lambda: (self._drawn(shadow, draw), 0))
        from_eye = np.column_stack([shadow.matrix[:, :3], shadow.matrix @ (*eye, 1)])
        far = np.float32(in_range(shadow.far))
        return layout.Shadow.pack(
            matrix=list(map(in_range, from_eye.ravel().tolist())),
            depths=address(depths),
            width=width,
            height=height,
            perspective=shadow.perspective,
            near=in_range(shadow.near),
            # A hair nearer, so that rounding never lets an empty texel hide anything.
            empty=in_range(
                1.000001 / max(float(far), 1e-30) if shadow.perspective else -0.999999 * float(far)
            ),
            texel=in_range(shadow.texel),
            fade_end=shadow.fade[1],
            fade_slope=in_range(1 / (shadow.fade[1] - shadow.fade[0])),
        )

    def _drawn(self, shadow: ShadowMap, draw: Draw) -> NDArray[np.uint8]:
        width, height = shadow.size
        size = 4 * width * height
        fitting = [k for k, spare in enumerate(self._spare) if len(spare) >= size]
        best = min(fitting, key=lambda k: len(self._spare[k]), default=None)
        depths = aligned(size + size // 4) if best is None else self._spare.pop(best)
        w = shadow.matrix[2] if shadow.perspective else np.array([0, 0, 0, 1])
        centred = (shadow.matrix[:2] - np.outer([width / 2, height / 2], w)) * layout.SUBPIXELS
        fields = {
            "width": width,
            "height": height,
            "matrix": [*centred.ravel().tolist(), *shadow.matrix[2].tolist()],
            "perspective": shadow.perspective,
            "near": in_range(shadow.near),
            "far": in_range(shadow.far),
            "shading": layout.UNLIT,
            "depths": address(depths),
        }
        draw(shadow.casters, fields)
        return depths


def _light(light: Light, eye: Vec3, maps: int) -> bytes:
    return layout.Light.pack(
        color=(*map(in_range, light.color), 0),
        direction=(*light.direction, 0),
        position=[in_range(a - b) for a, b in zip(light.position, eye, strict=True)],
        is_lamp=light.kind != "sun",
        least_cosine=math.cos(math.radians(light.angle)) if light.angle < 180 else -2,
        map_count=len(light.shadow_maps),
        maps=maps,
    )
