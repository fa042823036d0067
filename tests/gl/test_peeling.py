"""Depth peeling together with samples, view textures, a clear background, split screens and a user's shader."""

import numpy as np
import pytest

import p3d
import p3d_gl

SIZE, CAMERA = (96, 72), p3d.camera((0, 0, 5), (0, 0, 0), ortho=3)
RED, BLUE = (
    p3d.plane(color, 3, 2).rotate(90, turn, 0).fade(0.6).glowing()
    for color, turn in (((255, 0, 0), 40), ((0, 0, 255), -40))
)
# Over white, red is nearer on the left. Each pane lets 0.4 of what is behind it through.
LEFT, RIGHT = (194, 41, 102, 255), (102, 41, 194, 255)


def draw(gl, *what, **options):
    with p3d.Canvas(SIZE, gl, **options) as canvas:
        return canvas.draw(*what).astype(int)


def assert_crossed(pixels, left=LEFT, right=RIGHT, middle=48):
    assert np.abs(pixels[24:48, middle - 20 : middle - 1] - left).max() <= 2
    assert np.abs(pixels[24:48, middle + 1 : middle + 20] - right).max() <= 2


@pytest.mark.parametrize("msaa", [0, 4])
def test_no_seam_shows_between_the_triangles_of_crossed_panes(gl, msaa):
    assert_crossed(draw(gl, [RED, BLUE], CAMERA, msaa=msaa))


def test_samples_smooth_a_translucent_edge(gl):
    tilted = p3d.group3d([RED, BLUE]).rotate_z(20)
    shades = [len(np.unique(draw(gl, tilted, CAMERA, msaa=msaa)[..., 1])) for msaa in (0, 4)]
    assert shades[0] <= 3 < 5 <= shades[1]


def test_over_nothing_alpha_adds_up(gl):
    pixels = draw(gl, [RED, BLUE, p3d.background(None)], CAMERA)
    assert_crossed(pixels, (182, 0, 73, 214), (73, 0, 182, 214))


def test_each_view_of_a_split_screen_has_its_own_order(gl):
    flipped = p3d.group3d([RED, BLUE]).rotate_z(180)
    halves = p3d.Area(0, 0, 0.5, 1), p3d.Area(0.5, 0, 0.5, 1)
    pixels = draw(gl, [p3d.View(CAMERA, halves[0], [RED, BLUE]), p3d.View(CAMERA, halves[1], [flipped])])
    assert_crossed(pixels, middle=24)
    assert_crossed(pixels, RIGHT, LEFT, middle=72)


def test_a_view_texture_is_peeled_inside_a_peeled_view(gl):
    picture = p3d.view_texture(CAMERA, [RED, BLUE], SIZE)
    screen = p3d.textured_quad(picture, (-2, 1.5, 0), (2, 1.5, 0), (2, -1.5, 0), (-2, -1.5, 0)).glowing()
    assert_crossed(draw(gl, [screen.fade(0.999), RED.move_z(-3), BLUE.move_z(-3)], CAMERA))


def test_a_users_shader_is_blended_in_order(gl):
    shader = p3d_gl.Shader(
        "uniform vec3 ink; void main() { frag_color = vec4(ink, color.a); }", ink=(0, 1, 0)
    )
    pixels = draw(gl, [RED.material(shader=shader), BLUE], CAMERA)
    assert_crossed(pixels, (41, 194, 102, 255), (41, 102, 194, 255))
