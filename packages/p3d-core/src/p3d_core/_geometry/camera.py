"""Cameras, and where they put a point on the screen."""

import functools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from p3d_core import checks
from p3d_core._geometry.area import A_SCREEN, Screen
from p3d_core._geometry.arrays import Doubles
from p3d_core._geometry.vec import Point, Vec3, direction, upright_axes, vec3

A_CAMERA = "a camera, such as p3d.camera(eye=(0, 3, 6), target=(0, 0, 0))"
_UP = Vec3(0.0, 1.0, 0.0)


@dataclass(frozen=True, slots=True)
class Camera:
    """Where a scene is seen from. `camera(...)` makes one, and `dataclasses.replace` a changed copy."""

    eye: Vec3
    target: Vec3
    up: Vec3 = _UP
    fov: float = 60
    ortho: float = 0
    near: float | None = None
    far: float | None = None

    def __post_init__(self) -> None:
        for name in ("eye", "target", "up"):
            point = vec3("camera", name, getattr(self, name))
            if not all(map(math.isfinite, point)):
                raise ValueError(f"camera: {name} must be finite, got {tuple(point)}")
            object.__setattr__(self, name, point)
        for name in ("fov", "ortho", "near", "far"):
            if getattr(self, name) is not None or name in ("fov", "ortho"):
                object.__setattr__(self, name, checks.finite("camera", name, getattr(self, name)))
        direction("camera", "up", self.up)
        if self.eye == self.target:
            raise ValueError(f"camera: eye and target are both {tuple(self.eye)}: move the eye back")
        if not 0 < self.fov < 180:
            raise ValueError(f"camera: fov must be between 0 and 180 degrees, got {self.fov:g}")
        if not checks.length("camera", "ortho", self.ortho) and self.near is not None:
            checks.positive("camera", "near", self.near)
        if self.far is not None and self.far <= (near := self.near or 0):
            raise ValueError(f"camera: far must be more than near ({near:g}), got {self.far:g}")

    def _clipped(self, near: float, far: float) -> "ClippedCamera":
        """A copy with these planes. `replace` would check every field again, for every view of every frame."""
        result = object.__new__(ClippedCamera)
        for name, value in zip(
            Camera.__slots__, (self.eye, self.target, self.up, self.fov, self.ortho, near, far), strict=True
        ):
            object.__setattr__(result, name, value)
        return result


if TYPE_CHECKING:

    class ClippedCamera(Camera):
        """A camera whose `near` and `far` are both numbers."""

        near: float
        far: float

else:
    ClippedCamera = Camera


def camera(
    eye: Point,
    target: Point,
    *,
    up: Point = (0, 1, 0),
    fov: float = 60,
    ortho: float = 0,
    near: float | None = None,
    far: float | None = None,
) -> Camera:
    """A camera at `eye` that looks at `target`.

    `fov` is the vertical angle of view. With `ortho` above 0 there is no perspective, and the view is that
    many world units high. What is nearer than `near` or farther than `far` is cut off. With neither, all that
    is in front of the camera is drawn, however small or large.

    >>> from_above = camera(eye=(0, 10, 0), target=(0, 0, 0), ortho=8)
    """
    return Camera(eye, target, up, fov, ortho, near, far)  # type: ignore[arg-type]


def camera_axes(camera: Camera) -> tuple[Vec3, Vec3, Vec3]:
    """Right, up and forward, each one long."""
    return _axes(camera.eye, camera.target, camera.up)


@functools.lru_cache(16)
def _axes(eye: Vec3, target: Vec3, up: Vec3) -> tuple[Vec3, Vec3, Vec3]:
    forward = (target - eye).normalized()
    return *upright_axes(forward, up), forward


def half_height(camera: Camera) -> float:
    """Half the view's height in world units: everywhere if orthographic, else one unit ahead."""
    return camera.ortho / 2 or math.tan(math.radians(camera.fov) / 2)


def project(camera: Camera, screen: Screen, point: Point) -> tuple[float, float] | None:
    """Where a point shows on the screen, or `None` if it is not in front of the camera and beyond `near`.

    >>> project(camera((0, 0, 5), (0, 0, 0), ortho=4), Screen(800, 600), (1, 1, 0))
    (150.0, 150.0)
    """
    checks.instance("project", "camera", camera, Camera, A_CAMERA)
    checks.instance("project", "screen", screen, Screen, A_SCREEN)
    offset = vec3("project", "point", point) - camera.eye
    x, y, z = (offset.dot(axis) for axis in camera_axes(camera))
    if not z > (camera.near or 0):
        return None
    scale = screen.top / half_height(camera) / (1 if camera.ortho else z)
    return x * scale, y * scale


def view_matrix(camera: Camera) -> Doubles:
    """From the world to the camera's space, where it looks along −Z."""
    (right, up, forward), (x, y, z) = camera_axes(camera), camera.eye
    rows = [(a, b, c, -(a * x + b * y + c * z)) for a, b, c in (right, up, -forward)]
    return np.array([*rows, (0.0, 0.0, 0.0, 1.0)])


def projection_matrix(camera: ClippedCamera, aspect: float) -> Doubles:
    """From the camera's space to OpenGL's clip space."""
    y, near, far = 1 / half_height(camera), camera.near, camera.far
    if camera.ortho:
        depth = [(0, 0, 2 / (near - far), (far + near) / (near - far)), (0, 0, 0, 1)]
    else:
        depth = [(0, 0, (far + near) / (near - far), 2 * far * near / (near - far)), (0, 0, -1, 0)]
    return np.array([(y / aspect, 0, 0, 0), (0, y, 0, 0), *depth], np.float64)
