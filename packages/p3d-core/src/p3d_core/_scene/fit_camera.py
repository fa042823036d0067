"""A camera that frames shapes."""

import math

from p3d_core import checks
from p3d_core._geometry.camera import Camera
from p3d_core._geometry.vec import Vec3, upright_axes
from p3d_core._scene import measure
from p3d_core._scene.shape3d import Shapes, shape_tuple

_TOWARDS_EYE = Vec3(0.5, 0.45, 1.0).normalized()
_FOV = 40
_MARGIN = 1.06


def fit_camera(shapes: Shapes, aspect: float = 1) -> Camera:
    """A camera that shows all of the shapes, whatever their size, from the front, right and above.

    `aspect` is the view's width over its height.

    >>> camera = fit_camera(p3d.sphere(p3d.blue, 6371), aspect=16 / 9)
    """
    aspect = checks.positive("fit_camera", "aspect", aspect)
    low, high = measure.bounds(shape_tuple("fit_camera", shapes)) or (Vec3(-1, -1, -1), Vec3(1, 1, 1))
    centre, half = low / 2 + high / 2, high / 2 - low / 2
    # A single point has no size, and a speck far out none that the eye could be told apart by.
    radius = max(half.length() or 1.0, centre.length() * 1e-12)
    right, up = upright_axes(-_TOWARDS_EYE)
    slope = math.tan(math.radians(_FOV) / 2) / _MARGIN
    corners = [half * (x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    distance = max(
        corner.dot(_TOWARDS_EYE) + max(abs(corner.dot(up)), abs(corner.dot(right)) / aspect) / slope
        for corner in corners
    )
    distance = max(distance, 1.2 * radius)
    eye = centre + _TOWARDS_EYE * distance
    return Camera(eye, centre, fov=_FOV, near=(distance - radius) / 20, far=(distance + radius) * 20)
