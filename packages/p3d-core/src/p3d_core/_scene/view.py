"""What one camera sees: as a part of a split screen, or as a texture."""

from collections.abc import Sequence
from dataclasses import dataclass

from p3d_core import checks
from p3d_core._errors import MAX_SIDE, MAX_TEXTURE_PIXELS, LimitExceeded
from p3d_core._geometry.area import AN_AREA, Area, whole
from p3d_core._geometry.camera import A_CAMERA, Camera
from p3d_core._scene.shape3d import Shape3d, Shapes, shape_tuple
from p3d_core._surface.texture import Texture, ViewSource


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
        object.__setattr__(self, "camera", checks.instance("View", "camera", camera, Camera, A_CAMERA))
        object.__setattr__(self, "area", checks.instance("View", "area", area, Area, AN_AREA))
        object.__setattr__(self, "shapes", shape_tuple("View", shapes))


def whole_view(function: str, camera: Camera, shapes: Shapes) -> View:
    """A view of the whole window, whose shapes are checked once, in the name of `function`."""
    view = View(camera, whole, ())
    object.__setattr__(view, "shapes", shape_tuple(function, shapes))
    return view


def view_texture(camera: Camera, shapes: Shapes, size: int | Sequence[int]) -> Texture:
    """What another camera sees, as a texture for monitors and mirrors. `size` is (width, height), or one side.

    >>> watched = view_texture(p3d.camera((0, 9, 0), (0, 0, 0)), p3d.cone(p3d.red, 1, 2), (256, 256))
    >>> monitor = p3d.textured_cube(watched, 1)
    """
    checks.instance("view_texture", "camera", camera, Camera, A_CAMERA)
    seen = whole_view("view_texture", camera, shapes)
    sides = tuple(size) if isinstance(size, tuple | list) else (size, size)
    if len(sides) != 2:
        raise ValueError(f"view_texture: size must be (width, height), got {checks.describe(size)}")
    width, height = (checks.whole("view_texture", "size", side, 1) for side in sides)
    if width * height > MAX_TEXTURE_PIXELS or max(width, height) > MAX_SIDE:
        limit = f"8192² pixels, and {MAX_SIDE:,} on a side"
        raise LimitExceeded(f"view_texture: size is {width}×{height}; the limit is {limit}")
    return Texture(ViewSource(seen, (width, height)), mipmaps=False)
