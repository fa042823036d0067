"""The rasterizers draw physically based surfaces as the ray tracer does, and nearly as the path tracer."""

import functools

import numpy as np
import pytest

import p3d

SIZE = (96, 72)
CAMERA = p3d.camera((0, 0, 4), (0, 0, 0), ortho=1)
STUDIO = p3d.environment(p3d.studio(), turn=30)
LAMPS = [p3d.sun((1, 2, 2), "wheat", 0.6), p3d.point_light("skyblue", 4).move(-2, 0, 2), p3d.ambient(0.2)]


def noise(seed, low=0, high=256):
    return np.random.default_rng(seed).integers(low, high, (4, 4, 3), np.uint8)


BALL = p3d.sphere((230, 150, 70), 0.45)
SHEET = p3d.textured_quad(noise(0), (-0.7, 0.6, 0), (0.7, 0.6, 0), (0.7, -0.6, 0), (-0.7, -0.6, 0)).material(
    metallic=1,
    roughness=1,
    metal_rough_map=noise(1, 100),
    normal_map=noise(2, (98, 98, 220), (158, 158, 256)),
    occlusion_map=noise(3, 100),
    emission_map=noise(4, 0, 120),
)
# Each is convex and alone, since a rasterizer knows nothing of light from other shapes.
SCENES = {
    "smooth metal": [STUDIO, BALL.material(metallic=1, roughness=0)],
    "brushed metal": [STUDIO, BALL.material(metallic=1, roughness=0.4)],
    "rough metal": [STUDIO, BALL.material(metallic=1, roughness=1)],
    "plastic": [STUDIO, BALL.material(metallic=0, roughness=0.3)],
    "lamps": [LAMPS, BALL.material(metallic=0.5, roughness=0.4)],
    "no lights": BALL.material(metallic=1, roughness=0.3),
    "maps": [STUDIO, LAMPS[:2], SHEET.rotate(20, 30, 10)],
    "mirrored maps": [LAMPS, SHEET.scale(-1, 1, 1).rotate(0, 20, 40)],
    "maps from behind": [LAMPS, SHEET.rotate(0, 160, 0)],
}


@functools.cache
def drawn(name, backend, **options):
    return np.asarray(p3d.render(SCENES[name], CAMERA, size=SIZE, backend=backend, **options), float)[..., :3]


@pytest.fixture(params=["software", "gl"])
def rasterizer(request):
    return request.getfixturevalue("gl") if request.param == "gl" else request.param


@pytest.mark.parametrize("name", SCENES)
def test_the_ray_tracer_agrees_on_nearly_every_pixel(rasterizer, name):
    found, wanted = drawn(name, rasterizer, antialias=False), drawn(name, "raytrace", antialias=False)
    assert (np.abs(found - wanted).max(axis=-1) <= 3).mean() > 0.99


@pytest.mark.parametrize("name", SCENES)
def test_the_path_tracer_differs_by_a_few_levels(rasterizer, name):
    """Only the middle of the picture counts, which the shape fills."""
    found, wanted = drawn(name, rasterizer), drawn(name, "raytrace", mode="path", samples=128)
    assert np.abs(found - wanted)[25:47, 37:59].mean() < 4
