"""Tests of suns, lamps, shading and specular highlights."""

import warnings
from typing import Any

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._formula import NIGHT, SUN, Source, lit
from p3d.backend.conformance._rays import expect, face_normals, inside, unit
from p3d.backend.conformance._stage import COLOR, CORNER, FRONT, UNLIT, Stage, sheet, soup

UP = np.array([0.0, 1, 0])
CUBE = p3d.cube(COLOR, 1.8).rotate(0, -10, 15)
FLOOR = p3d.plane(COLOR, 6, 6)
BALL = p3d.sphere("white", 1.5, segments=6).triangles()


def _check_cube(stage: Stage, shapes: list[p3d.Shape3d], **terms: Any) -> None:
    hits = stage.cast(CUBE.triangles(), CORNER)
    normals = face_normals(CUBE.triangles())[hits.face]
    hits.check(stage.draw(shapes, CORNER), lit(COLOR, normals, hits.to_eye, points=hits.point, **terms), 1.5)


class Lighting:
    def test_the_default_sun_lights_each_face_by_its_angle(self, stage: Stage) -> None:
        _check_cube(stage, [CUBE])

    def test_coloured_suns_and_ambients_add_up(self, stage: Stage) -> None:
        suns = [Source(0.6, None, (1, 0.2, 0), (255, 100, 0)), Source(0.5, None, (-1, 2, 2), (50, 200, 255))]
        shapes = [CUBE, p3d.ambient(0.1), p3d.ambient(0.4, (0, 51, 255)), *(sun.shape() for sun in suns)]
        _check_cube(stage, shapes, lights=suns, all_around=(0.1, 0.18, 0.5))

    @pytest.mark.parametrize("terms", [{"ambient": 2, "diffuse": 0.3}, {"ambient": 0, "diffuse": 4}], ids=str)
    def test_a_material_weighs_ambient_and_diffuse_light(self, stage: Stage, terms: dict[str, float]) -> None:
        _check_cube(stage, [CUBE.material(**terms)], **terms)

    def test_a_glowing_or_unlit_shape_shows_its_own_colour(self, stage: Stage) -> None:
        hits = stage.cast(CUBE.triangles(), CORNER)
        hits.check(stage.draw([CUBE.glowing(3), NIGHT], CORNER), COLOR)
        hits.check(stage.draw([CUBE, NIGHT], CORNER, UNLIT), COLOR)

    def test_a_back_face_is_lit_with_its_normal_flipped(self, stage: Stage) -> None:
        away = sheet(COLOR, 0).rotate(0, 180, 0).material(two_sided=True)
        expect(stage.draw(away, FRONT), lit(COLOR, np.array([0.0, 0, 1])))

    def test_flat_shading_takes_one_normal_for_each_face(self, stage: Stage) -> None:
        hits = stage.cast(BALL, CORNER)
        pixels = stage.draw(soup(BALL, COLOR, normals=BALL), CORNER, p3d.Rendering(p3d.Shading.FLAT))
        hits.check(pixels, lit(COLOR, face_normals(BALL)[hits.face]), 1.5)

    @pytest.mark.parametrize("scale", [(1, 1, 1), (1.4, 0.6, 1)], ids=str)
    def test_smooth_shading_mixes_normals(self, stage: Stage, scale: tuple[float, float, float]) -> None:
        stage.needs("smooth_shading")
        hits = stage.cast(BALL * scale, CORNER)
        pixels = stage.draw(soup(BALL, COLOR, normals=BALL).scale(*scale), CORNER)
        hits.check(pixels, lit(COLOR, unit(hits.mix(BALL / scale))), 2)

    @pytest.mark.parametrize("ortho", [0, 4])
    @pytest.mark.parametrize("roughness", [0.15, 0.6])
    def test_a_highlight_follows_all_four_surface_terms(
        self, stage: Stage, roughness: float, ortho: float
    ) -> None:
        stage.needs("specular")
        camera = p3d.camera((-2, 3, -1.5), (0, 0, 0), ortho=ortho)
        terms: dict[str, Any] = {"ambient": 0.5, "diffuse": 0.4, "specular": 0.7, "roughness": roughness}
        hits = stage.cast(FLOOR.triangles(), camera)
        hits.check(stage.draw(FLOOR.material(**terms), camera), lit(COLOR, UP, hits.to_eye, **terms), 2)

    def test_a_point_light_falls_off_with_the_square_of_the_distance(self, stage: Stage) -> None:
        stage.needs("lamps")
        lamp = Source(2, (1.5, 1.8, 1), color=(255, 200, 150))
        _check_cube(stage, [CUBE, lamp.shape()], lights=[SUN, lamp])

    def test_sixteen_lamps_all_shine(self, stage: Stage) -> None:
        stage.needs("lamps")
        colors, spots = np.random.default_rng(0).integers(60, 256, (16, 3)).tolist(), (-2.1, -0.7, 0.7, 2.1)
        lamps = [Source(0.2, (spots[k % 4], 0.5, spots[k // 4]), color=colors[k]) for k in range(16)]
        camera = p3d.camera((0, 6, 1), (0, 0, 0))
        hits = stage.cast(FLOOR.triangles(), camera)
        pixels = stage.draw([FLOOR, NIGHT, *(lamp.shape() for lamp in lamps)], camera)
        hits.check(pixels, lit(COLOR, UP, lights=lamps, points=hits.point), 2)

    def test_256_lamps_all_shine(self, stage: Stage) -> None:
        stage.needs("lamps", "many_lamps")
        self._check_grid_of_lamps(stage, 16)

    def test_576_lamps_all_shine(self, stage: Stage) -> None:
        stage.needs("lamps", "all_lamps")
        self._check_grid_of_lamps(stage, 24)

    def _check_grid_of_lamps(self, stage: Stage, side: int) -> None:
        colors, spots = np.random.default_rng(0).integers(2, 256, (side**2, 3)), np.linspace(-3, 3, side)
        lamps = [
            Source(
                12 / side**2,
                (spots[k % side], 0.3, spots[k // side]),
                (0, -1, 0) if k % 5 == 0 else None,
                color,
                60,
            )
            for k, color in enumerate(colors.tolist())
        ]
        camera = p3d.camera((0, 5, 2), (0, 0, 0))
        hits = stage.cast(FLOOR.triangles(), camera)
        expected = lit(COLOR, UP, lights=lamps, points=hits.point)
        pixels = stage.draw([FLOOR, NIGHT, *(lamp.shape() for lamp in lamps)], camera)
        # A pixel on the rim of a beam may be in it or not.
        errors = np.abs(pixels[..., :3] - expected).max(axis=2)[(hits.face >= 0) & hits.sure]
        assert (errors > 4).mean() < 0.005

    def test_faint_lamps_near_the_eye_do_not_put_out_the_one_that_matters(self, stage: Stage) -> None:
        stage.needs("lamps")
        faint = p3d.instances(p3d.point_light("white", 1e-4), [(k / 300, 9, 0) for k in range(300)])
        lamp, camera = Source(0.7, (0, 1, 0)), p3d.camera((0, 8, 0.1), (0, 0, 0), fov=20)
        hits = stage.cast(FLOOR.triangles(), camera)
        with warnings.catch_warnings(action="ignore", category=p3d.P3dWarning):
            pixels = stage.draw([FLOOR, NIGHT, faint, lamp.shape()], camera)
        hits.check(pixels, lit(COLOR, UP, lights=[lamp], points=hits.point), 3)

    @pytest.mark.parametrize("angle", [15, 40, 100])
    def test_a_spot_lights_only_its_cone(self, stage: Stage, angle: float) -> None:
        stage.needs("lamps")
        spot = Source(4, (-1, 2, 0), (0.5, -1, 0.1) if angle < 90 else (1, 0.3, 0), angle=angle)
        hits = stage.cast(FLOOR.triangles(), CORNER)
        expected = lit(COLOR, UP, lights=[spot], points=hits.point)
        clear = inside(spot.reaching(hits.point)[2].any(axis=-1), 1)
        hits.check(stage.draw([FLOOR, NIGHT, spot.shape()], CORNER), expected, 2, where=clear)

    def test_a_lamp_makes_a_highlight_of_its_own_colour(self, stage: Stage) -> None:
        stage.needs("lamps", "specular")
        lamp, hits = Source(3, (-1, 1.5, -1.5), color=(80, 160, 255)), stage.cast(FLOOR.triangles(), CORNER)
        pixels = stage.draw([FLOOR.material(specular=1), NIGHT, lamp.shape()], CORNER)
        hits.check(pixels, lit(COLOR, UP, hits.to_eye, specular=1, lights=[lamp], points=hits.point), 2)
