"""Frames as messages for one page, each with only what that page does not hold yet.

Every part of a frame is a resource with a kind and a number: meshes and textures, but also batches, lists of them,
lights and whole views. So a frame in which nothing changed is a few numbers. js/store.js links them up again.
"""

import hashlib
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from p3d.backend import (
    MAP_SLOTS,
    Batch,
    Environment,
    Frame,
    FrameView,
    Light,
    Marks,
    Memory,
    Mesh,
    Residency,
    Sampler,
    ShadowMap,
    Sprite,
)
from p3d_gpu.instances import single_matrix
from p3d_gpu.lamp_clusters import lamp_records, linear_lamps, split_lights
from p3d_gpu.layout import material_uniforms, pbr_fields
from p3d_gpu.marks import mark_shape
from p3d_gpu.panoramas import linear_light_fields, reflection_texels, sky_texels
from p3d_gpu.peeling import depth_complexity
from p3d_gpu.shadow_depths import with_tight_depths
from p3d_gpu.variants import Mode, PassKind, maps_of, material_flags
from p3d_web._arrays import (
    Fields,
    deformer_fields,
    indices,
    instances_fields,
    marks_fields,
    mesh_fields,
    pose_fields,
    radiance_fields,
    size_of,
    texture_fields,
)
from p3d_web._wire import pack

# A sky of this width takes 32 MB, and nearly every browser has textures as large.
_WIDEST_SKY = 4096
_UPLOADED = ("mesh", "deformer", "marks", "instances", "texture", "radiance")


class _Known(NamedTuple):
    number: int
    keys: list[str]
    """Of the resource, and of all that it refers to."""


class Encoder:
    def __init__(self, *, for_viewer: bool = False) -> None:
        """A viewer moves the camera, so it gets more; and it may go back in time, so nothing of it is freed."""
        self.memory = Memory()
        self._for_viewer = for_viewer
        self._added: list[tuple[str, int, Fields]] = []
        self._freed: list[tuple[str, int]] = []
        self._held = Residency(self._freed.append)
        # Each kind counts by itself, so that a list of batches is mostly a few runs.
        self._numbers: dict[str, Iterator[int]] = defaultdict(itertools.count)
        self._used: list[str] = []
        self._old: dict[Hashable, _Known] = {}
        self._new: dict[Hashable, _Known] = {}

    def message(self, frame: Frame | None, **more: object) -> bytes:
        """With no frame, it frees everything."""
        # What overflows float32 is too far away to show.
        with np.errstate(all="ignore"):
            fields = None if frame is None else self._frame(frame)
        self._old, self._new = self._new, {}
        if not self._for_viewer:
            self._held.keep(self._used)
            self.memory = self._held.end_frame()
        message = pack({"add": self._added, "free": self._freed, "frame": fields, **more})
        for done in (self._added, self._freed, self._used):
            done.clear()
        return message

    def _resource(self, kind: str, key: str, make: Callable[[], Fields]) -> int:
        def add() -> tuple[tuple[str, int], int]:
            fields, number = make(), next(self._numbers[kind])
            self._added.append((kind, number, fields))
            return (kind, number), size_of(fields) if kind in _UPLOADED else 0

        self._used.append(key := f"{kind} {key}")
        return self._held.get(key, add)[1]

    def _value(self, kind: str, /, **fields: object) -> int:
        """A small resource, which is known by its fields."""
        return self._resource(kind, repr(fields), lambda: fields)

    def _remembered(self, part: Any, encode: Callable[[Any], int]) -> int:
        """A part that is the same object as in the last frame is not looked into again."""
        known = self._new.get(part) or self._old.get(part)
        if known is None:
            first = len(self._used)
            known = _Known(encode(part), self._used[first:])
        else:
            self._used += known.keys
        self._new[part] = known
        return known.number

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
        environment = self._value(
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
        return self._value(
            "view",
            rect=tuple(view.rect),
            pixelScale=view.rect.height / view.screen.height,
            camera=projection,
            environment=environment,
            lights=[self._light(light) for light in lights],
            lamps=self._remembered(lamps, self._lamps) if lamps else None,
            defaultLight=view.default_light,
            sorted=view.is_sorted,
            batches=self._list(view.batches),
            culled=self._list(view.culled),
            solids=[self._solid(each) for each in view.solids if self._for_viewer],
            hud=self._value(
                "hud", sprites=_runs([self._remembered(each, self._sprite) for each in view.sprites])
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
            use: self._resource("radiance", f"{use} {panorama.key}", make) for use, make in images.items()
        }

    def _light(self, light: Light) -> int:
        return self._value(
            "light",
            lamp=light.kind != "sun",
            color=light.color,
            linear=light.linear_color,
            direction=tuple(light.direction),
            position=tuple(light.position),
            cosine=light.least_cosine,
            shadows=light.shadows,
            maps=[self._remembered(each, self._map) for each in light.shadow_maps],
        )

    def _lamps(self, lamps: tuple[Light, ...]) -> int:
        tables = {"records": lamp_records(lamps).ravel(), "linear": linear_lamps(lamps).ravel()}
        key = " ".join(map(_digest, tables.values()))
        return self._resource("lamps", key, lambda: {name: each.tolist() for name, each in tables.items()})

    def _map(self, shadow: ShadowMap) -> int:
        shadow = with_tight_depths(shadow)
        return self._value(
            "map",
            size=shadow.size,
            matrix=shadow.matrix.ravel().tolist(),
            perspective=shadow.perspective,
            near=shadow.near,
            far=shadow.far,
            texel=shadow.texel,
            fade=shadow.fade,
            casters=self._list(shadow.casters),
        )

    def _list(self, batches: Sequence[Batch]) -> int:
        """`counts` says how many of `order` belong to each batch, and is 0 for one that is drawn whole."""
        batches = [batch for batch in batches if batch.triangle_count]
        runs = _runs([self._remembered(batch, self._batch) for batch in batches])
        orders = [batch.order for batch in batches if batch.order is not None]
        if not orders:
            return self._value("list", batches=runs)
        counts = np.array([0 if each.order is None else len(each.order) for each in batches], np.uint32)
        order = np.concatenate(orders)
        return self._resource(
            "list",
            f"{runs} {_digest(counts)} {_digest(order)}",
            lambda: {"batches": runs, "counts": counts, "order": indices(order, int(order.max()))},
        )

    def _batch(self, batch: Batch) -> int:
        mesh, instances, copies = batch.mesh, batch.instances, None
        if len(instances.colors) > 1:
            copies = self._resource("instances", instances.key, lambda: instances_fields(instances))
        return self._value(
            "batch",
            mesh=self._mesh(mesh),
            material=self._material(batch),
            instances=copies,
            place=(single_matrix(batch) if copies is None else batch.transform).ravel().tolist(),
            tint=instances.colors[0].tolist() if copies is None else None,
            complexity=depth_complexity(batch) if batch.blend == "blend" else 0,
            **({} if batch.marks is None else self._marks(batch.marks)),
        )

    def _marks(self, marks: Marks) -> Fields:
        return {
            "marks": self._resource("marks", marks.key, lambda: marks_fields(marks)),
            "markSize": marks.size,
            "markVertices": mark_shape(marks).vertices,
        }

    def _mesh(self, mesh: Mesh) -> int:
        """A pose goes as its joint matrices and morph weights, and the page moves the vertices."""
        if mesh.deformation is None:
            return self._resource("mesh", mesh.key, lambda: mesh_fields(mesh))
        rest, deformer = mesh.deformation[:2]
        links = {
            "rest": self._mesh(rest),
            "deformer": self._resource("deformer", deformer.key, lambda: deformer_fields(deformer)),
        }
        return self._resource("mesh", mesh.key, lambda: links | pose_fields(mesh))

    def _material(self, batch: Batch) -> int:
        material, maps = batch.material, maps_of(batch)
        fields = {
            "uniforms": material_uniforms(batch),
            "pbr": None if material.metallic is None else pbr_fields(batch),
            "glows": bool(material.glow),
            "twoSided": material.two_sided,
            "blend": batch.blend,
            "layer": batch.depth_layer,
            "billboard": batch.billboard and self._for_viewer,
            "maps": [self._sampler(slot, sampler) for slot, sampler in maps.items()],
        }
        return self._resource(
            "material",
            f"{list(fields.values())} {list(batch.mesh.attributes)} "
            f"{batch.marks and mark_shape(batch.marks)} {[each.uv_set for each in maps.values()]}",
            lambda: (
                fields | {"flags": {kind: material_flags(batch, maps, kind) for kind in get_args(PassKind)}}
            ),
        )

    def _sampler(self, slot: str, sampler: Sampler) -> int:
        unit, texture = MAP_SLOTS.index(slot), self._texture(sampler)
        return self._value(
            "sampler", unit=unit, texture=texture, smooth=sampler.smooth, repeat=sampler.repeat
        )

    def _solid(self, batch: Batch) -> int:
        """A batch whose edges the viewer draws as lines, which have no maps."""
        blend = "opaque" if batch.blend == "cutout" else batch.blend
        number = self._batch(replace(batch, texture=None, material_maps=(), blend=blend))
        mean = (1, 1, 1) if batch.texture is None else batch.texture.bitmap.mean[:3]
        return self._resource(
            "solid",
            f"{number} {mean}",
            lambda: {"batch": number, "outline": batch.mesh.outline.astype(np.uint8), "tint": (*mean, 1)},
        )

    def _texture(self, sampler: Sampler) -> int:
        if sampler.frame is None:
            return self._resource("texture", sampler.key, lambda: texture_fields(sampler))
        return self._remembered(sampler.frame, lambda frame: self._value("texture", **self._frame(frame)))

    def _sprite(self, sprite: Sprite) -> int:
        texture = self._texture(Sampler(sprite.bitmap))
        return self._value("sprite", texture=texture, matrix=sprite.matrix, alpha=sprite.alpha)


def _unit(color: Sequence[float] | None) -> list[float] | None:
    return None if color is None else [each / 255 for each in color]


def _digest(array: NDArray[Any]) -> str:
    return hashlib.sha1(array.data, usedforsecurity=False).hexdigest()


def _runs(numbers: list[int]) -> list[int]:
    """For each run of rising numbers, the step to it from the end of the last, and its length."""
    runs: list[int] = []
    expected = 0
    for number in numbers:
        if runs and number == expected:
            runs[-1] += 1
        else:
            runs += [number - expected, 1]
        expected = number + 1
    return runs
