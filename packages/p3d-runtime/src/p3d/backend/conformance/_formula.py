"""The reference lighting formula, which shares no code with the renderers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import p3d
from p3d.backend.conformance._rays import unit
from p3d_core._geometry.arrays import Array


class Source(NamedTuple):
    """A sun if it has no position, a point light if it has no direction, and a spot light if it has both."""

    strength: float
    position: Any = None
    direction: Any = None
    color: Any = (255, 255, 255)
    angle: float = 30

    def shape(self, shadows: bool = False) -> p3d.Shape3d:
        if self.position is None:
            return p3d.sun(self.direction, self.color, self.strength, shadows)
        if self.direction is None:
            return p3d.point_light(self.color, self.strength, shadows).move(*self.position)
        spot = p3d.spot_light(self.color, self.direction, self.angle, self.strength, shadows)
        return spot.move(*self.position)

    def reaching(self, points: Array) -> tuple[Array, Array, Array]:
        """At each point: the direction to the light, the distance to it, and its brightness."""
        brightness = self.strength * np.array(self.color) / 255 + 0 * points
        if self.position is None:
            return unit(self.direction) + 0 * points, np.full(points.shape[:-1], np.inf), brightness
        offset = self.position - points
        way, distance = unit(offset), np.linalg.norm(offset, axis=-1)
        if self.direction is not None:
            brightness *= (-way @ unit(self.direction) >= np.cos(np.radians(self.angle)))[..., None]
        return way, distance, brightness / distance[..., None] ** 2


SUN = Source(0.75, direction=(1, 1.3, 0.6))
NIGHT = p3d.sun(strength=0)


def lit(
    color: Any,
    normal: Array,
    to_eye: Array | None = None,
    ambient: float = 1,
    diffuse: float = 1,
    specular: float = 0,
    roughness: float = 0.3,
    *,
    lights: Sequence[Source] = (SUN,),
    points: Array | None = None,
    all_around: Any = 0.25,
) -> Array:
    """`ambient` to `roughness` are the material's. `all_around` is the ambient light."""
    result = np.multiply(color, np.multiply(ambient, all_around)) + 0 * normal
    for light in lights:
        way, _, brightness = light.reaching(0 * normal if points is None else points)
        facing = np.maximum((normal * way).sum(axis=-1, keepdims=True), 0)
        result = result + np.multiply(color, diffuse * brightness * facing)
        if specular and to_eye is not None:
            aligned = np.maximum((normal * unit(way + to_eye)).sum(axis=-1, keepdims=True), 0)
            result = result + (facing > 0) * 255 * specular * brightness * aligned ** (2 / roughness**2 - 2)
    clamped: Array = result.clip(0, 255)
    return clamped
