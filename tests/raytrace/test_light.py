"""Light is kept, falls off and adds up as physics says."""

import numpy as np
import pytest

import p3d
from p3d_raytrace import radiance
from support.tracing import NIGHT, PROBE, grid, light, linear, picture, seen, srgb, wall

MODES = pytest.mark.parametrize("mode", ["ray", "path"])
WHITE = wall(p3d.white)
BALL, BOX = p3d.sphere(p3d.white, 1), p3d.cube(p3d.white, 1.4).rotate(20, 30, 0)
CUP = p3d.group3d([BOX.scale(0.5).move_x(-0.5), BOX.scale(0.5).move_x(0.5), wall(p3d.white, -0.6, 2)])


@pytest.mark.parametrize(
    "shape",
    [BOX, CUP, BALL, BALL.shiny(1), CUP.shiny(0.4), BALL.glassy(1.5), BOX.glassy(1.5), CUP.fade(0.4)],
    ids=["box", "corners", "smooth", "mirror", "half mirror", "lens", "glass", "translucent"],
)
def test_white_things_vanish_in_a_white_furnace(shape):
    camera = p3d.camera((0, 0, 5), (0, 0, 0), ortho=1.6)
    assert light([shape, p3d.ambient(1)], camera, bounces=200) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("roughness", [0.02, 0.3, 1])
@pytest.mark.parametrize("specular", [0.5, 100])
def test_a_highlight_makes_no_light(roughness, specular):
    sheet = WHITE.material(specular=specular, roughness=roughness)
    for angle in (0, 60, 88):
        assert 0.28 < light([sheet.rotate(angle, 0, 0), p3d.ambient(1)])[0] < 1.005


@pytest.mark.parametrize("roughness", [0.1, 0.4, 1])
def test_a_highlight_is_the_same_under_the_sky_and_under_walls_that_glow_as_brightly(roughness):
    """Only the sampler finds the sky, while the walls are also aimed at."""
    sheet = wall(p3d.black, size=1).material(specular=9, roughness=roughness).rotate(50, 0, 0)
    side = wall(p3d.white, -6, 12).glowing()
    turns = [(0, 0, 0), (0, 90, 0), (0, 180, 0), (0, 270, 0), (90, 0, 0), (-90, 0, 0)]
    room = [side.rotate(*turn) for turn in turns]
    assert light([sheet, room], bounces=1) == pytest.approx(light([sheet, p3d.ambient(1)]), rel=0.01)


@pytest.mark.parametrize("bounces", range(9))
def test_a_lamp_shows_between_two_mirrors_only_with_bounces_enough(bounces):
    gray = tuple(srgb([0.8] * 3))
    mirrors = [wall(gray, size=999).shiny(1), wall(gray, size=999).rotate(180, 0, 0).move_z(1).shiny(1)]
    camera = p3d.camera((0, 0, 0.5), (1, 0, -0.5), up=(0, 1, 0), ortho=1e-3)
    for turns in (bounces, bounces + 1):
        lamp = wall(p3d.white).rotate(0, -90, 0).move_x(turns + 0.3).glowing()
        wanted = 0.8**turns * (turns == bounces)
        assert light([mirrors, lamp], camera, bounces=bounces) == pytest.approx(wanted, rel=0.02)


def test_paths_are_spread_more_evenly_than_by_chance():
    """The variance of independent samples would fall only in proportion to their number."""
    room = [
        NIGHT,
        p3d.cube((200, 200, 200), 2),
        p3d.plane(p3d.white, 1, 1).rotate(180, 0, 0).move_y(0.9).glowing(5),
    ]
    camera = p3d.camera((0, 0, 0), (0, 0, -1), ortho=1e-3)
    one, few, many = (
        samples * radiance(room, camera, size=(24, 24), samples=samples, bounces=2).var()
        for samples in (1, 16, 256)
    )
    assert many < few / 1.5
    assert few < one / 1.5


def test_direct_light_takes_one_bounce():
    assert light([WHITE, p3d.sun((0, 0, 1))], bounces=0) == pytest.approx(0)
    assert light([WHITE, p3d.sun((0, 0, 1))], bounces=1) == pytest.approx(0.75, rel=1e-4)


@MODES
@pytest.mark.parametrize("distance", [1, 2, 3.5])
def test_a_lamp_falls_off_with_the_square_of_its_distance(mode, distance):
    lamp = p3d.point_light(p3d.white, 0.9).move_z(distance)
    assert seen(mode, [WHITE, lamp]) == pytest.approx(0.9 / distance**2, abs=0.003)


@MODES
def test_a_sun_lights_by_its_strength_and_the_cosine(mode):
    assert seen(mode, [WHITE, p3d.sun((3, 0, 4), strength=0.5)]) == pytest.approx(0.4, abs=0.003)


@MODES
@pytest.mark.parametrize(("turn", "wanted"), [(0, 0.5), (29, 0.5), (31, 0), (180, 0)])
def test_a_spot_lights_only_its_cone(mode, turn, wanted):
    spot = p3d.spot_light(p3d.white, (0, 0, -1), 30, 2).rotate(0, turn, 0).move_z(2)
    assert seen(mode, [WHITE, spot]) == pytest.approx(wanted, abs=0.003)


@MODES
@pytest.mark.parametrize("count", [4, 5, 16])
def test_many_lamps_add_up_but_for_the_one_that_is_hidden(mode, count):
    rng = np.random.default_rng(count)
    places, strengths = rng.uniform((1, -2, 1), (3, 2, 3), (count, 3)), rng.uniform(0, 9 / count, count)
    places[1] = -2, 0, 2
    lamps = [p3d.point_light(p3d.white, s).move(*at) for s, at in zip(strengths, places, strict=True)]
    wanted = np.delete(strengths * places[:, 2] / np.linalg.norm(places, axis=1) ** 3, 1).sum()
    screen = p3d.cube(p3d.black, 0.3).move(-1, 0, 1)
    assert seen(mode, [WHITE, lamps, screen]) == pytest.approx(wanted, abs=0.003)


@pytest.mark.parametrize("color", [(5, 10, 11), (40, 128, 230), (255, 0, 200)])
def test_colours_lights_and_textures_are_decoded_and_pixels_encoded(color):
    image = p3d.textured_cube(np.full((2, 2, 3), color, np.uint8), 1)
    for shapes in (
        wall(color).glowing(),
        image.glowing(),
        [image, p3d.ambient(1)],
        [wall(color), p3d.sun((0, 0, 1), strength=1)],
        [WHITE, p3d.sun((0, 0, 1), color, 1)],
        [WHITE, p3d.point_light(color, 4).move_z(2)],
        [WHITE, p3d.ambient(1, color)],
        p3d.background(color),
    ):
        assert light(shapes, samples=4) == pytest.approx(linear(color), rel=1e-3)
        assert picture([NIGHT, shapes], mode="path", samples=4)[0, 0].tolist() == [*color, 255]


def form_factor(triangles):
    """Lambert's formula, for the origin facing +Z."""
    a = triangles / np.linalg.norm(triangles, axis=2, keepdims=True)
    b = np.roll(a, -1, axis=1)
    normals = np.cross(a, b)
    angles = np.arccos((a * b).sum(axis=2)) * normals[..., 2] / np.linalg.norm(normals, axis=2)
    return np.abs(angles.sum(axis=1)).sum() / (2 * np.pi)


PANEL, FINE = (grid(p3d.white, cells, 1).rotate(180, 0, 0) for cells in (1, 12))
ROW = [(x, y, 2) for x in range(-3, 4) for y in range(-3, 4)]
LAMPS = {
    "near": PANEL.move_z(0.2),
    "far": PANEL.move(3, 0, 4),
    "fine": FINE.move_z(1),
    "stretched": FINE.scale(4, 0.2, 9).rotate(20, 10, 30).move_z(2),
    "sheared": FINE.rotate(40, 0, 0).scale(1, 3, 0.5).move_z(2),
    "mirrored": FINE.scale(-2, 1, 1).move_z(1),
    "flattened": FINE.scale(2, 1, 0).move_z(1),
    "instanced": p3d.instances(FINE, ROW, scales=np.linspace(0.1, 0.9, 49)),
    "many": p3d.group3d([PANEL.scale(0.1 + k / 60).move(*at) for k, at in enumerate(ROW)]),
}
UNDER = p3d.camera((0, 0, 0.15), (0, 0, 0), ortho=1e-3)


@pytest.mark.parametrize("name", LAMPS)
def test_an_area_light_gives_its_form_factor(name):
    wanted = 3 * form_factor(LAMPS[name].triangles())
    assert light([WHITE, LAMPS[name].glowing(3)], UNDER) == pytest.approx(wanted, rel=0.01)


def test_the_back_of_an_area_light_is_dark():
    assert light([WHITE, wall(p3d.white, 1, 1).glowing()], UNDER) == pytest.approx(0)


@pytest.mark.parametrize(
    ("texel", "share"), [((0, 0, 0, 255), 0.5), ((9, 9, 9, 0), 0.5), ((255,) * 3 + (51,), 0.6)]
)
def test_an_area_light_shines_by_its_texture(texel, share):
    image = p3d.texture(np.array([[(255,) * 4, texel]], np.uint8), smooth=False)
    lamp = p3d.textured_quad(image, (1, 1, 1), (-1, 1, 1), (-1, -1, 1), (1, -1, 1))
    wanted = share * form_factor(lamp.triangles())
    assert light([WHITE, lamp.glowing()], UNDER) == pytest.approx(wanted, rel=0.01)


@MODES
def test_what_casts_a_shadow(mode):
    screen, lit = p3d.cube(p3d.white, 0.2).move(3, 0, 4), [WHITE, p3d.sun((3, 0, 4), strength=1)]
    for shape, wanted in [(screen, 0), (screen.glowing(0.01), 0.8)]:
        assert seen(mode, [lit, shape], PROBE, bounces=1) == pytest.approx(wanted, abs=0.003)
    assert seen(mode, [lit, screen], bounces=1, shadows=False) == pytest.approx(0.8, abs=0.003)
