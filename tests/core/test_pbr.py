"""The core's BRDF, tone curve and panoramas, against the specifications and against integrals."""

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._gltf_formula import albedo, brdf, decoded, neutral
from p3d.backend.conformance._rays import unit
from p3d_core._frame.compiler import FrameCompiler
from p3d_core._geometry.solids import with_uvs
from p3d_core._pbr import panorama
from p3d_core._pbr.brdf import DIFFUSE_SHARE, reflected, specular_albedo
from p3d_core._pbr.panorama import Environment, diffuse_light, panorama_of, specular_light
from p3d_core._pbr.tone_map import pbr_neutral
from support.frames import ArrayAssets, view_of, volume

UP = np.array([0.0, 0, 1])


def directions(height):
    """Of an equirectangular image's texels, and their solid angles."""
    around, down = np.meshgrid(*((np.arange(n) + 0.5) * np.pi / height for n in (2 * height, height)))
    ways = np.stack([-np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)], axis=-1)
    return ways, np.sin(down)[..., None] * (np.pi / height) ** 2


def environment_of(source, **settings):
    return view_of(p3d.environment(source, **settings)).environment


def test_the_brdf_is_that_of_the_gltf_specification():
    rng = np.random.default_rng(0)
    to_light, to_eye = unit(rng.normal(size=(2, 5000, 3)))
    to_eye[:, 2] = np.abs(to_eye[:, 2])
    base, metallic, roughness = rng.random((5000, 3)), rng.random((5000, 1)), rng.uniform(0.05, 1, (5000, 1))
    cosines = to_light[:, 2:], to_eye[:, 2:], (to_light * to_eye).sum(axis=1, keepdims=True)
    expected = np.pi * brdf(base, metallic, roughness, UP, to_light, to_eye)
    np.testing.assert_allclose(reflected(base, metallic, roughness, *cosines), expected, 1e-6, 1e-12)


@pytest.mark.parametrize("metallic", [0, 1])
def test_in_a_white_furnace_white_keeps_nearly_all_light_and_makes_none(metallic):
    ways, areas = directions(256)
    to_eye, one = np.array([0.6, 0.8, 0]), np.ones(1)
    cosines = ways[..., 1:2], to_eye[1], ways @ to_eye[:, None]
    assert 0.97 < (reflected(one, metallic, 0.3, *cosines) * areas).sum() / np.pi < 1.005


def test_the_fit_of_the_specular_albedo_is_near_its_integral():
    for roughness in (0.3, 0.45, 0.6, 0.8, 1):
        for n_v in (0.1, 0.3, 0.6, 0.8, 1):
            f0 = np.array([0.04, 0.5, 1])
            expected = albedo(f0, 1, roughness, n_v, 256 if n_v < 0.5 else 96)
            assert specular_albedo(f0, roughness, n_v) == pytest.approx(expected, abs=0.025)


def test_a_mirror_reflects_a_uniform_sky_by_the_fresnel_term():
    n_v = np.linspace(0.1, 1, 10)
    for f0 in (0.04, 1):
        assert specular_albedo(f0, 0, n_v) == pytest.approx(f0 + (1 - f0) * (1 - n_v) ** 5, abs=0.03)


@pytest.mark.parametrize("n_v", [0.5, 1])
def test_the_diffuse_share_is_what_the_fresnel_term_leaves(n_v):
    white, black = albedo(np.array([1, 0]), 0, 1, n_v)
    assert white - black == pytest.approx(DIFFUSE_SHARE, abs=0.006)


def test_the_tone_curve_is_that_of_khronos():
    light = 10 ** np.random.default_rng(0).uniform(-3, 3, (5000, 3))
    np.testing.assert_allclose(pbr_neutral(light), neutral(light), atol=1e-12)
    # Its promise: a colour up to 0.8 shows as itself, less the 4% that a highlight adds.
    assert pbr_neutral(np.array([0.1, 0.5, 0.8])) == pytest.approx([0.06, 0.46, 0.76])


def test_a_uniform_panorama_stays_uniform_at_every_roughness():
    environment, rng = Environment(panorama_of(np.full((5, 7, 3), 2.0))), np.random.default_rng(0)
    normals, to_eye = unit(rng.normal(size=(2, 200, 3)))
    np.testing.assert_allclose(diffuse_light(environment, normals), 2, 1e-3)
    np.testing.assert_allclose(specular_light(environment, normals, to_eye, rng.random((200, 1))), 2, 1e-3)


@pytest.mark.parametrize("roughness", [0.4, 0.8])
def test_a_blurred_reflection_is_the_mean_of_the_panorama_under_the_lobe(roughness):
    (ways, areas), pixels = directions(256), p3d.studio().pixels
    for normal in unit(np.random.default_rng(1).normal(size=(4, 3))):
        n_l = np.maximum(ways @ normal[:, None], 0)
        lobe = n_l * areas / ((1 + n_l) / 2 * (roughness**4 - 1) + 1) ** 2
        found = specular_light(Environment(p3d.studio()), normal, normal, np.array([roughness]))
        assert found == pytest.approx((pixels * lobe).sum(axis=(0, 1)) / lobe.sum(), rel=0.03)


def test_equal_panoramas_are_prepared_once(monkeypatch):
    pixels = np.random.default_rng(5).random((4, 8, 3))
    first = environment_of(pixels).panorama.reflections
    monkeypatch.setattr(panorama, "_prefilter", None)
    assert environment_of(pixels.copy()).panorama.reflections[0] is first[0]


@pytest.mark.parametrize("direction", [(1, 1.3, 0.6), (-2, 0.2, 1), (0, 1, 0)], ids=str)
def test_the_disc_of_a_sky_lies_in_its_direction_and_gives_the_light_of_its_sun(direction):
    sky, lit = p3d.sky(direction), environment_of(p3d.sky(direction))
    disc = lit.panorama.pixels - environment_of(p3d.sky(direction, disc=False)).panorama.pixels
    ways, areas = directions(len(disc))
    irradiance = np.pi * sky.sun_strength * decoded(sky.sun_color)
    assert (disc * areas).sum(axis=(0, 1)) == pytest.approx(irradiance, rel=0.03)
    centre = unit((disc[..., :1] * areas * ways).sum(axis=(0, 1))) @ lit.matrix
    assert centre == pytest.approx(unit(np.array(direction)), abs=0.01)
    assert lit.panorama.pixels.min() > 0


def test_a_sky_is_blue_by_day_red_at_sunset_and_dark_at_night():
    day, sunset, night = (environment_of(p3d.sky((0, y, -1))).panorama.pixels for y in (1, 0.02, -1))
    height = len(day)
    assert day[height // 3, 0, 2] > 2 * day[height // 3, 0, 0]
    assert sunset[height // 2 - 5, height + 40, 0] > 3 * sunset[height // 2 - 5, height + 40, 2]
    assert 0 < night.min() < night.max() < 0.1
    assert p3d.sky((0, -1, -1)).sun_strength == 0


def test_a_sun_that_only_circles_needs_no_new_panorama():
    assert environment_of(p3d.sky((1, 1, 0))).panorama is environment_of(p3d.sky((0, 1, 1))).panorama


def test_only_a_lit_material_in_a_scene_with_no_lights_gets_the_studio():
    metal = p3d.cube("gold", 1).material(metallic=1)
    assert view_of(metal).environment.implied
    for shapes in (p3d.cube("gold", 1), metal.glowing(), [metal, p3d.sun()], [metal, p3d.ambient(0.1)]):
        assert view_of(shapes).environment is None


@pytest.mark.parametrize(
    "solid",
    [
        p3d.sphere("red", 1, segments=7),
        p3d.cylinder("red", 1, 1),
        p3d.cone("red", 1, 1),
        p3d.torus("red", 0.7, 0.3),
    ],
    ids=["sphere", "cylinder", "cone", "torus"],
)
def test_a_map_wraps_once_around_a_round_solid_and_is_not_mirrored(solid):
    [batch] = view_of(solid.material(metallic=0, normal_map=p3d.checker("red", "blue"))).batches
    mesh = batch.mesh
    assert list(batch.maps) == ["normal"]
    assert mesh is with_uvs(solid._node.mesh)
    assert volume(mesh.positions[mesh.faces]) == pytest.approx(volume(solid.triangles()), rel=1e-5)
    (a, b), (c, d) = np.moveaxis(mesh.uvs[mesh.faces[:, 1:]] - mesh.uvs[mesh.faces[:, :1]], 0, -1)
    # v runs down, so a face that is counter-clockwise from outside has a negative area.
    assert (a * d - b * c < 0).all()
    assert (mesh.uvs.min(), mesh.uvs.max()) == (0, 1)


def test_a_wireframe_takes_the_mean_of_each_map():
    half = np.array([[(255, 255, 255), (0, 0, 0)]], np.uint8)
    shape = p3d.cube("red", 1).material(metallic=1, roughness=0.8, metal_rough_map=half, emission_map=half)
    view = view_of(shape, rendering=p3d.Rendering(wireframe=True))
    for batch in (*view.batches, *view.solids):
        assert (batch.material.metallic, batch.material.roughness, *batch.material.emitted) == pytest.approx(
            (0.5, 0.4, 0.5, 0.5, 0.5)
        )


def test_merged_instances_multiply_their_colours_in_linear_light():
    sheet = p3d.mesh((128, 128, 128), np.eye(3), [(0, 1, 2)], colors=[(128, 60, 255)] * 3).material(
        metallic=0
    )
    [batch] = view_of(sheet, rendering=p3d.Rendering(wireframe=True)).solids
    assert decoded(255 * batch.mesh.colors[0, :3]) == pytest.approx(
        decoded(128) * decoded((128, 60, 255)), 1e-4
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [("emission", "red"), ("transmission", 1), ("normal_map", np.ones((2, 2, 3), np.uint8))],
)
def test_a_physical_field_without_metallic_is_named_in_a_warning(name, value, recwarn):
    ball = p3d.sphere("gold", 1).material(**{name: value})
    view_of(p3d.group3d([ball]).material(metallic=0))
    assert not recwarn
    with pytest.warns(p3d.P3dWarning, match=f"{name} has no effect without metallic"):
        view_of(p3d.cached3d(ball))


@pytest.mark.parametrize(
    ("fields", "casts"),
    [
        ({}, False),
        ({"transmission": 0.3}, True),
        ({"metallic": 1}, True),
        ({"transmission_map": np.zeros((2, 2, 3), np.uint8)}, True),
    ],
)
def test_glass_casts_a_shadow_only_if_it_stops_most_light(fields, casts):
    pane = p3d.cube("white", 1).move_y(1).material(metallic=0, transmission=1).material(**fields)
    compiler = FrameCompiler(ArrayAssets(), {"pbr"})
    [sun] = view_of([p3d.plane("tan", 9, 9), pane, p3d.sun()], compiler=compiler).lights
    assert bool(sun.shadow_maps) == casts
