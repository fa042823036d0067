"""One camera's part of a split screen."""

from dataclasses import dataclass

from p3d import _checks
from p3d._geometry.area import Area
from p3d._geometry.camera import A_CAMERA, Camera
from p3d._scene.shape3d import Shape3d, Shapes, shape_tuple


@dataclass(frozen=True, slots=True, init=False)
class View:
    """Shapes seen by a camera, drawn in an area of the window. Later views go on top.

    >>> camera, world = p3d.camera((0, 3, 6), (0, 0, 0)), p3d.cube(p3d.red, 1)
    >>> views = [View(camera, area, world) for area in p3d.split(2)]
    """

    camera: Camera
    area: Area
    shapes: tuple[Shape3d, ...]

    def __init__(self, camera: Camera, area: Area, shapes: Shapes) -> None:
        an_area = "an Area, such as p3d.whole or one of p3d.split(n)"
        object.__setattr__(self, "camera", _checks.instance("View", "camera", camera, Camera, A_CAMERA))
        object.__setattr__(self, "area", _checks.instance("View", "area", area, Area, an_area))
        object.__setattr__(self, "shapes", shape_tuple("View", shapes))
