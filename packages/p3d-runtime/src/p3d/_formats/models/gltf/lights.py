"""The lights of `KHR_lights_punctual`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from p3d._formats.models.gltf.document import Document
from p3d._formats.models.gltf.json_object import JsonObject
from p3d._formats.models.gltf.materials import to_srgb
from p3d._formats.models.gltf.surface import fractions
from p3d._formats.models.imported_mesh import BadModel, Submesh
from p3d_core._geometry.affine import IDENTITY
from p3d_core._geometry.arrays import Array, unit_rows
from p3d_core._geometry.vec import Vec3
from p3d_core._scene.appearance import PLAIN
from p3d_core._scene.lights import LightKind, LightNode
from p3d_core._scene.shape3d import Shape3d, assemble

_EXTENSION = "KHR_lights_punctual"
_KINDS: dict[str, LightKind] = {"directional": "sun", "point": "point", "spot": "spot"}
# Under light of this strength, all but the darkest colours burn out to white.
_GLARE = 8
# What it is dimmed to, which leaves room for the studio's light.
_EXPOSED = 0.5
_MOST_SAMPLED = 256


class _Light:
    def __init__(self, given: JsonObject) -> None:
        if (name := given.text("type")) not in _KINDS:
            raise BadModel(f"{given.path} has the unknown type {name[:40]!r}")
        self.kind = _KINDS[name]
        self.color, self.shadows = fractions(given, "color", 1, 1, 1), given.hints().flag("shadows")
        # A light of strength s gives an irradiance of π s.
        self.strength = max(given.number("intensity", 1), 0) / math.pi
        outer = min(max(given.child("spot").number("outerConeAngle", math.pi / 4), 0), math.pi)
        inner = min(max(given.child("spot").number("innerConeAngle", 0), 0), outer)
        self.least_cosine = math.cos(outer) if self.kind == "spot" else -1
        self.softness = math.cos(inner) - math.cos(outer) if self.kind == "spot" else 0
        reach = given.number("range", 0) if self.kind != "sun" else 0
        self.inverse_range = 1 / max(reach, 1e-15) if reach > 0 else 0

    def shape(self, exposure: float) -> Shape3d:
        strength = min(self.strength * exposure, 1e30)
        red, green, blue = (strength * to_srgb(self.color)).tolist()
        # A sun's direction points at the sun, and a spot's along its beam.
        direction = Vec3(0.0, 0.0, 1.0 if self.kind == "sun" else -1.0)
        angle = math.degrees(math.acos(self.least_cosine))
        node = LightNode(self.kind, (red, green, blue), strength, direction, angle, self.shadows)
        node = replace(node, imported=True, softness=self.softness, inverse_range=self.inverse_range)
        return assemble(node, IDENTITY, PLAIN)

    def strengths(self, world: Array, points: Array) -> Array:
        peak = self.strength * self.color.max()
        if self.kind == "sun":
            return np.full(len(points), peak)
        offsets = points - world[:, 3]
        lit = unit_rows(offsets) @ unit_rows(-world[None, :, 2])[0] >= self.least_cosine - 1e-9
        lit &= np.linalg.norm(offsets, axis=1) * self.inverse_range < 1
        result: Array = np.nan_to_num(lit * peak / np.einsum("pi,pi->p", offsets, offsets), posinf=0)
        return result


def has_light(node: JsonObject) -> bool:
    return "light" in node.child("extensions", _EXTENSION)


def read_lights(
    document: Document, worlds: Mapping[int, Array], submeshes: Sequence[Submesh]
) -> dict[int, Shape3d]:
    """The light of each of these nodes, in the node's own axes. `worlds` has their (3, 4) transforms at rest.

    Viewers show π lux as full white, but Blender writes real units, some hundreds of times as large. So lights
    that would burn the model out are all dimmed alike, as a camera would expose for them.
    """
    if not worlds:
        return {}
    defined, lights = document.root.child("extensions", _EXTENSION).children("lights"), {}
    for index in worlds:
        number = document.one("nodes", index).child("extensions", _EXTENSION).whole("light")
        if number >= len(defined):
            raise BadModel(f"it refers to lights[{number}], an index out of range: there are {len(defined)}")
        lights[index] = _Light(defined[number])
    points = _points(submeshes)
    strengths = sum(
        (lights[k].strengths(world, points) for k, world in worlds.items()), np.zeros(len(points))
    )
    level = float(np.median(strengths[strengths > 0])) if strengths.any() else 0
    # The lights that `save` wrote are as their program wanted them.
    glares = level > _GLARE and document.root.child("asset").fields.get("generator") != "p3d"
    return {index: light.shape(_EXPOSED / level if glares else 1) for index, light in lights.items()}


def _points(submeshes: Sequence[Submesh]) -> Array:
    """The middles of some faces, from all over the model."""
    some, found = submeshes[:: len(submeshes) // _MOST_SAMPLED + 1], [np.empty((0, 3))]
    for submesh in some:
        (positions, faces), steps = submesh.positions, np.arange(_MOST_SAMPLED // len(some) + 1)
        middles = positions[faces[steps * len(faces) // len(steps)]].mean(axis=1, dtype=float)
        if submesh.instances is not None:
            placed = submesh.instances[steps * len(submesh.instances) // len(steps)]
            middles = np.einsum("pij,pj->pi", placed[..., :3], middles) + placed[..., 3]
        found.append(middles)
    return np.concatenate(found)
