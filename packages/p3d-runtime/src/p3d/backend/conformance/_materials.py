"""Tests of physically based materials and their maps."""

from dataclasses import replace
from typing import Any

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._formula import NIGHT, Source
from p3d.backend.conformance._gltf_formula import albedo, decoded, encoded, radiance, shown
from p3d.backend.conformance._rays import expect, inside, unit
from p3d.backend.conformance._stage import COLOR, CORNER, FRONT, UNLIT, Stage, sheet, soup
from p3d_core._geometry.affine import IDENTITY
from p3d_core._geometry.arrays import Array
from p3d_core._geometry.mesh import make_mesh
from p3d_core._scene.appearance import PLAIN
from p3d_core._scene.nodes import Surface
from p3d_core._scene.shape3d import assemble

UP, AHEAD = np.array([0.0, 1, 0]), np.array([0.0, 0, 1])
DARK = p3d.ambient(0)
FLOOR = p3d.plane(COLOR, 6, 6)
BASE = decoded(COLOR)
SUN = Source(0.9, None, (0.5, 0.4, 1), (255, 220, 180))
# A square that fills the height of `FRONT`, with an upright image on it.
WALL = np.array([[(-2, -2, 0), (2, -2, 0), (2, 2, 0)], [(-2, -2, 0), (2, 2, 0), (-2, 2, 0)]], float)
WALL_UVS = (WALL[..., :2] * (1, -1) + 2) / 4


def _plain(*color: int) -> Array:
    return np.full((2, 2, 3), color, np.uint8)


def _check_wall(stage: Stage, wall: p3d.Shape3d, normal: Array, metallic: float, roughness: float) -> None:
    hits = stage.cast(WALL, FRONT)
    light = radiance(BASE, metallic, roughness, normal, hits.to_eye, [SUN], hits.point)
    hits.check(stage.draw([wall, SUN.shape(), DARK], FRONT), shown(light), 2)


class Materials:
    @pytest.mark.parametrize(("metallic", "roughness"), [(0, 0.3), (0, 1), (0.5, 0.6), (1, 0.25)])
    def test_suns_and_lamps_follow_the_brdf_of_gltf(
        self, stage: Stage, metallic: float, roughness: float
    ) -> None:
        stage.needs("pbr", "lamps")
        lights = [
            Source(0.6, None, (-2, 2.2, -3), (255, 200, 120)),
            Source(2, (1.5, 1.2, -1), color=(90, 160, 255)),
        ]
        floor, hits = (
            FLOOR.material(metallic=metallic, roughness=roughness),
            stage.cast(FLOOR.triangles(), CORNER),
        )
        light = radiance(BASE, metallic, roughness, UP, hits.to_eye, lights, hits.point)
        hits.check(stage.draw([floor, DARK, *(each.shape() for each in lights)], CORNER), shown(light), 2)

    def test_many_lamps_light_it_in_linear_light(self, stage: Stage) -> None:
        stage.needs("pbr", "lamps", "many_lamps")
        colors, spots = np.random.default_rng(0).integers(40, 256, (25, 3)).tolist(), np.linspace(-2, 2, 5)
        lamps = [Source(0.3, (spots[k % 5], 1, spots[k // 5]), color=colors[k]) for k in range(25)]
        floor, hits = FLOOR.material(metallic=0, roughness=0.8), stage.cast(FLOOR.triangles(), CORNER)
        light = radiance(BASE, 0, 0.8, UP, hits.to_eye, lamps, hits.point)
        hits.check(
            stage.draw([floor, NIGHT, DARK, *(each.shape() for each in lamps)], CORNER), shown(light), 4
        )

    def test_a_shadow_leaves_it_only_its_emission(self, stage: Stage) -> None:
        stage.needs("pbr", "shadows")
        floor = FLOOR.material(metallic=0, roughness=1, emission=(0, 0, 120))
        roof, camera = p3d.plane("black", 3, 8).move(1.5, 3, 0), p3d.camera((0, 2, 0.1), (0, 0, 0), fov=70)
        sun, hits = Source(1, None, UP), stage.cast(FLOOR.triangles(), camera)
        open_air = hits.point[..., 0] < 0
        light = radiance(BASE, 0, 1, UP, hits.to_eye, [sun], hits.point) * open_air[..., None]
        pixels = stage.draw([floor, roof, DARK, sun.shape(shadows=True)], camera)
        hits.check(pixels, shown(light + decoded((0, 0, 120))), 3, where=inside(open_air, 6))

    @pytest.mark.parametrize(("metallic", "roughness"), [(0, 0.5), (1, 0.4), (1, 1)])
    def test_ambient_light_is_a_uniform_sky(self, stage: Stage, metallic: float, roughness: float) -> None:
        stage.needs("pbr")
        wall = sheet(COLOR, 0).rotate(0, 40, 0).material(metallic=metallic, roughness=roughness)
        light = 0.8 * albedo(BASE, metallic, roughness, np.cos(np.radians(40)))
        pixels = stage.draw([wall, NIGHT, p3d.ambient(0.8)], FRONT, p3d.Rendering(tone_map=False))
        expect(pixels, encoded(light), 3)

    def test_exposure_scales_the_light_before_the_tone_curve(self, stage: Stage) -> None:
        stage.needs("pbr")
        shapes = [sheet("black", 0).material(metallic=1, emission=COLOR, emission_strength=4), NIGHT, DARK]
        expect(stage.draw(shapes, FRONT, p3d.Rendering(exposure=1.5)), shown(6 * BASE), 1.5)
        expect(stage.draw(shapes, FRONT, p3d.Rendering(exposure=0.5, tone_map=False)), encoded(2 * BASE), 1.5)

    def test_unlit_it_mixes_vertex_colours_in_linear_light_with_no_tone_curve(self, stage: Stage) -> None:
        stage.needs("pbr", "vertex_colors")
        colors = np.where(WALL[..., :1] < 0, (255, 30, 0), (0, 30, 255))
        wall, hits = soup(WALL, colors=colors).material(metallic=0), stage.cast(WALL, FRONT)
        expected = encoded(hits.mix(decoded(colors)))
        hits.check(stage.draw(wall, FRONT, replace(UNLIT, exposure=3)), expected, 2)
        hits.check(stage.draw(wall.glowing(), FRONT), expected, 2)

    def test_unlit_it_still_shows_its_emission(self, stage: Stage) -> None:
        stage.needs("pbr", "textures")
        wall = soup(WALL, COLOR, uvs=WALL_UVS).material(
            metallic=0, emission_strength=2, emission_map=_plain(200, 0, 100)
        )
        expected = encoded(np.minimum(BASE + 2 * decoded((200, 0, 100)), 1))
        for pixels in (stage.draw(wall, FRONT, UNLIT), stage.draw(wall.glowing(), FRONT)):
            expect(pixels[24:40, 40:56], expected, 2)

    def test_its_texture_is_decoded_before_it_is_filtered(self, stage: Stage) -> None:
        stage.needs("pbr", "textures")
        texels = np.array([[(255, 40, 128), (40, 255, 128)]], np.uint8)
        wall = soup(WALL, (255, 255, 128), uvs=WALL_UVS, texture=texels).material(metallic=0)
        hits = stage.cast(WALL, FRONT)
        share = (hits.point[..., :1] / 2 + 0.5).clip(0, 1)
        light = ((1 - share) * decoded(texels[0, 0]) + share * decoded(texels[0, 1])) * decoded(
            (255, 255, 128)
        )
        hits.check(stage.draw(wall, FRONT, UNLIT), encoded(light), 3)

    def test_a_map_has_roughness_in_green_and_metal_in_blue(self, stage: Stage) -> None:
        stage.needs("pbr", "textures")
        fields = {"metallic": 0.9, "roughness": 0.8, "metal_rough_map": _plain(10, 153, 204)}
        _check_wall(stage, soup(WALL, COLOR, uvs=WALL_UVS).material(**fields), AHEAD, 0.9 * 0.8, 0.8 * 0.6)

    @pytest.mark.parametrize(
        "case", ["plain", "mirrored coordinates", "mirrored shape", "turned", "from behind"]
    )
    def test_a_normal_map_tilts_to_the_right_and_the_top_of_its_image(self, stage: Stage, case: str) -> None:
        stage.needs("pbr", "textures")
        texel = (190, 160, 230)
        x, y, z = (np.divide(texel, 127.5) - 1) * (0.8, 0.8, 1)
        uvs = (1, 0) + WALL_UVS * (-1, 1) if case == "mirrored coordinates" else WALL_UVS
        wall = soup(WALL, COLOR, uvs=uvs).material(
            metallic=0, roughness=0.7, normal_map=_plain(*texel), normal_scale=0.8, two_sided=True
        )
        placed, normal = {
            "plain": (wall, (x, y, z)),
            "mirrored coordinates": (wall, (-x, y, z)),
            "mirrored shape": (wall.scale(1, -1, 1), (x, -y, z)),
            "turned": (wall.rotate(0, 0, 90), (-y, x, z)),
            "from behind": (wall.rotate(0, 180, 0), (x, -y, z)),
        }[case]
        _check_wall(stage, placed, unit(np.array(normal)), 0, 0.7)

    def test_occlusion_dims_only_the_light_from_all_around(self, stage: Stage) -> None:
        stage.needs("pbr", "textures")
        fields = {"occlusion_map": _plain(51, 255, 255), "occlusion_strength": 0.75}
        wall, hits = (
            soup(WALL, COLOR, uvs=WALL_UVS).material(metallic=0, roughness=1, **fields),
            stage.cast(WALL, FRONT),
        )
        light = radiance(BASE, 0, 1, AHEAD, hits.to_eye, [SUN], hits.point) + 0.4 * 0.6 * albedo(
            BASE, 0, 1, 1
        )
        pixels = stage.draw([wall, SUN.shape(), p3d.ambient(0.6)], FRONT, p3d.Rendering(tone_map=False))
        hits.check(pixels, encoded(light), 3)

    @pytest.mark.parametrize("uv_set", [0, 1])
    def test_a_map_has_its_own_coordinates_and_their_matrix(self, stage: Stage, uv_set: int) -> None:
        stage.needs("pbr", "textures")
        texels = np.random.default_rng(0).integers(90, 256, (3, 4, 3), np.uint8)
        sets, matrix = (WALL_UVS, WALL_UVS[..., ::-1] * 0.7), np.array([[1.2, 0.5, 0.1], [-0.3, 0.9, 0.4]])
        private: dict[str, Any] = {"_uv_set": uv_set, "_uv_matrix": tuple(matrix.ravel().tolist())}
        image = replace(p3d.texture(texels, smooth=False, repeat=True), **private)
        first, second = (each.reshape(-1, 2) for each in sets)
        mesh = make_mesh(WALL.reshape(-1, 3), np.arange(6).reshape(2, 3), uvs=first, uvs2=second)
        wall = assemble(Surface("mesh", mesh, None), IDENTITY, PLAIN).material(metallic=1, emission_map=image)
        hits = stage.cast(WALL, FRONT)
        u, v = np.moveaxis((hits.mix(sets[uv_set]) @ matrix[:, :2].T + matrix[:, 2]) % 1, -1, 0)
        cells = (3 * v).astype(int) * 4 + (4 * u).astype(int)
        expected = shown(decoded(texels.reshape(-1, 3)[cells]))
        hits.check(stage.draw([wall, NIGHT, DARK], FRONT), expected, 2, where=inside(cells, 1))

    def test_tinted_glass_keeps_its_hue(self, stage: Stage) -> None:
        stage.needs("pbr", "translucency")
        glass = sheet((90, 190, 240), 0).material(metallic=0, roughness=0, transmission=1)
        red, green, blue = stage.draw([glass, sheet((160, 160, 160), -1).glowing(), NIGHT], FRONT)[
            32, 48, :3
        ].tolist()
        assert red + 15 < green < blue

    def test_thin_glass_shows_what_is_behind_it_where_its_map_says(self, stage: Stage) -> None:
        stage.needs("pbr", "translucency", "textures")
        image = p3d.texture(np.array([[(255, 0, 0), (0, 255, 255)]], np.uint8), smooth=False)
        glass = soup(WALL, uvs=WALL_UVS).material(
            metallic=0, roughness=0, transmission=1, transmission_map=image
        )
        pixels = stage.draw([glass, sheet(COLOR, -1).glowing(), NIGHT, DARK], FRONT)
        expect(pixels[:, 14:46], 0.97 * np.array(COLOR), 5)
        expect(pixels[:, 50:82], (0, 0, 0), 2)
