"""Edges as a window draws them, against the area that a shape covers in each pixel."""

import numpy as np
import pytest

import p3d
import p3d_software
from p3d._assets.loading import LoadedAssets
from p3d_core._frame.compiler import FrameCompiler
from p3d_software._renderer import SoftwareRenderer

# One unit is one pixel, and there are seams between tiles both ways.
SIDE = 150
FLAT = p3d.camera((0, 0, 500), (0, 0, 0), ortho=SIDE)
UNLIT = p3d.Rendering(p3d.Shading.NO_LIGHTING)


def draw(shapes, camera=FLAT, *, antialias=True, threads=None, side=SIDE, rendering=UNLIT):
    compiler = FrameCompiler(LoadedAssets(), p3d_software.backend.features)
    frame = compiler.compile([p3d.View(camera, p3d.whole, shapes)], (side, side), rendering)
    return SoftwareRenderer(threads, antialias).render(frame).astype(int)


def band(color, low, high, degrees):
    corners = [(-200, low, 0), (200, low, 0), (200, high, 0), (-200, high, 0)]
    return p3d.polygon3d(color, corners).rotate_z(degrees)


def coverage(low, high, degrees):
    """Of each pixel by a band, from 16×16 samples."""
    steps = (np.arange(16 * SIDE) + 0.5) / 16 - SIDE / 2
    height = -steps[:, None] * np.cos(np.radians(degrees)) - steps * np.sin(np.radians(degrees))
    return ((height > low) & (height < high)).reshape(SIDE, 16, SIDE, 16).mean(axis=(1, 3))


def darkness(pixels):
    return 1 - pixels[..., 0] / 255


def worst_error(found, expected):
    """At the rim of the picture a pixel has no neighbour to be mixed with."""
    return np.abs(found - expected)[1:-1, 1:-1].max()


@pytest.mark.parametrize("degrees", [1, -3, 20, 45, 70, 88, 91, 135, 179])
def test_each_pixel_on_an_edge_shows_how_much_of_it_is_covered(degrees):
    found = darkness(draw(band("black", -30.3, 11.2, degrees)))
    assert worst_error(found, coverage(-30.3, 11.2, degrees)) < (0.14 if 10 < degrees % 90 < 80 else 0.04)


@pytest.mark.parametrize("degrees", [0, 90])
def test_an_edge_glides_over_a_seam_by_fractions_of_a_pixel(degrees):
    for high in np.linspace(10.05, 12.05, 9):
        found = darkness(draw(band("black", -30, high, degrees)))
        assert found.sum() / SIDE == pytest.approx(30 + high, abs=0.01)


def test_a_line_little_wider_than_a_pixel_is_evenly_dark():
    weights = darkness(draw(band("black", 0, 1.3, 2))).sum(axis=0)
    assert np.abs(weights - 1.3).max() < 0.15


@pytest.mark.parametrize("alpha", [1, 0.6])
def test_the_line_where_two_faces_cross_is_smooth(alpha):
    slope = p3d.plane("black", 400, 400).rotate_x(50).rotate_z(4).fade(alpha)
    found = darkness(draw([band("white", -200, 200, 0), slope]))
    # The quadrilaterals' diagonals cross that line in the middle, where a pixel holds several edges.
    assert (np.abs(found - alpha * coverage(-200, 0, 4)) > 0.04).sum() <= 4


def test_a_translucent_edge_and_the_edge_behind_it_are_both_smooth():
    found = darkness(draw([band("black", -40, 5, 3).move_z(-1), band("black", -9, 60, 2).fade(0.5)]))
    assert worst_error(found, 1 - (1 - coverage(-40, 5, 3)) * (1 - coverage(-9, 60, 2) / 2)) < 0.04


def test_a_sphere_is_much_nearer_its_true_outline():
    ball = p3d.sphere("black", 60)
    true = darkness(draw(ball, antialias=False, side=8 * SIDE)).reshape(SIDE, 8, SIDE, 8).mean(axis=(1, 3))
    jagged, smooth = (((darkness(draw(ball, antialias=each)) - true) ** 2).sum() for each in (False, True))
    assert smooth < 0.1 * jagged


GRASS = [p3d.background("skyblue"), p3d.plane("green", 30, 30)]
ROADSIDE = p3d.camera((1, 2.5, 5.5), (0, 0.7, 0))
# In each, the triangle at a pixel's centre often ends before the shape does.
INNER_EDGES = {
    "a clipped line on a road": (
        [*GRASS, p3d.plane("gray", 2, 30).rotate_y(15), p3d.plane("white", 0.1, 30).rotate_y(15)],
        ROADSIDE,
    ),
    "a row of cubes": (
        [*GRASS, p3d.instances(p3d.cube("tan", 1), [(x, 0.5, -4) for x in range(-4, 5)])],
        ROADSIDE,
    ),
    "a post": ([*GRASS, p3d.cylinder("black", 0.06, 2).move(-1, 1, 0).rotate_z(5)], ROADSIDE),
    "a sphere": ([*GRASS, p3d.sphere("white", 0.8).move(1, 0.5, 0)], ROADSIDE),
    "small spheres": ([p3d.sphere("black", size).move_x(7 * size - 60) for size in (2, 4, 8, 14)], FLAT),
    "a translucent sphere": (p3d.sphere("black", 30).fade(0.6), FLAT),
}


@pytest.mark.parametrize("side", [200, 256])
@pytest.mark.parametrize("name", INNER_EDGES)
def test_the_inner_edges_of_a_shape_put_no_notches_in_its_outline(name, side):
    def picture(antialias, side):
        return draw(*INNER_EDGES[name], antialias=antialias, side=side, rendering=p3d.Rendering())

    true = picture(False, 4 * side).reshape(side, 4, side, 4, -1).mean(axis=(1, 3))
    jagged, smooth = (np.abs(picture(each, side) - true).max(axis=2) for each in (False, True))
    # Four samples across a pixel are themselves wrong by up to an eighth of the contrast.
    assert (smooth - jagged).max() <= 40
    # Outlines whose triangles are smaller than a pixel are only partly smoothed.
    assert (smooth**2).sum() < (0.4 if name == "small spheres" else 0.2) * (jagged**2).sum()


def test_a_long_edge_is_as_smooth_among_many_small_shapes():
    places = [(x, y, -9) for x in range(-75, 75, 5) for y in range(-75, 75, 5) if not -12 < y < 12]
    # A pile in a corner, since a view with few triangles takes no short cuts.
    places += [(70, -70, -9)] * 5000
    shapes = [p3d.instances(p3d.cube("red", 2.5).rotate_z(30), places), band("black", -1.3, 2.2, 2)]
    middle = slice(SIDE // 2 - 7, SIDE // 2 + 7)
    assert worst_error(darkness(draw(shapes))[middle], coverage(-1.3, 2.2, 2)[middle]) < 0.04


def test_pixel_art_and_the_hud_stay_crisp():
    art = p3d.texture(np.random.default_rng(0).integers(0, 2, (8, 8, 3), np.uint8) * 255, smooth=False)
    wall = p3d.textured_quad(art, (-99, 300, 0), (400, 300, 0), (400, -99, 0), (-99, -99, 0)).rotate_z(5)
    shapes = [wall, p3d.hud([p3d.rectangle("red", 31, 17).rotate(10), p3d.words("blue", "Score").move_y(40)])]
    changed = (draw(shapes) != draw(shapes, antialias=False)).any(axis=2)
    # Only where the quadrilateral's diagonal crosses from one texel to another.
    assert changed.sum() <= 8


def test_edges_are_the_same_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    balls = p3d.instances(
        p3d.sphere("white", 5), rng.uniform(-70, 70, (99, 3)), colors=rng.integers(0, 256, (99, 3))
    )
    shapes = [balls, p3d.torus("blue", 50, 9).rotate_x(60).fade(0.5)]
    assert (draw(shapes, threads=1) == draw(shapes, threads=5)).all()
