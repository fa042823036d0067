"""Of faces in one plane the later shows, for every kind of ray, and the others do not shadow it."""

import numpy as np
import pytest

import p3d
from p3d._assets.loading import LoadedAssets
from p3d_core._frame.compiler import FrameCompiler
from p3d_raytrace import backend
from support.frames import view_of
from support.tracing import NIGHT, grid, picture, wall

MODES = pytest.mark.parametrize("mode", ["ray", "path"])
TURN = (-50, 12, 31)
RED = [255, 0, 0, 255]


def draw(mode, shapes, eye=(0.3, -2, 3), target=(0, 0, 0), fov=20, **options):
    """The scene and the camera are tilted together, so that no plane is exact in float32."""
    axes = p3d.polygon3d(p3d.white, np.eye(3)).rotate(*TURN).triangles()[0]
    camera = p3d.camera(np.array(eye) @ axes, np.array(target) @ axes, fov=fov)
    return picture(
        [NIGHT, p3d.group3d(shapes).rotate(*TURN)], camera, (24, 24), mode=mode, samples=4, **options
    )


@MODES
@pytest.mark.parametrize("cells", [1, 12])
@pytest.mark.parametrize("size", [9, 3000])
@pytest.mark.parametrize("ground_first", [True, False])
def test_the_later_is_lit_as_if_it_were_alone(mode, cells, size, ground_first):
    faces = [grid(p3d.white, cells, size), grid(p3d.white, cells, 4).rotate_z(20)][
        :: 1 if ground_first else -1
    ]
    lights = [p3d.sun((24, 0, 7), strength=1), p3d.ambient(0.5)]
    earlier, later = faces[0].tint((0, 255, 0)), faces[1].tint((255, 0, 0))
    assert np.abs(draw(mode, [earlier, later, lights]) - draw(mode, [later, lights])).max() <= 1


@MODES
@pytest.mark.parametrize("cells", [1, 12])
def test_the_later_shows_in_a_near_mirror_and_through_glass(mode, cells):
    floor = [grid((0, 255, 0), cells, 300).glowing(), grid((255, 0, 0), cells, 30).rotate_z(9).glowing()]
    mirror = wall(p3d.white, size=6).rotate_x(90).move_y(1).shiny(1)
    assert (draw(mode, [floor, mirror], target=(0, 1, 0.05)) == RED).all()
    assert (draw(mode, [floor, p3d.box(p3d.white, 3, 3, 0.01).move_z(0.02).glassy(1)]) == RED).all()


@MODES
def test_a_puddle_shows_the_ground_that_it_lies_on(mode):
    shapes = [wall((255, 255, 0), size=300).glowing(), wall((255, 0, 255), size=4).glassy(1)]
    assert (draw(mode, shapes) == RED).all()


@pytest.mark.parametrize("size", [9, 3000])
def test_translucent_faces_blend_in_their_order_over_the_ground(size):
    veils = [wall(color, size=each).fade(0.5) for color, each in [((200, 0, 0), size), ((0, 0, 200), 4)]]
    shapes = [each.glowing() for each in (wall((0, 200, 0), size=5), *veils)]
    assert np.abs(draw("ray", shapes) - [50, 50, 100, 255]).max() <= 1


@pytest.mark.parametrize("group", [list, p3d.cached3d])
def test_shapes_that_share_no_plane_get_no_layer_to_be_traced_again(group):
    shapes = [
        p3d.cube("red", 1),
        p3d.cone("blue", 1, 2).rotate_x(20),
        p3d.cylinder("gold", 0.2, 3).rotate_z(30),
    ]
    view = view_of([group(shapes)], compiler=FrameCompiler(LoadedAssets(), backend.features))
    assert [batch.depth_layer for batch in view.batches] == [0, 0, 0]
