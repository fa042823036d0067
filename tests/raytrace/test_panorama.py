"""A panorama is the sky, and lights the scene with little noise."""

import numpy as np
import pytest

import p3d
from p3d_raytrace import radiance
from support.tracing import light, linear, picture, wall

FLOOR = p3d.plane(p3d.white, 40, 40)
DOWN = p3d.camera((0, 0.5, 0), (0, 0, 0), up=(0, 0, -1), ortho=1e-3)


def sunny(row=16, column=96):
    """One texel of 64×128 is a sun, which gives a white floor the radiance 1."""
    pixels = np.zeros((64, 128, 3), np.float32)
    top, bottom = np.sin(np.array([row, row + 1]) * np.pi / 64)
    pixels[row, column] = 128 / (bottom**2 - top**2)
    return pixels


def towards(row=16, column=96, turn=0):
    polar, azimuth = (row + 0.5) * np.pi / 64, ((column + 0.5) / 128 - 0.5) * 2 * np.pi - np.radians(turn)
    return np.array([np.sin(polar) * np.sin(azimuth), np.cos(polar), -np.sin(polar) * np.cos(azimuth)])


@pytest.mark.parametrize(("row", "column", "turn"), [(16, 96, 0), (5, 0, 70), (25, 127, -130)])
def test_a_small_sun_lights_and_shadows_cleanly_with_few_samples(row, column, turn):
    sky = p3d.environment(sunny(row, column) + 0.1, turn=turn)
    lit = radiance([FLOOR, sky], DOWN, size=(8, 8), samples=64, bounces=1)
    assert lit.mean() == pytest.approx(1.1, rel=0.015)
    assert lit.std() < 0.01
    screen = p3d.sphere(p3d.black, 1).move(*6 * towards(row, column, turn))
    shaded = radiance([FLOOR, sky, screen], DOWN, size=(8, 8), samples=64, bounces=1)
    assert 0.08 < shaded.min() <= shaded.max() < 0.101


@pytest.mark.parametrize("roughness", [0.35, 1])
@pytest.mark.parametrize("metallic", [0, 1])
def test_a_small_sun_shines_on_a_surface_as_a_sun_does(metallic, roughness):
    floor = FLOOR.material(metallic=metallic, roughness=roughness)
    camera = p3d.camera((-1, 1.5, 0.2), (0, 0, 0), ortho=1e-3)
    wanted = light([floor, p3d.sun(towards(), strength=1 / towards()[1])], camera)
    assert light([floor, p3d.environment(sunny())], camera) == pytest.approx(wanted, rel=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_floor_gets_the_integral_of_any_panorama(seed):
    pixels = np.random.default_rng(seed).lognormal(0, 1.5, (32, 64, 3)).astype(np.float32)
    shares = np.diff(np.sin(np.arange(17) * np.pi / 32) ** 2)
    wanted = 0.5 * shares @ pixels[:16].mean(axis=1) + 0.3
    scene = [FLOOR, p3d.environment(pixels, 0.5, turn=40 * seed), p3d.ambient(0.3)]
    assert light(scene, DOWN, samples=1024) == pytest.approx(wanted, rel=0.02)


@pytest.mark.parametrize(
    "fields", [{}, {"metallic": 0, "roughness": 0, "transmission": 1}], ids=["plain", "pbr"]
)
def test_its_sun_shines_through_glass_once_and_without_fireflies(fields):
    slab = p3d.box(p3d.white, 90, 0.1, 90).material(**fields).glassy(1.5).move_y(1)
    lit = radiance([FLOOR, slab, p3d.environment(sunny(3))], DOWN, size=(8, 8), samples=256, bounces=1)
    assert lit.mean() == pytest.approx(0.92, rel=0.02)
    # The slab sends some of the floor's light back.
    lit = radiance([FLOOR, slab, p3d.environment(sunny(3))], DOWN, size=(8, 8), samples=256, bounces=8)
    assert 0.9 < lit.min() <= lit.max() < 1.25


@pytest.mark.parametrize("mode", ["ray", "path"])
@pytest.mark.parametrize("ortho", [0, 2])
def test_it_is_shown_exposed_in_place_of_the_background(mode, ortho):
    pixels = np.zeros((64, 128, 3), np.float32)
    pixels[:32, :, 0], pixels[:, 64:, 1], pixels[..., 2] = 4, 2, 1
    camera = p3d.camera((0, 0, 5), (0, 0, 0), ortho=ortho)
    options = {"mode": mode, "rendering": p3d.Rendering(exposure=0.1, tone_map=False)}
    scene = [p3d.background(None), p3d.ambient(1)]
    found = picture([scene, p3d.environment(pixels, 2)], camera, **options)
    assert (found[..., 3] == 255).all()
    wanted = [[(0.8, 0, 0.2), (0.8, 0.4, 0.2)], [(0, 0, 0.2), (0, 0.4, 0.2)]]
    assert linear(found[::3, ::3, :3]) == pytest.approx(np.array(wanted), abs=0.01)
    assert not picture([scene, p3d.environment(pixels, show=False)], camera, **options)[..., 3].any()


@pytest.mark.parametrize("mode", ["ray", "path"])
def test_a_plain_mirror_shows_it_as_the_camera_does(mode):
    sky = p3d.environment(np.full((4, 8, 3), (9, 3, 1), np.float32))
    options = {"mode": mode, "rendering": p3d.Rendering(exposure=0.2)}
    assert np.abs(picture([sky, wall(p3d.white).shiny(1)], **options) - picture(sky, **options)).max() <= 1
