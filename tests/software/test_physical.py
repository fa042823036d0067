"""Physically based surfaces: small triangles that share blocks of pixels, and how they mix with all else."""

import numpy as np
import pytest

import p3d
import p3d_software
from p3d._assets.loading import LoadedAssets
from p3d.backend import MAP_SLOTS
from p3d_core._frame.compiler import FrameCompiler
from p3d_core._pbr import brdf, panorama, sphere_maps, tone_map
from p3d_core._surface.srgb import to_linear, to_srgb
from p3d_software import _draws, _lights, _passes
from p3d_software._renderer import SoftwareRenderer
from support.raycast import cast, draw, rays, soup, unit

CAMERA = p3d.camera((2, 2, 3), (0, 0, 0), fov=40)
FRONT = p3d.camera((0, 0, 5), (0, 0, 0), ortho=4)
LIT = p3d.Rendering()
COLOR = (200, 120, 40)
TRIANGLES = p3d.sphere("white", 1, segments=12).triangles()
WALL = np.array([[(-2, -2, 0), (2, -2, 0), (2, 2, 0)], [(-2, -2, 0), (2, 2, 0), (-2, 2, 0)]], float)
WALL_UVS = (WALL[..., :2] * (1, -1) + 2) / 4
STUDIO = p3d.environment(p3d.studio())


def dot(a, b):
    return (a * b).sum(axis=-1, keepdims=True)


def noise(seed, *shape):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def expected(metallic, roughness, normal, to_eye, sun, sky):
    base, roughness = to_linear(np.divide(COLOR, 255)), np.full((1, 1, 1), roughness)
    n_v = dot(normal, to_eye)
    light = brdf.reflected(base, metallic, roughness, dot(normal, sun), n_v, dot(to_eye, sun))
    light += base * (1 - metallic) * brdf.DIFFUSE_SHARE * panorama.diffuse_light(sky, normal)
    albedo = brdf.specular_albedo(brdf.normal_reflectance(base, metallic), roughness, n_v)
    return 255 * tone_map.displayed(
        light + albedo * panorama.specular_light(sky, normal, to_eye, roughness), 1, True
    )


@pytest.mark.parametrize("scale", [(1, 1, 1), (1.4, 0.6, -1)])
@pytest.mark.parametrize(("metallic", "roughness"), [(0, 0.1), (1, 0.3), (0.4, 0.75)])
def test_a_curved_surface_with_a_normal_map_follows_the_reference(scale, metallic, roughness):
    texel, to_uv, sun = (
        (150, 100, 240),
        np.array([(0.3, 0.1), (0.05, -0.3), (0.1, 0.2)]),
        unit(np.array([1, 2, 0.5])),
    )
    uvs, triangles = TRIANGLES @ to_uv, TRIANGLES * scale
    ball = soup(TRIANGLES, COLOR, normals=TRIANGLES, uvs=uvs).material(
        metallic=metallic, roughness=roughness, normal_map=np.full((2, 2, 3), texel, np.uint8)
    )
    hits = cast(triangles, CAMERA, cull=False)
    # Each row of the solution is how the position changes with u or v.
    slopes = np.linalg.solve(uvs[:, 1:] - uvs[:, :1], triangles[:, 1:] - triangles[:, :1])[hits.face]
    normal = np.where(hits.face[..., None] < 0, (0, 1, 0), unit(hits.mix(TRIANGLES / scale)))
    tangent = unit(slopes[..., 0, :] - normal * dot(normal, slopes[..., 0, :]))
    up = np.cross(normal, tangent)
    x, y, z = np.divide(texel, 127.5) - 1
    normal = unit(x * tangent - y * up * np.sign(dot(up, slopes[..., 1, :])) + z * normal)
    lights = [
        p3d.environment(p3d.studio(), 0.7, show=False, turn=50),
        p3d.sun(sun, strength=1, shadows=False),
    ]
    colors = expected(
        metallic, roughness, normal, hits.to_eye, sun, panorama.Environment(p3d.studio(), 0.7, turn=50)
    )
    pixels = draw([ball.scale(*scale), lights], CAMERA, rendering=LIT)
    hits.check(pixels, colors, 1.5, where=(hits.face < 0) | (dot(normal, hits.to_eye)[..., 0] > 0))


@pytest.mark.parametrize("fov", [8, 25, 33, 100])
def test_a_sky_with_stars_is_within_a_level_or_so_of_the_panorama_at_any_magnification(fov):
    pixels = p3d.studio().pixels + 3.0 * (noise(0, 256, 512, 1) == 0)
    camera, size = p3d.camera((0, 0, 0), (-0.4, 0.5, -1), fov=fov), (270, 199)
    light = sphere_maps.equirect_sample(pixels, unit(rays(camera, size)[1]))
    found = draw(p3d.environment(pixels), camera, size)[..., :3]
    assert np.abs(found - 255 * tone_map.displayed(light, 1, True)).max() <= 1.5


def test_an_unlit_texture_keeps_each_of_its_levels():
    image = np.arange(256, dtype=np.uint8).reshape(16, 16, 1).repeat(3, axis=2)
    for smooth in (False, True):
        wall = soup(WALL, uvs=WALL_UVS, texture=p3d.texture(image, smooth=smooth)).material(metallic=0)
        assert (draw(wall, FRONT, (16, 16))[..., :3] == image).all()


@pytest.mark.parametrize("size", [(48, 48), (19, 19)])
def test_a_shrunken_texture_is_averaged_in_linear_light(size):
    board = (np.indices((256, 256)).sum(axis=0) % 2 * 255).astype(np.uint8)[..., None].repeat(3, axis=2)
    wall = soup(WALL, uvs=WALL_UVS, texture=board).material(metallic=0)
    assert np.abs(draw(wall, FRONT, size)[..., :3] - 255 * to_srgb(np.array(0.5))).max() <= 1


def test_the_cells_of_an_atlas_do_not_bleed_into_each_other():
    atlas = p3d.texture(np.array([[(255, 0, 0), (0, 0, 255)]], np.uint8), tiles=(2, 1))
    wall = soup(WALL, uvs=WALL_UVS * (0.5, 1), texture=atlas).material(metallic=0)
    assert (draw(wall, FRONT, (33, 33)) == (255, 0, 0, 255)).all()


def test_maps_of_different_sizes_and_filters_are_each_read_as_if_alone():
    """A white map changes nothing, whatever its size."""
    wall, white = (
        soup(WALL, uvs=WALL_UVS * 3, texture=noise(0, 64, 64, 3)),
        np.full((64, 64, 3), 255, np.uint8),
    )
    for slot in ("normal_map", "metal_rough_map", "occlusion_map", "emission_map"):
        alone = wall.material(metallic=0.5, roughness=0.6, **{slot: noise(1, 64, 64, 3)})
        other = "occlusion_map" if slot == "metal_rough_map" else "metal_rough_map"
        for image in (white, white[:5, :9], p3d.texture(white, smooth=False, mipmaps=False)):
            pictures = [
                draw([each, STUDIO], CAMERA, rendering=LIT)
                for each in (alone, alone.material(**{other: image}))
            ]
            assert np.abs(pictures[0] - pictures[1]).max() <= 1


@pytest.fixture(scope="module")
def kinds():
    """Balls of every kind in rows, each a few pixels wide, so that blocks hold several kinds."""
    ball = p3d.sphere(COLOR, 0.09, segments=8)
    mapped = soup(TRIANGLES * 0.09, normals=TRIANGLES, uvs=TRIANGLES[..., :2], texture=noise(0, 32, 32, 3))
    leaf = np.dstack([noise(1, 4, 4, 3), 255 * (noise(2, 4, 4) > 99).astype(np.uint8)])
    looks = [
        ball,
        ball.material(metallic=1, roughness=0.1),
        ball.material(specular=1),
        mapped.material(metallic=1, normal_map=noise(3, 8, 8, 3), metal_rough_map=noise(4, 32, 32, 3)),
        ball.material(metallic=0, glow=1),
        ball.material(metallic=0, roughness=0.9, emission="blue"),
        p3d.textured_cube(leaf, 0.12).material(metallic=0),
        p3d.textured_cube(leaf, 0.12),
        ball.material(metallic=0, transmission=1),
        ball.fade(0.5),
        ball.material(metallic=0.5, additive=True),
    ]
    places = np.dstack([*np.indices((22, 19)) * 0.187 - 1.9, np.zeros((22, 19))]).reshape(-1, 3)
    return [p3d.instances(look, places[k :: len(looks)]) for k, look in enumerate(looks)]


SETTING = [STUDIO, p3d.sun((1, 1, 2), shadows=False), p3d.fog("teal", 4, 9)]


def test_surfaces_of_many_kinds_in_one_block_each_look_as_they_do_alone(kinds):
    together, empty = (draw([each, SETTING], FRONT, (131, 127), LIT) for each in (kinds, []))
    alone = np.array([draw([each, SETTING], FRONT, (131, 127), LIT) for each in kinds])
    assert (alone != empty).any(axis=(1, 2, 3)).all()
    assert np.abs(together - empty - (alone - empty).sum(axis=0)).max() <= 1


def test_any_number_of_threads_and_passes_draws_the_same_picture(kinds, monkeypatch):
    one, several = (draw([kinds, SETTING], CAMERA, (331, 203), LIT, threads=n) for n in (1, 5))
    assert (one == several).all()
    monkeypatch.setattr(_passes, "_BLOCKS_IN_A_PASS", 300)
    assert np.abs(draw([kinds, SETTING], CAMERA, (331, 203), LIT) - one).max() <= 1


def test_fog_and_fading_mix_in_the_levels_of_the_display():
    wall = soup(WALL, COLOR).material(metallic=0.5)
    solid, sky = (draw([each, STUDIO], FRONT, (8, 8), LIT)[..., :3] for each in (wall, []))
    faded = draw([wall.fade(0.25), STUDIO], FRONT, (8, 8), LIT)[..., :3]
    assert np.abs(faded - (0.25 * solid + 0.75 * sky)).max() <= 1
    fogged = draw([wall, STUDIO, p3d.fog((0, 0, 200), 0, 10)], FRONT, (8, 8), LIT)[3:5, 3:5, :3]
    assert np.abs(fogged - (solid[3:5, 3:5] + (0, 0, 200)) / 2).max() <= 1.5


def test_a_cut_out_casts_the_shadow_that_it_does_when_it_is_plain():
    leaf = np.dstack([noise(1, 8, 8, 3), 255 * (noise(2, 8, 8) > 128).astype(np.uint8)])
    roof = soup(WALL, uvs=WALL_UVS, texture=p3d.texture(leaf, smooth=False)).move_z(6)
    plain, physical = (
        draw([soup(WALL), each, p3d.sun((0, 0, 1))], FRONT, rendering=LIT)
        for each in (roof, roof.material(metallic=0))
    )
    assert 0.2 < (plain[:, 12:84, 0] < 128).mean() < 0.8
    assert (plain == physical).all()


@pytest.mark.parametrize("roughness", [0.6, 0.8, 1])
def test_clustered_lamps_are_within_five_levels_of_their_sum(monkeypatch, roughness):
    rng = np.random.default_rng(0)
    lamps = p3d.instances(
        p3d.point_light("white", 1),
        rng.uniform((-30, 0.5, -30), (30, 4, 30), (256, 3)),
        colors=noise(0, 256, 3),
    )
    strips = [p3d.plane("white", 0.7, 70).move_x(0.7 * k) for k in range(-20, 20)]
    floor = [strips[::3], p3d.group3d(strips[1::3]).material(metallic=1, roughness=roughness)]
    floor += [p3d.group3d(strips[2::3]).material(metallic=0, roughness=roughness)]
    scene, camera = (
        [floor, lamps, p3d.sun(strength=0), p3d.ambient(0)],
        p3d.camera((2, 4, 20), (0, 0, 12), fov=25),
    )
    clustered = draw(scene, camera, (320, 240), LIT)
    monkeypatch.setattr(_lights, "_FEWEST_CLUSTERED", 1000)
    assert 0 < np.abs(clustered - draw(scene, camera, (320, 240), LIT)).max() <= 5


def test_a_view_texture_may_hold_a_sky_and_lie_on_a_physical_surface():
    inner = [soup(TRIANGLES, COLOR).material(metallic=1), STUDIO]
    screen = soup(WALL, uvs=WALL_UVS, texture=p3d.view_texture(CAMERA, inner, (40, 40)))
    shown = draw([screen.material(metallic=0, glow=1), STUDIO], FRONT, (40, 40), LIT)
    assert np.abs(shown - draw(inner, CAMERA, (40, 40), LIT)).max() <= 1


def test_edges_are_smoothed_against_the_sky():
    shapes = [
        soup(WALL, "black").rotate_z(10).scale(0.6).material(metallic=0, glow=1),
        p3d.environment(np.ones((2, 4, 3))),
    ]
    compiler = FrameCompiler(LoadedAssets(), p3d_software.backend.features)
    frame = compiler.compile([p3d.View(FRONT, p3d.whole, shapes)], (100, 100), p3d.Rendering(tone_map=False))
    cover = 1 - SoftwareRenderer(antialias=True).render(frame)[..., 0] / 255
    assert ((cover > 0.1) & (cover < 0.9)).sum() > 150 and cover.sum() == pytest.approx(60**2, abs=5)


def test_maps_of_one_size_and_filter_find_their_texels_once(monkeypatch):
    found, map_fields = [], _draws.map_fields
    monkeypatch.setattr(_draws, "map_fields", lambda *given: found.append(map_fields(*given)) or found[-1])
    images = np.random.default_rng(0).integers(0, 256, (3, 16, 16, 3), np.uint8)
    wall = soup(WALL, uvs=WALL_UVS, texture=p3d.texture(images[0]))
    draw(wall.material(metallic=0, normal_map=images[1], occlusion_map=images[2, :8]), FRONT, (16, 16))
    assert [each.fields["like_first"] for each in found] == [1 | 1 << MAP_SLOTS.index("normal")]


def test_a_panorama_is_uploaded_once_and_only_as_far_as_it_is_needed():
    sky, ball = np.ones((64, 128, 3)), p3d.sphere("red", 1)
    shown, hidden, metal = p3d.environment(sky), p3d.environment(sky, show=False), ball.material(metallic=1)
    with p3d.Canvas((16, 16), "software") as canvas:

        def uploaded(*shapes):
            canvas.draw(shapes, CAMERA)
            return canvas.stats.uploaded_bytes

        assert uploaded(ball) > 0 and uploaded(ball, hidden) == 0
        assert uploaded(ball, shown) >= 64 * 128 * 8 and uploaded(metal, shown) > 0
        assert uploaded(metal.move_z(99), shown) == 0 == uploaded(metal, p3d.environment(sky, 2, turn=9))
        assert uploaded() == 0 == canvas.stats.resident_bytes


def test_other_scenes_do_not_load_its_kernels(monkeypatch):
    monkeypatch.setattr(_passes, "_physical_stages", lambda: pytest.fail("they were loaded"))
    draw(
        [p3d.sphere("red", 1).material(specular=1), p3d.sun(), p3d.point_light("red")], CAMERA, rendering=LIT
    )
