"""Tests of translucency, additive blending, fog and backgrounds."""

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._formula import lit
from p3d.backend.conformance._rays import expect, face_normals
from p3d.backend.conformance._stage import BOTH_SIDES, COLOR, CORNER, FRONT, UNLIT, Stage, sheet

MIST = (40, 90, 220)
CUBE = p3d.cube(COLOR, 1.5)


class Atmosphere:
    def test_the_background_is_the_last_one_given(self, stage: Stage) -> None:
        pixels = stage.draw([p3d.background("red"), CUBE, p3d.background(MIST)], CORNER, UNLIT)
        stage.cast(CUBE.triangles(), CORNER).check(pixels, COLOR, background=MIST)

    def test_a_transparent_background_leaves_only_the_shapes(self, stage: Stage) -> None:
        hits = stage.cast(CUBE.triangles(), CORNER)
        pixels = stage.draw([CUBE, p3d.background(None)], CORNER, UNLIT)
        expect(pixels, COLOR, where=hits.sure & (hits.face >= 0))
        assert not pixels[hits.sure & (hits.face < 0), 3].any()

    def test_a_sky_runs_evenly_from_the_top_of_its_view_to_the_bottom(self, stage: Stage) -> None:
        stage.needs("gradient")
        views = [p3d.View(CORNER, area, p3d.background(COLOR, top=MIST)) for area in p3d.split(2)]
        down = ((np.arange(72) % 36 + 0.5) / 36)[:, None, None]
        expect(stage.draw(views, None), down * COLOR + (1 - down) * MIST)

    def test_a_translucent_face_is_lit_and_then_mixed(self, stage: Stage) -> None:
        stage.needs("translucency")
        hits = stage.cast(CUBE.triangles(), CORNER)
        shaded = lit(COLOR, face_normals(CUBE.triangles())[hits.face])
        hits.check(stage.draw(CUBE.fade(0.6), CORNER), 0.6 * shaded + 0.4 * 255, 1.5)

    @pytest.mark.parametrize("step", [1, -1])
    @pytest.mark.parametrize("cull", [True, False])
    def test_a_translucent_cube_shows_inside_another_in_either_list_order(
        self, stage: Stage, cull: bool, step: int
    ) -> None:
        stage.needs("translucency")
        outer, inner = p3d.cube(MIST, 2), p3d.cube(COLOR, 0.9).move(0.3, 0.2, 0.3)
        fronts = [(inner.triangles(), COLOR, 0.7), (outer.triangles(), MIST, 0.4)]
        backs = [(triangles[:, ::-1], color, alpha) for triangles, color, alpha in reversed(fronts)]
        expected, sure = np.full((72, 96, 3), 255.0), np.ones((72, 96), bool)
        for triangles, color, alpha in fronts if cull else backs + fronts:
            hits = stage.cast(triangles, CORNER)
            expected += alpha * (hits.face >= 0)[..., None] * (color - expected)
            sure &= hits.sure
        shapes = [outer.fade(0.4), inner.fade(0.7)][::step]
        expect(stage.draw(shapes, CORNER, UNLIT if cull else BOTH_SIDES), expected, 2, sure)

    def test_a_solid_face_hides_a_translucent_one_behind_it(self, stage: Stage) -> None:
        stage.needs("translucency")
        shapes = [sheet("blue", 1).fade(0.2), sheet("red", 0), sheet("lime", -1).fade(0.5)]
        expect(stage.draw(shapes, FRONT, UNLIT), (204, 0, 51))

    def test_translucent_faces_on_a_transparent_background_have_straight_alpha(self, stage: Stage) -> None:
        stage.needs("translucency")
        shapes = [sheet("red", 0).fade(0.5), sheet("blue", 1).fade(0.5), p3d.background(None)]
        expect(stage.draw(shapes, FRONT, UNLIT), (85, 0, 170, 191.25), 2)

    def test_additive_faces_add_last_saturate_and_hide_behind_solid_ones(self, stage: Stage) -> None:
        stage.needs("additive", "translucency")
        glare = p3d.group3d([sheet((200, 40, 0), 1), sheet((200, 40, 0), 2).fade(0.5), sheet("white", -1)])
        shapes = [glare.material(additive=True), sheet((10, 20, 30), 0), sheet("black", 3).fade(0.5)]
        expect(stage.draw(shapes, FRONT, UNLIT), (255, 70, 15))

    @pytest.mark.parametrize("look", ["lit", "glowing", "too bright"])
    def test_fog_grows_evenly_with_the_distance_from_the_eye(self, stage: Stage, look: str) -> None:
        stage.needs("fog")
        floor, camera = p3d.plane(COLOR, 30, 30), p3d.camera((0, 2, 4), (0, 0, 0), fov=80)
        hits, diffuse = stage.cast(floor.triangles(), camera), 5 if look == "too bright" else 1
        share = ((np.linalg.norm(hits.point - camera.eye, axis=-1, keepdims=True) - 3) / 7).clip(0, 1)
        clear = COLOR if look == "glowing" else lit(COLOR, np.array([0.0, 1, 0]), diffuse=diffuse)
        shapes = [floor.material(glow=float(look == "glowing"), diffuse=diffuse), p3d.fog(MIST, 3, 10)]
        hits.check(stage.draw(shapes, camera), share * MIST + (1 - share) * clear, 2)

    def test_fog_dims_added_light_and_adds_no_colour_to_it(self, stage: Stage) -> None:
        stage.needs("fog", "additive")
        glare, camera = sheet(COLOR, 0).material(additive=True), p3d.camera((0, 0, 3), (0, 0, 0))
        hits = stage.cast(glare.triangles(), camera)
        share = np.linalg.norm(hits.point - camera.eye, axis=-1, keepdims=True) / 6
        pixels = stage.draw([glare, p3d.fog(MIST, 0, 6), p3d.background("black")], camera, UNLIT)
        hits.check(pixels, (1 - share) * COLOR, 2)
