"""A 3D scene as 2D shapes."""

import math
from collections.abc import Sequence

import numpy as np

from p3d._assets.loading import LoadedAssets
from p3d_core import checks
from p3d_core._frame.compiler import FrameCompiler
from p3d_core._frame.frame import Sprite
from p3d_core._frame.painter_sort.polygons import FlatPolygon, flat_polygons
from p3d_core._geometry.area import A_SCREEN, Screen
from p3d_core._geometry.camera import A_CAMERA, Camera
from p3d_core._scene.rendering import A_RENDERING, Rendering, default_rendering
from p3d_core._scene.shape3d import Shapes
from p3d_core._scene.view import whole_view
from p3d_core._scene2d.forms import Polygon, Words
from p3d_core._scene2d.primitives import group
from p3d_core._scene2d.shape2d import Shape2d
from p3d_core._surface.color import Color

# So wide that a face keeps its own corners, unless it reaches nearly to the camera's side.
_MARGIN = 1e6
# `flat_polygons` orders the faces itself, and adds up any number of lamps.
_FEATURES = frozenset(
    {"pixel_order", "many_lamps", "all_lamps", "coplanar", "any_scale", "pbr_by_face", "free_layers"}
)


class _Textures(LoadedAssets):
    """The HUD stays shapes here, so it is not drawn."""

    def sprites(
        self, hud: Sequence[Shape2d], size: tuple[int, int], scale: float, smooth: bool = True
    ) -> tuple[Sprite, ...]:
        return ()


def render3d_to_2d(
    camera: Camera, screen: Screen, shapes: Shapes, rendering: Rendering = default_rendering
) -> Shape2d:
    """What a camera sees, as a 2D group: a flat-shaded polygon for each visible face, back to front, then the HUD.

    Faces are clipped at the near plane, and cut where no order of whole faces would be right. A textured face
    takes its texture's mean colour (grey for a `view_texture`), and a `label3d` becomes `words`. It needs no
    backend.

    >>> seen = render3d_to_2d(p3d.camera((2, 3, 4), (0, 0, 0)), p3d.Screen(200, 200), p3d.cube(p3d.red, 1))
    >>> len(seen.polygons())
    3
    """
    function = "render3d_to_2d"
    checks.instance(function, "camera", camera, Camera, A_CAMERA)
    checks.instance(function, "screen", screen, Screen, A_SCREEN)
    checks.instance(function, "rendering", rendering, Rendering, A_RENDERING)
    views = [whole_view(function, camera, shapes)]
    if not (screen.width and screen.height):
        return group([])
    # A screen's sides need not be whole numbers, but a frame's are.
    scale = math.ceil(screen.height) / screen.height
    size = math.ceil(screen.width * scale), math.ceil(screen.height)
    view = FrameCompiler(_Textures(), _FEATURES).compile(views, size, rendering, scale=scale).views[0]
    polygons = flat_polygons(view, _MARGIN)
    # A label that was cut is still written once.
    last = {polygon.face: polygon for polygon in polygons}
    flat = [_shape(each, size, scale) for each in polygons if last[each.face] is each or not _is_label(each)]
    return group([*flat, *view.hud])


def _is_label(polygon: FlatPolygon) -> bool:
    return polygon.batch.texture is not None and polygon.batch.texture.label is not None


def _shape(polygon: FlatPolygon, size: tuple[int, int], scale: float) -> Shape2d:
    points = tuple([((x - size[0] / 2) / scale, (size[1] / 2 - y) / scale) for x, y in polygon.points])
    *rgb, alpha = polygon.color
    # Without the error that storing a colour as float32 left.
    color, texture = Color(*(round(255 * each, 4) for each in rgb)), polygon.batch.texture
    if texture is None or texture.label is None or polygon.detail is None:
        form = Shape2d(Polygon(color, points))
    else:
        # A label faces the camera, so its texture lies evenly on the screen.
        places = np.column_stack([polygon.detail[:, 1:3] - 0.5, np.ones(len(points))])
        _, down, centre = np.linalg.lstsq(places, np.array(points))[0].tolist()
        if texture.label.color != (255, 255, 255):
            color = Color(
                *(polygon.detail[0, 3:6] * texture.label.color + 255 * polygon.detail[0, 7:])
                .clip(0, 255)
                .tolist()
            )
        words = Words(color, texture.label.lines, texture.label.size * math.hypot(*down), "center", None)
        form, alpha = Shape2d(words).move(*centre), float(polygon.detail[0, 6])
    return form if alpha == 1 else form.fade(alpha)
