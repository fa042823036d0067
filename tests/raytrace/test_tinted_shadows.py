"""Glass, translucent faces and far cut-outs let part of the light through."""

import numpy as np
import pytest

import p3d
from support.tracing import NIGHT, grid, light, linear, picture, seen, wall

pytestmark = pytest.mark.parametrize("mode", ["ray", "path"])
WHITE = wall(p3d.white)
# Each lights the origin with 0.8, from the direction (3, 0, 4).
LIGHTS = {"sun": p3d.sun((3, 0, 4), strength=1), "lamp": p3d.point_light(p3d.white, 100).move(6, 0, 8)}
AMBER = (255, 180, 60)


def in_the_way(shape, degrees=0, distance=5):
    """A shape that faces +Z, put between the origin and the light, at an angle of incidence."""
    return shape.rotate_y(degrees).move_z(distance).rotate_y(np.degrees(np.arctan2(3, 4)))


def share(mode, shapes, source="sun"):
    return seen(mode, [WHITE, LIGHTS[source], shapes], bounces=1) / 0.8


def level(mode, color):
    return linear(color) if mode == "path" else np.divide(color, 255)


def reflectance(degrees, index):
    """Fresnel's sine and tangent laws."""
    a = np.radians(degrees)
    b = np.arcsin(np.sin(a) / index)
    return ((np.sin(a - b) / np.sin(a + b)) ** 2 + (np.tan(a - b) / np.tan(a + b)) ** 2) / 2


@pytest.mark.parametrize("source", LIGHTS)
@pytest.mark.parametrize("degrees", [1, 45, 75])
def test_a_slab_of_glass_loses_what_its_two_faces_reflect_and_tints_once(mode, source, degrees):
    slab = in_the_way(p3d.box(AMBER, 1, 1, 0.05).glassy(1.5), degrees)
    wanted = level(mode, AMBER) * (1 - reflectance(degrees, 1.5)) ** 2
    assert share(mode, slab, source) == pytest.approx(wanted, abs=0.005)


@pytest.mark.parametrize("degrees", [0, 180])
@pytest.mark.parametrize("cells", [1, 12])
def test_a_pane_tints_from_either_side(mode, cells, degrees):
    pane = in_the_way(grid(AMBER, cells, 1).glassy(1.5), degrees)
    assert share(mode, pane) == pytest.approx(level(mode, AMBER) * 0.96, abs=0.005)


def test_stacked_panes_multiply(mode):
    yellow = in_the_way(p3d.box((255, 255, 0), 1, 1, 0.1).glassy(1), distance=4)
    cyan = in_the_way(p3d.sphere((0, 255, 255), 0.3).glassy(1), distance=5)
    veil = in_the_way(wall((90, 90, 90), size=1).fade(0.25), distance=6)
    assert share(mode, [yellow, cyan, veil]) == pytest.approx([0, 0.75, 0], abs=0.005)


def test_a_solid_behind_glass_still_hides_the_light(mode):
    pane, board = wall(p3d.white, size=1).glassy(1.5), wall(p3d.white, size=1)
    assert share(mode, [in_the_way(pane), in_the_way(board, distance=6)]) == pytest.approx(0)


@pytest.mark.parametrize(("x", "wanted"), [(0.5, (1, 0, 0)), (-0.5, (0, 0, 1))])
def test_stained_glass_casts_its_picture(mode, x, wanted):
    image = p3d.texture(np.array([[(255, 0, 0), (0, 0, 255)]], np.uint8), smooth=False)
    window = p3d.textured_quad(image, (-1, 1, 0), (1, 1, 0), (1, -1, 0), (-1, -1, 0)).glassy(1)
    assert share(mode, in_the_way(window.move_x(x))) == pytest.approx(wanted, abs=0.005)


def test_a_far_fence_hides_as_much_light_as_it_covers(mode):
    fence = np.zeros((512, 512, 4), np.uint8)
    fence[:, np.arange(512) % 16 < 4, 3] = 255
    roof = p3d.textured_quad(fence, (2, 1, 4), (4, 1, 4), (4, -1, 4), (2, -1, 4))
    # A pixel is as wide as the pattern, so a ray through each centre would meet the same part of it.
    shapes, camera = [WHITE, LIGHTS["sun"], roof], p3d.camera((0, 0, 3), (0, 0, 0), ortho=1)
    if mode == "path":
        found = light(shapes, camera, bounces=1, size=(16, 16))
    else:
        found = picture([NIGHT, shapes], camera, (16, 16))[..., :3] / 255
    assert found == pytest.approx(0.8 * 0.75, abs=0.01)


def test_light_that_comes_through_glass_is_counted_once(mode):
    """Glass with the index of air changes nothing, whichever way the light is found."""
    shapes = [WHITE, LIGHTS["lamp"], in_the_way(wall(p3d.white, size=3).glowing(2), 180, 7)]
    air = in_the_way(p3d.box(p3d.white, 3, 3, 0.1).glassy(1))
    assert seen(mode, [shapes, air]) == pytest.approx(seen(mode, shapes), rel=0.01)
