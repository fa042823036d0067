"""Physically based surfaces reflect, emit and transmit as glTF 2.0 says."""

import numpy as np
import pytest

import p3d
from p3d_raytrace import radiance
from support.tracing import NIGHT, PROBE, light, linear, picture, srgb, wall

MODES = pytest.mark.parametrize("mode", ["ray", "path"])
CLAMPED = p3d.Rendering(tone_map=False)
COPPER = (230, 140, 60)
WHITE = wall(p3d.white)


def shown(mode, shapes, camera=PROBE, **options):
    """The linear light in the picture, which has no tone curve."""
    options |= {"samples": 256} if mode == "path" else {}
    pixels = picture([NIGHT, shapes], camera, mode=mode, rendering=CLAMPED, **options)
    return linear(pixels[..., :3]).mean(axis=(0, 1))


def specified(base, metallic, roughness, v, l):  # noqa: E741
    """The BRDF × n·l in the words of the specification's Appendix B, for the normal +Z."""
    h = (v + l) / np.linalg.norm(v + l, axis=-1, keepdims=True)
    a2, n_l, n_v, n_h, v_h = roughness**4, l[..., 2:], v[2], h[..., 2:], (h * v).sum(axis=-1, keepdims=True)
    d = a2 / (np.pi * (n_h**2 * (a2 - 1) + 1) ** 2)
    specular = d / (n_l + np.sqrt(a2 + (1 - a2) * n_l**2)) / (n_v + np.sqrt(a2 + (1 - a2) * n_v**2))
    fresnel = 0.04 + 0.96 * (1 - v_h) ** 5
    dielectric = (1 - fresnel) * base / np.pi + fresnel * specular
    metal = specular * (base + (1 - base) * (1 - v_h) ** 5)
    return ((1 - metallic) * dielectric + metallic * metal) * n_l


def direction(tilt, turn=0):
    tilt, turn = np.broadcast_arrays(np.radians(tilt), np.radians(turn))
    return np.stack([np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)], axis=-1)


def looking(towards):
    return p3d.camera(tuple(5 * towards), (0, 0, 0), ortho=1e-3)


def flat(*texel):
    return np.full((2, 2, 3), texel, np.uint8)


def poster(*texel):
    return p3d.textured_quad(flat(*texel), (-1, 1, 0), (1, 1, 0), (1, -1, 0), (-1, -1, 0))


@MODES
@pytest.mark.parametrize("seed", range(8))
def test_a_sun_is_reflected_by_the_specifications_formula(mode, seed):
    rng = np.random.default_rng(seed)
    metallic, roughness = seed % 3 / 2, rng.uniform(0.15, 1)
    to_eye, to_sun = direction(rng.uniform(0, 75)), direction(rng.uniform(0, 75), rng.uniform(130, 230))
    wanted = np.pi * specified(linear(COPPER), metallic, roughness, to_eye, to_sun)
    strength = 0.7 / wanted.max()
    scene = [
        wall(COPPER).material(metallic=metallic, roughness=roughness),
        p3d.sun(to_sun, strength=strength),
    ]
    assert shown(mode, scene, looking(to_eye)) == pytest.approx(wanted * strength, rel=0.015)


@pytest.mark.parametrize("tilt", [0, 70])
@pytest.mark.parametrize("roughness", [0.3, 0.6, 1])
@pytest.mark.parametrize("metallic", [0, 0.5, 1])
def test_a_white_furnace_shows_the_integral_of_that_formula(metallic, roughness, tilt):
    steps = (np.arange(300) + 0.5) / 300
    towards = direction(90 * steps[:, None], 180 * steps)
    found = specified(linear(COPPER), metallic, roughness, direction(tilt), towards)
    wanted = (found * np.sin(steps * np.pi / 2)[:, None, None]).mean(axis=(0, 1)) * np.pi**2
    sheet = wall(COPPER).material(metallic=metallic, roughness=roughness)
    found = light([sheet, p3d.ambient(1)], looking(direction(tilt)), samples=2048)
    assert found == pytest.approx(wanted, rel=0.01)


BALL = p3d.sphere(p3d.white, 1).material(metallic=0, roughness=0)


@pytest.mark.parametrize(
    "shape",
    [BALL.material(metallic=1), BALL.material(transmission=1), BALL.material(transmission=1).glassy(1.5)],
    ids=["metal", "thin glass", "solid glass"],
)
def test_smooth_white_things_vanish_in_a_white_furnace(shape):
    camera = p3d.camera((0, 0, 5), (0, 0, 0), ortho=1.6)
    assert light([shape, p3d.ambient(1)], camera, bounces=200) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("roughness", [0.3, 0.8])
def test_frosted_glass_loses_what_frosted_metal_does(roughness):
    """Its transmission is the mirror image of the reflection's lobe."""
    sheet, camera = WHITE.material(roughness=roughness), looking(direction(40))
    wanted = light([sheet.material(metallic=1), p3d.ambient(1)], camera)
    glass = sheet.material(metallic=0, transmission=1)
    assert light([glass, p3d.ambient(1)], camera) == pytest.approx(wanted, rel=0.01)
    front, back = direction(30, 180), direction(150, 180)
    wanted = 0.96 * light([sheet.material(metallic=1), p3d.sun(front)], camera)
    assert light([glass, p3d.sun(back)], camera) == pytest.approx(wanted, rel=0.01)


@MODES
def test_thin_glass_tints_what_is_behind_it_and_its_shadow(mode):
    pane = wall(COPPER, size=1).material(metallic=0, roughness=0, transmission=1)
    behind = wall(p3d.white, -1).glowing()
    assert shown(mode, [pane, behind]) == pytest.approx(0.96 * linear(COPPER), rel=0.02)
    floor = [wall(p3d.white).material(metallic=0, roughness=1), p3d.sun((3, 0, 4), strength=1)]
    shaded = shown(mode, [floor, pane.rotate(0, 36.87, 0).move(3, 0, 4)], bounces=1)
    assert shaded == pytest.approx(0.96 * linear(COPPER) * shown(mode, floor), rel=0.03)


@MODES
@pytest.mark.parametrize("fields", [{"transmission": 1}, {}], ids=["transmission", "glassy alone"])
def test_a_solid_slab_shifts_a_ray_as_snell_says(mode, fields):
    slab = p3d.box(p3d.white, 9, 9, 1).material(metallic=0, roughness=0, **fields).glassy(1.5)
    shift = np.sin(np.pi / 4) - np.cos(np.pi / 4) * np.tan(np.arcsin(np.sin(np.pi / 4) / 1.5))
    spot = wall(p3d.white, -9, 0.05).glowing()
    scene = [slab.rotate(0, 45, 0), p3d.background(p3d.black)]
    assert shown(mode, [scene, spot.move_x(-shift)]).min() > 0.8
    assert shown(mode, [scene, spot]).max() < 0.01


@MODES
def test_smooth_metal_reflects_other_shapes(mode):
    mirror, lamp = wall(COPPER).material(metallic=1, roughness=0), WHITE.rotate(180, 0, 0).move_z(9).glowing()
    assert shown(mode, [mirror, lamp]) == pytest.approx(linear(COPPER), rel=0.03)


@MODES
def test_maps_multiply_their_fields(mode):
    sheet = poster(*COPPER)
    sun = [p3d.sun((1, 0, 2), strength=0.5), p3d.ambient(0.4)]
    mapped = sheet.material(
        metallic=0.5,
        roughness=0.8,
        metal_rough_map=flat(9, 153, 102),
        emission=p3d.white,
        emission_strength=0.2,
        emission_map=flat(0, 90, 200),
    )
    plain = wall(COPPER).material(metallic=0.2, roughness=0.48, emission=(0, 90, 200), emission_strength=0.2)
    assert shown(mode, [mapped, sun]) == pytest.approx(shown(mode, [plain, sun]), rel=0.01)
    hidden = sheet.material(metallic=0, occlusion_map=flat(51, 0, 0), occlusion_strength=0.5)
    wanted = shown(mode, [sheet.material(metallic=0), sun[0], p3d.ambient(0.4 * 0.6)])
    assert shown(mode, [hidden, sun]) == pytest.approx(wanted, rel=0.01)


@MODES
@pytest.mark.parametrize("mirror", [(1, 1, 1), (-1, 1, 1), (3, -1, 1)])
def test_a_normal_map_tilts_right_with_red_and_up_with_green(mode, mirror):
    sheet = poster(255, 255, 255)
    corners = sheet.material(metallic=0, roughness=1, normal_map=flat(190, 160, 230))
    normal = (np.array([190, 160, 230]) / 127.5 - 1) * np.sign(mirror)
    x, y, z = normal / np.linalg.norm(normal)
    tilted = WHITE.material(metallic=0, roughness=1)
    tilted = tilted.rotate(-np.degrees(np.arcsin(y)), 0, 0).rotate(0, np.degrees(np.arctan2(x, z)), 0)
    sun = p3d.sun((1, 2, 3))
    wanted = shown(mode, [tilted, sun], bounces=1)
    assert shown(mode, [corners.scale(*mirror), sun], bounces=1) == pytest.approx(wanted, rel=0.01)


@pytest.mark.parametrize("turn", [0, 180])
@pytest.mark.parametrize("fields", [{"metallic": 0.5, "roughness": 0.5}, {}], ids=["on metal", "on plain"])
def test_emission_lights_the_scene_from_both_sides_as_a_glow_does(turn, fields):
    panel = poster(0, 0, 0)
    lamp = panel.material(metallic=1, emission_map=flat(*COPPER), emission_strength=3).rotate(turn, 0, 0)
    glow = wall(COPPER, size=2).glowing(3).rotate(180, 0, 0)
    floor, camera = WHITE.material(**fields), p3d.camera((0, 0, 0.5), (0, 0, 0), ortho=1e-3)
    wanted = light([floor, glow.move(1, 0, 1)], camera, bounces=1)
    assert light([floor, lamp.move(1, 0, 1)], camera, bounces=1) == pytest.approx(wanted, rel=0.01)


@MODES
def test_only_physically_based_light_is_exposed_and_tone_mapped(mode):
    def level(shape, **rendering):
        return picture([NIGHT, shape], mode=mode, rendering=p3d.Rendering(**rendering))[1, 1, :3]

    lamp = wall(p3d.black).material(metallic=1, emission=p3d.white, emission_strength=4)
    # The Khronos curve takes 0.04 off a grey, and compresses what is then above 0.76.
    assert level(lamp, exposure=0.1) == pytest.approx(srgb(0.36), abs=1)
    assert level(lamp, exposure=0.1, tone_map=False) == pytest.approx(srgb(0.4), abs=1)
    assert level(lamp, exposure=0.5) == pytest.approx(srgb(1 - 0.24**2 / (1.96 - 0.52)), abs=1)
    beside = lamp.move_z(-9)
    for unlit in (
        wall(COPPER).glowing(),
        wall(COPPER).material(metallic=1).glowing(),
        p3d.background(COPPER),
    ):
        assert level([unlit, beside.move_x(99)], exposure=0.1).tolist() == [*COPPER]
    assert level([wall(COPPER), p3d.sun((0, 0, 1), strength=1), beside], exposure=0.1).tolist() == [*COPPER]
    assert light(lamp) == pytest.approx(4)


@pytest.mark.parametrize("repeat", [False, True])
@pytest.mark.parametrize("smooth", [False, True])
def test_paths_read_maps_where_rays_do(smooth, repeat):
    random = np.random.default_rng(1)
    paint, metal_rough, bumps = (
        p3d.texture(random.integers(low, high, (3, 4, 3), np.uint8), smooth=smooth, repeat=repeat)
        for low, high in ((0, 255), (120, 255), ((108, 108, 250), (148, 148, 255)))
    )
    corners = [((x, y, 0), (x + 0.5, y + 0.5)) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    face = p3d.textured_polygon3d(paint, corners).material(
        metallic=1, roughness=1, metal_rough_map=metal_rough, normal_map=bumps
    )
    scene, camera = [p3d.ambient(0), p3d.sun((0.3, 0.2, 1)), face], p3d.camera((0, 0, 5), (0, 0, 0), ortho=2)
    options = {"size": (48, 48), "samples": 64, "rendering": CLAMPED}
    rays = picture(scene, camera, mode="ray", **options)
    paths = picture(scene, camera, mode="path", bounces=1, **options)
    assert rays[..., :3].std() > 20
    assert np.abs(paths - rays).mean() < 1


def test_the_denoiser_keeps_the_light_of_metal():
    pytest.importorskip("pyoidn")
    scene = [p3d.environment(p3d.studio()), BALL.material(metallic=1, roughness=0.5)]
    camera = p3d.camera((0, 0, 3), (0, 0, 0))

    def traced(**options):
        return radiance(scene, camera, size=(32, 32), bounces=2, **options)[10:22, 10:22]

    wanted = traced(samples=256)
    noisy, clean = (
        np.array([traced(samples=2, seed=seed, denoise=denoise) for seed in range(4)])
        for denoise in (False, True)
    )
    assert np.abs(clean - wanted).mean() < np.abs(noisy - wanted).mean() / 2


def test_a_steep_normal_map_traps_no_light():
    mirror = poster(255, 255, 255).material(metallic=1, roughness=0, normal_map=flat(245, 128, 175))
    assert light([mirror, p3d.ambient(1)], bounces=1) == pytest.approx(1, rel=0.01)


@MODES
def test_fog_hides_glass_and_metal_in_its_own_colour(mode):
    ball = BALL.material(metallic=0.5, transmission=1, emission=p3d.white)
    options = {"mode": mode, "rendering": p3d.Rendering(exposure=3)}
    assert picture([ball, p3d.fog(COPPER, 0, 1)], **options)[1, 1].tolist() == [*COPPER, 255]


@MODES
def test_many_lamps_add_up(mode):
    places = np.random.default_rng(0).uniform((-2, -2, 1), (2, 2, 3), (40, 3))
    distances = np.linalg.norm(places, axis=1, keepdims=True)
    each = specified(linear(COPPER), 0.5, 0.5, direction(0), places / distances) / distances**2
    lamps = [p3d.point_light(p3d.white, 0.1).move(*place) for place in places]
    found = shown(mode, [wall(COPPER).material(metallic=0.5, roughness=0.5), lamps])
    assert found == pytest.approx(0.1 * np.pi * each.sum(axis=0), rel=0.02)


@MODES
@pytest.mark.parametrize(("amount", "level"), [(0, 0), (1e-30, 0), (1e30, 255)])
@pytest.mark.parametrize("source", ["strength", "texel", "emission", "exposure"])
def test_the_least_light_is_black_and_the_most_is_white(mode, source, amount, level):
    amounts = {"strength": 1, "texel": 1, "emission": 0, "exposure": 1} | {source: amount}
    pixels = np.array([[[1] * 3], [[0.5] * 3]], np.float32) * amounts["texel"] * (source != "emission")
    ball = BALL.material(
        metallic=0.5, roughness=0.4, emission=p3d.white, emission_strength=amounts["emission"]
    )
    scene = [ball, p3d.environment(pixels, amounts["strength"])]
    found = picture(scene, mode=mode, rendering=p3d.Rendering(exposure=amounts["exposure"]))
    assert (found[..., :3] == level).all()
