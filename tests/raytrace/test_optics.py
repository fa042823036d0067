"""Mirrors, glass, veils, fog and the lens."""

import numpy as np
import pytest

import p3d
from p3d_raytrace import radiance
from support.tracing import NIGHT, PROBE, grid, light, linear, picture, seen, wall

MODES = pytest.mark.parametrize("mode", ["ray", "path"])
DARK = p3d.background(p3d.black)
BEHIND_THE_EYE = wall(p3d.white).rotate(180, 0, 0).move_z(6).glowing()
SLAB = p3d.box(p3d.white, 30, 30, 1)


def fresnel(degrees, index):
    before = np.radians(degrees)
    after = np.arcsin(np.sin(before) / index)
    s, p = np.sin(before - after) / np.sin(before + after), np.tan(before - after) / np.tan(before + after)
    return (s * s + p * p) / 2


@MODES
@pytest.mark.parametrize("index", [1, 1.33, 1.5, 2.4])
def test_glass_reflects_by_fresnel_at_normal_incidence(mode, index):
    share, shapes = ((index - 1) / (index + 1)) ** 2, [SLAB.glassy(index), BEHIND_THE_EYE, DARK]
    assert seen(mode, [shapes, wall(p3d.black, 0)]) == pytest.approx(share, abs=0.003)
    assert seen(mode, shapes) == pytest.approx(2 * share / (1 + share), abs=0.003)


@MODES
@pytest.mark.parametrize(("degrees", "index"), [(30, 1.5), (60, 1.5), (45, 1.33)])
def test_a_slab_shifts_a_ray_by_snells_angle(mode, degrees, index):
    before = np.radians(degrees)
    after = np.arcsin(np.sin(before) / index)
    shift, slab = np.sin(before - after) / np.cos(after), SLAB.glassy(index).rotate(0, degrees, 0)
    target = wall(p3d.white, -4, 0.004).move_x(-shift).glowing()
    assert seen(mode, [slab, target, DARK]) == pytest.approx((1 - fresnel(degrees, index)) ** 2, abs=0.005)


@MODES
@pytest.mark.parametrize("degrees", [20, 41, 42.5, 70])
def test_past_the_critical_angle_glass_reflects_everything(mode, degrees):
    inside = wall(p3d.white, size=1).glassy(1.5).material(two_sided=True).rotate(0, 180 + degrees, 0)
    target = wall(p3d.white, size=1).rotate(0, 180, 0).move_z(3).rotate(0, 2 * degrees, 0).glowing()
    wanted = 1 if np.sin(np.radians(degrees)) > 1 / 1.5 else fresnel(degrees, 1 / 1.5)
    assert seen(mode, [inside, target, DARK]) == pytest.approx(wanted, abs=0.005)


@MODES
def test_glass_tints_once(mode):
    color = (255, 128, 40)
    shapes = [p3d.box(color, 9, 9, 1).glassy(1), wall(p3d.white, -2).glowing()]
    assert seen(mode, shapes) == pytest.approx(
        linear(color) if mode == "path" else np.divide(color, 255), abs=0.003
    )


@pytest.mark.parametrize("share", [0.25, 1])
def test_shiny_mixes_the_lit_colour_with_the_reflection(share):
    mirror, sun = wall((200, 100, 0)).shiny(share), p3d.sun((0, 0, 1), strength=0.5)
    shapes = [mirror, sun, wall((0, 255, 255), size=0.01).rotate(180, 0, 0).move_z(6).glowing()]
    wanted = (1 - share) * np.array([100, 50, 0]) + share * np.array([0, 255, 255])
    assert seen("ray", shapes) * 255 == pytest.approx(wanted, abs=1)
    assert seen("ray", shapes, bounces=0) * 255 == pytest.approx([100, 50, 0], abs=1)
    wanted = linear((200, 100, 0)) * ((1 - share) * 0.5 + share * np.array([0, 1, 1]))
    assert light(shapes) == pytest.approx(wanted, abs=0.002)


@MODES
def test_fog_is_linear_in_distance(mode):
    assert seen(mode, [wall(p3d.black), p3d.fog(p3d.white, 4, 8)]) == pytest.approx(0.25, abs=0.003)


@MODES
@pytest.mark.parametrize("cells", [1, 12])
@pytest.mark.parametrize("layers", [1, 2, 5])
def test_each_of_coplanar_translucent_faces_dims_once(mode, cells, layers):
    veils = [
        grid(p3d.black, cells).move(0.01 + 0.03 * k, 0.02, 0).rotate(25, 35, 0).fade(0.3)
        for k in range(layers)
    ]
    assert seen(mode, [veils, wall(p3d.white, -3).glowing()]) == pytest.approx(0.7**layers, abs=0.01)


@MODES
def test_sight_and_light_pass_through_the_holes_of_a_cut_out(mode):
    image = p3d.texture(np.array([[(0, 0, 0, 255), (0, 0, 0, 0)]], np.uint8), smooth=False)
    sheet = p3d.textured_quad(image, (-1, 1, 1), (1, 1, 1), (1, -1, 1), (-1, -1, 1))
    lit = [wall(p3d.white), p3d.sun((3, 0, 1), strength=10**0.5 / 2)]
    for x, wanted in [(0.5, 0), (-0.5, 0.5), (3.5, 0), (2.5, 0.5)]:
        assert seen(mode, [lit, sheet.move_x(x)]) == pytest.approx(wanted, abs=0.003)


def test_only_the_camera_sees_the_background_of_a_path_traced_picture():
    shapes = [wall(p3d.white).shiny(1), p3d.background(p3d.red), p3d.ambient(0.5)]
    assert light(shapes) == pytest.approx(0.5, rel=1e-3)
    assert light(p3d.ambient(0.5)) == pytest.approx(0.5)


@pytest.mark.parametrize(("focus", "blur"), [(None, 0), (2.5, 0.5), (10, 0.25)])
def test_a_lens_spreads_a_point_over_its_circle_of_confusion(focus, blur):
    camera = p3d.camera((0, 0, 5), (0, 0, 0), fov=np.degrees(2 * np.arctan(0.1)))
    shapes = [NIGHT, wall(p3d.white, size=0.125).glowing()]
    found = radiance(shapes, camera, size=(32, 32), samples=128, bounces=0, aperture=0.5, focus=focus)[..., 0]
    x = (np.arange(32) - 15.5) / 32
    assert found.mean() == pytest.approx(0.125**2, rel=0.03)
    assert found.sum(axis=0) @ x**2 / found.sum() == pytest.approx(0.125**2 / 12 + blur**2 / 16, rel=0.08)


def test_denoising_brings_a_picture_closer_to_the_converged_one():
    pytest.importorskip("pyoidn")
    lamp = p3d.sphere(p3d.white, 1).move(2, 2, 3).glowing(9)
    shapes = [NIGHT, wall(p3d.white, -1), p3d.sphere(p3d.red, 1), lamp, p3d.ambient(0.3)]
    camera = p3d.camera(PROBE.eye, PROBE.target, fov=40)
    truth, noisy, clean = (
        picture(shapes, camera, (50, 37), mode="path", samples=samples, denoise=denoise)
        for samples, denoise in [(300, False), (2, False), (2, True)]
    )
    assert np.abs(clean - truth).mean() < 0.6 * np.abs(noisy - truth).mean()


@MODES
def test_added_light_shows_to_the_eye_and_lights_nothing(mode):
    spark = wall(p3d.white, 1, 1).material(additive=True).glowing().fade(0.4)
    assert seen(mode, [wall(p3d.white), spark]) == pytest.approx(0.4, abs=0.003)
    assert seen(mode, [wall(p3d.white), spark.rotate(0, 180, 0).move(1, 0, 2)]) == pytest.approx(0)


def test_added_light_saturates_in_each_sample():
    sparks = [wall(p3d.white, z, 2).move_x(1 + 1 / 6).material(additive=True).glowing() for z in range(3)]
    camera = p3d.camera(PROBE.eye, PROBE.target, ortho=1)
    assert picture([sparks, DARK], camera, (1, 1), antialias=True).tolist() == [[[85, 85, 85, 255]]]


def test_a_translucent_face_dims_the_light_of_a_path_by_its_alpha():
    veil = wall(p3d.black, 1, 1).move_x(3).fade(0.3)
    assert light([wall(p3d.white), veil, p3d.sun((3, 0, 1), strength=10**0.5)]) == pytest.approx(
        0.7, abs=0.003
    )


@MODES
def test_a_translucent_face_over_no_background_keeps_its_colour_and_alpha(mode):
    shapes = [wall((200, 100, 50)).glowing().fade(0.5), p3d.background(None)]
    assert picture(shapes, mode=mode, samples=4096).mean(axis=(0, 1)) == pytest.approx(
        [200, 100, 50, 127.5], abs=1
    )


@MODES
@pytest.mark.parametrize("cells", [1, 12])
@pytest.mark.parametrize(("fov", "size"), [(30, 30), (3, 30), (30, 300)])
def test_glass_that_stands_on_a_floor_shows_it_evenly(mode, cells, fov, size):
    things = p3d.group3d([grid(p3d.white, cells, size).glowing(), p3d.cube(p3d.white, 2).move_z(1).glassy(1)])
    camera = p3d.camera(PROBE.eye, PROBE.target, fov=fov)
    assert (
        picture([NIGHT, DARK, things.rotate(-50, 12, 31)], camera, (48, 48), mode=mode, samples=2) == 255
    ).all()
