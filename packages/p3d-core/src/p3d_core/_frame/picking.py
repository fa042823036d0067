"""What lies under the mouse, or along any ray."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from p3d_core import checks
from p3d_core._frame.ray_targets import table_of
from p3d_core._frame.view_dependent import Lens, Search
from p3d_core._geometry import vec
from p3d_core._geometry.area import A_SCREEN, Screen
from p3d_core._geometry.arrays import Doubles
from p3d_core._geometry.camera import A_CAMERA, Camera, camera_axes, half_height
from p3d_core._geometry.vec import Point, Vec3
from p3d_core._scene.nodes import check_size
from p3d_core._scene.shape3d import Shapes, shape_tuple

# A bare ray has no pixels, so it meets only the points and lines that it runs through, give or take rounding.
_NO_WIDTH = Lens(np.eye(3, 4) * [[1e7], [1e7], [1]], False, 0)


@dataclass(frozen=True, slots=True, init=False)
class Ray:
    """A half-line. Its direction is made one long.

    >>> Ray((0, 5, 0), (0, -2, 0)).direction
    Vec3(x=0.0, y=-1.0, z=0.0)
    """

    origin: Vec3
    direction: Vec3

    def __init__(self, origin: Point, direction: Point) -> None:
        start = vec.vec3("Ray", "origin", origin)
        if not all(map(math.isfinite, start)):
            raise ValueError(f"Ray: origin must be finite, got {tuple(start)}")
        object.__setattr__(self, "origin", start)
        object.__setattr__(self, "direction", vec.direction("Ray", "direction", direction))

    def __iter__(self) -> Iterator[Vec3]:
        return iter((self.origin, self.direction))


@dataclass(frozen=True, slots=True)
class Hit:
    """Where a ray meets a shape. `pick` and `cast` return one."""

    point: Vec3
    normal: Vec3
    """Of the flat face: one long, and on the ray's side."""
    distance: float
    tag: Any = None
    """The innermost value given to `tag`, or `None`."""
    instance: int | None = None
    """The number of the copy in the innermost `instances`, or `None`."""
    face: int = 0
    """The number of the face in its solid or mesh, as `polygons()` lists them; or that of the point or segment."""


def ray_at(camera: Camera, screen: Screen, x: float, y: float) -> Ray:
    """The ray from the eye through a point of the screen. With no perspective it starts beside the eye.

    >>> ray_at(p3d.camera((0, 0, 5), (0, 0, 0)), p3d.Screen(800, 600), 0, 0).direction.z
    -1.0
    """
    return _ray_at("ray_at", camera, screen, x, y)


def pick(camera: Camera, screen: Screen, shapes: Shapes, x: float, y: float) -> Hit | None:
    """The nearest face, point or line at a point of the screen, such as the mouse's, or `None`.

    In a split screen, `area_point` and `area_screen` give a view's own point and screen.

    >>> camera, box = p3d.camera((0, 0, 5), (0, 0, 0)), p3d.cube(p3d.red, 2).tag("box")
    >>> hit = pick(camera, p3d.Screen(800, 600), box, 0, 0)
    >>> hit.tag, hit.distance
    ('box', 4.0)
    """
    ray = _ray_at("pick", camera, screen, x, y)
    return _nearest("pick", ray, shapes, camera_axes(camera)[:2], _lens(ray, camera, screen))


def cast(ray: Ray, shapes: Shapes) -> Hit | None:
    """The nearest face along a ray, or `None`. Both sides count, however faded, and billboards face the ray.

    A mesh or a `cached3d` is indexed by the first ray, which makes the later ones quick.

    >>> cast(Ray((1, 5, 2), (0, -1, 0)), p3d.plane(p3d.green, 9, 9)).point
    Vec3(x=1.0, y=0.0, z=2.0)
    """
    checks.instance("cast", "ray", ray, Ray, "a ray, such as p3d.Ray(origin, direction)")
    return _nearest("cast", ray, shapes, vec.upright_axes(ray.direction), _NO_WIDTH)


def _ray_at(function: str, camera: Camera, screen: Screen, x: float, y: float) -> Ray:
    checks.instance(function, "camera", camera, Camera, A_CAMERA)
    checks.instance(function, "screen", screen, Screen, A_SCREEN)
    right, up, forward = camera_axes(camera)
    aside = right * checks.finite(function, "x", x) + up * checks.finite(function, "y", y)
    aside *= half_height(camera) / screen.top
    return Ray(camera.eye + aside, forward) if camera.ortho else Ray(camera.eye, forward + aside)


def _ray_axes(ray: Ray) -> Doubles:
    return np.array([*vec.upright_axes(ray.direction), ray.direction])


def _lens(ray: Ray, camera: Camera, screen: Screen) -> Lens:
    rows = np.array(camera_axes(camera)) @ _ray_axes(ray).T
    rows[:2] = (rows[:2] - rows[:2, 2:] / rows[2, 2] * rows[2]) * (screen.top / half_height(camera))
    return Lens(np.column_stack([rows, np.zeros(3)]), bool(camera.ortho), half_height(camera))


def _nearest(function: str, ray: Ray, shapes: Shapes, facing: tuple[Vec3, Vec3], lens: Lens) -> Hit | None:
    listed = shape_tuple(function, shapes)
    check_size(sum(shape._node.leaves for shape in listed), 0)
    axes = _ray_axes(ray)
    # What is not finite is never met.
    with np.errstate(all="ignore"):
        search = Search(math.inf, axes @ np.transpose(facing), lens)
        found = table_of(listed).nearest(np.column_stack([axes, -axes @ ray.origin])[None], search)
    if found is None:
        return None
    normal = Vec3(*(found.normal @ axes * -np.sign(found.normal[2]) + 0).tolist()).normalized()
    tag = found.tag[0] if found.tag else None
    way = ray.direction * found.distance if found.point is None else Vec3(*(found.point @ axes).tolist())
    distance = found.distance if found.point is None else way.length()
    return Hit(ray.origin + way, normal, distance, tag, found.instance, found.face)
