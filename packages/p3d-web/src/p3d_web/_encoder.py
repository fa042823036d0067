"""Frames as messages for one page, each with only what that page does not hold yet.

Every part of a frame is a resource with a kind and a number: meshes and textures, but also batches, lists of them,
lights and whole views. So a frame in which nothing changed is a few numbers. js/store.js links them up again.
"""

import math
from collections.abc import Sequence

import numpy as np

from p3d.backend import (
    Environment,
    Frame,
    FrameView,
    Light,
    Memory,
    Sampler,
    ShadowMap,
    Sprite,
)
from p3d_gpu.lamp_clusters import lamp_records, linear_lamps, split_lights
from p3d_gpu.panoramas import linear_light_fields, reflection_texels, sky_texels
from p3d_gpu.shadow_depths import with_tight_depths
from p3d_gpu.variants import Mode
from p3d_web._arrays import (
    Fields,
    radiance_fields,
)
from p3d_web._batches import BatchEncoder
from p3d_web._resources import Resources, digest, runs_of

# A sky of this width takes 32 MB, and nearly every browser has textures as large.
_WIDEST_SKY = 4096


class Encoder:
    def __init__(self, *, for_viewer: bool = False) -> None:
        """A viewer moves the camera, so it gets more; and it may go back in time, so nothing of it is freed."""
        self._for_viewer = for_viewer
        self._resources = Resources(frees=not for_viewer)
        self._batches = BatchEncoder(self._resources, self._frame, for_viewer=for_viewer)

    @property
    def memory(self) -> Memory:
        return self._resources.memory

    def message(self, frame: Frame | None, **more: object) -> bytes:
        """With no frame, it frees everything."""
        # What overflows float32 is too far away to show.
        with np.errstate(all="ignore"):
            fields = None if frame is None else self._frame(frame)
        return self._resources.message({"frame": fields, **more})

    def _frame(self, frame: Frame) -> Fields:
        return {"size": frame.size, "gaps": frame.gaps, "views": [self._view(view) for view in frame.views]}

    def _view(self, view: FrameView) -> int:
        camera, fog, sky = view.camera, view.fog, view.background
        projection = {
            "eye": tuple(camera.eye),
            "axes": (view.view_matrix[:3, :3] * [[1], [1], [-1]]).tolist(),
            "half": 1 / float(view.projection_matrix[1, 1]),
            "ortho": bool(camera.ortho),
            "near": camera.near,
            "far": camera.far,
        }
        if self._for_viewer:
            given = view.given_camera or camera
            projection |= {
                "fits": {"near": given.near is None, "far": given.far is None},
                "distance": math.dist(camera.eye, camera.target),
                "up": tuple(camera.up.normalized()),
            }
        mode, (lights, lamps) = Mode.of(view), split_lights(view.lights)
        environment = self._resources.value(
            "environment",
            shading=mode.shading.name,
            kind=mode.kind,
            culling=mode.culling,
            lightFlags=mode.light_flags,
            ambient=view.ambient,
            fog=fog and {"color": _unit(fog.color), "start": fog.start, "end": fog.end},
            bottom=_unit(sky.color),
            top=_unit(sky.top),
            linear=linear_light_fields(view),
            **self._panorama(view.environment),
        )
        return self._resources.value(
            "view",
            rect=tuple(view.rect),
            pixelScale=view.rect.height / view.screen.height,
            camera=projection,
            environment=environment,
            lights=[self._light(light) for light in lights],
            lamps=self._resources.remembered(lamps, self._lamps) if lamps else None,
            defaultLight=view.default_light,
            sorted=view.is_sorted,
            batches=self._batches.listed(view.batches),
            culled=self._batches.listed(view.culled),
            solids=[self._batches.solid(each) for each in view.solids if self._for_viewer],
            hud=self._resources.value(
                "hud",
                sprites=runs_of(self._resources.all_remembered(view.sprites, self._sprite)),
            ),
        )

    def _panorama(self, environment: Environment | None) -> Fields:
        if environment is None:
            return {}
        panorama = environment.panorama
        images = {"reflections": lambda: radiance_fields(reflection_texels(panorama))}
        if environment.show:
            images["sky"] = lambda: radiance_fields(sky_texels(panorama, _WIDEST_SKY))
        return {
            use: self._resources.add("radiance", f"{use} {panorama.key}", make)
            for use, make in images.items()
        }

    def _light(self, light: Light) -> int:
        return self._resources.value(
            "light",
            lamp=light.kind != "sun",
            color=light.color,
            linear=light.linear_color,
            direction=tuple(light.direction),
            position=tuple(light.position),
            cosine=light.least_cosine,
            fading=(light.softness, light.inverse_range),
            shadows=light.shadows,
            maps=[self._resources.remembered(each, self._map) for each in light.shadow_maps],
        )

    def _lamps(self, lamps: tuple[Light, ...]) -> int:
        tables = {"records": lamp_records(lamps).ravel(), "linear": linear_lamps(lamps).ravel()}
        key = " ".join(map(digest, tables.values()))
        return self._resources.add(
            "lamps", key, lambda: {name: each.tolist() for name, each in tables.items()}
        )

    def _map(self, shadow: ShadowMap) -> int:
        shadow = with_tight_depths(shadow)
        return self._resources.value(
            "map",
            size=shadow.size,
            matrix=shadow.matrix.ravel().tolist(),
            perspective=shadow.perspective,
            near=shadow.near,
            far=shadow.far,
            texel=shadow.texel,
            fade=shadow.fade,
            casters=self._batches.listed(shadow.casters),
        )

    def _sprite(self, sprite: Sprite) -> int:
        texture = self._batches.texture(Sampler(sprite.bitmap))
        return self._resources.value("sprite", texture=texture, matrix=sprite.matrix, alpha=sprite.alpha)


def _unit(color: Sequence[float] | None) -> list[float] | None:
    return None if color is None else [each / 255 for each in color]
