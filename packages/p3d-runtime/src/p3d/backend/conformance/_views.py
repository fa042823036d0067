"""Tests of whole frames: sizes, split screens, the HUD, and what the contract says of a renderer."""

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._rays import SIZE, Size, expect, inside
from p3d.backend.conformance._stage import COLOR, CORNER, FRONT, UNLIT, Stage, sheet
from p3d_core._contract.backend import FEATURES


class Views:
    def test_every_declared_feature_is_a_known_one(self, stage: Stage) -> None:
        assert sorted(stage.features - FEATURES) == [], f"the features are {', '.join(sorted(FEATURES))}"

    @pytest.mark.parametrize("size", [(1, 1), (37, 61)], ids=str)
    def test_a_frame_of_any_size_is_filled_to_its_corners(self, stage: Stage, size: Size) -> None:
        expect(stage.draw(sheet(COLOR, 0), FRONT, UNLIT, size), COLOR)

    def test_a_frame_neither_changes_the_last_nor_shows_anything_of_it(self, stage: Stage) -> None:
        first = stage.canvas(SIZE).draw(sheet(COLOR, 1), FRONT, rendering=UNLIT)
        expect(stage.draw(sheet("blue", -1), FRONT, UNLIT), (0, 0, 255))
        expect(stage.draw([], FRONT), p3d.white)
        expect(first, COLOR)

    def test_each_view_has_its_own_area_and_aspect_and_the_rest_is_black(self, stage: Stage) -> None:
        cube, skies = p3d.box(COLOR, 2, 1, 1).move_x(0.8), [(0, 0, 90), (0, 90, 0), (90, 0, 0)]
        views = [
            p3d.View(CORNER, area, [cube, p3d.background(sky)])
            for area, sky in zip(p3d.split(3), skies, strict=True)
        ]
        pixels, hits = stage.draw(views, None, UNLIT), stage.cast(cube.triangles(), CORNER, (48, 36))
        for part, sky in zip([pixels[:36, :48], pixels[:36, 48:], pixels[36:, :48]], skies, strict=True):
            hits.check(part, COLOR, background=sky)
        expect(pixels[36:, 48:], (0, 0, 0))

    def test_a_later_view_goes_on_top_whatever_its_depth(self, stage: Stage) -> None:
        cube = p3d.cube(COLOR, 2).move_z(-5)
        below = p3d.View(FRONT, p3d.whole, sheet("blue", 4))
        above = p3d.View(FRONT, p3d.whole, [cube, p3d.background(None)])
        pixels = stage.draw([below, above], None, UNLIT)
        stage.cast(cube.triangles(), FRONT).check(pixels, COLOR, background=(0, 0, 255))

    def test_the_hud_lies_over_the_scene_in_list_order(self, stage: Stage) -> None:
        red, blue = p3d.rectangle("red", 40, 20).move(10, 16), p3d.square("blue", 20).move(30, 6).fade(0.6)
        pixels = stage.draw([p3d.hud(red), sheet("black", 4), p3d.hud(blue)], FRONT, UNLIT)
        expected = np.zeros((72, 96, 3))
        expected[10:30, 38:78] = (255, 0, 0)
        expected[20:40, 68:88] = 0.4 * expected[20:40, 68:88] + (0, 0, 0.6 * 255)
        expect(pixels, expected, 1.5, inside(expected.sum(axis=-1) + expected[..., 0], 1))
