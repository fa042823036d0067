"""Tests of points and lines. Every backend shows them: by the feature `"marks"`, or as the core's triangles."""

from typing import Any

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._rays import SIZE, expect
from p3d.backend.conformance._stage import COLOR, CORNER, FRONT, UNLIT, Stage, sheet
from p3d_core._geometry.arrays import Array

AHEAD = p3d.camera((0, 0, 5), (0, 0, 0), fov=50)
RED, BLUE, WHITE = np.array([(255, 0, 0), (0, 0, 255), (255, 255, 255)])
# In pixels: how far from an edge a pixel is judged.
_DOUBT = 0.8


def _distances(camera: p3d.Camera, *ends: Any) -> Array:
    """Of each pixel's centre from a point or a segment on the screen."""
    y, x = np.mgrid[: SIZE[1], : SIZE[0]] + 0.5
    seen = [complex(*p3d.project(camera, p3d.Screen(*SIZE), end) or ()) for end in ends]
    offsets, step = (x - SIZE[0] / 2) + 1j * (SIZE[1] / 2 - y) - seen[0], seen[-1] - seen[0]
    result: Array = np.abs(offsets - step * (offsets / (step or 1)).real.clip(0, 1))
    return result


def _check(pixels: Array, *marks: tuple[Any, Array, float], background: Any = WHITE) -> None:
    """Each mark is a colour, distances and a size. They are painted in order."""
    expected, sure = np.full((*pixels.shape[:2], 3), background, float), np.ones(pixels.shape[:2], bool)
    for color, distances, size in marks:
        assert (distances < size / 2 - _DOUBT).any()
        expected[distances < size / 2] = color
        sure &= np.abs(distances - size / 2) > _DOUBT
    expect(pixels, expected, 2, sure)


def _ink(pixels: Array) -> float:
    """The area that is black on white."""
    return float((1 - pixels[..., 1] / 255).sum())


class PointsAndLines:
    @pytest.mark.parametrize("camera", [AHEAD, FRONT], ids=["perspective", "ortho"])
    @pytest.mark.parametrize("size", [7, 20])
    def test_points_are_unlit_discs_of_one_size_at_any_distance(
        self, stage: Stage, camera: p3d.Camera, size: float
    ) -> None:
        points = [(-0.6, 0.3, 3.5), (2, -1, -2), (-2, -1.5, -40)]
        pixels = stage.draw([p3d.point_cloud(COLOR, points, size=size), p3d.ambient(0.1)], camera)
        _check(pixels, *[(COLOR, _distances(camera, point), size) for point in points])

    @pytest.mark.parametrize("camera", [CORNER, FRONT], ids=["perspective", "ortho"])
    def test_lines_have_one_width_and_round_caps(self, stage: Stage, camera: p3d.Camera) -> None:
        segments = np.array([[(-1, 0, -4), (1, 0.3, 2)], [(-1.5, -1, 0), (-1.5, 1, 0)], [(1.5, -1, 0)] * 2])
        pixels = stage.draw(p3d.line_segments(COLOR, segments, width=7), camera)
        _check(pixels, *[(COLOR, _distances(camera, *ends), 7) for ends in segments])

    def test_the_thinnest_marks_are_a_pixel_wide_wherever_they_lie(self, stage: Stage) -> None:
        stage.needs("sharp_edges")
        # None lies just between two pixels, where a backend may fill both.
        points = [(0.31 * k - 1.9971, 0.0173 * k + 0.0029, 0) for k in range(12)]
        assert _ink(stage.draw(p3d.point_cloud("black", points, size=0.3), FRONT)) == 12
        lines = p3d.line_segments("black", [[(-9, y, 0), (9, y, 0)] for y in (0.0029, 0.52, -1.013)])
        assert _ink(stage.draw(lines, FRONT)) == 3 * SIZE[0]

    @pytest.mark.parametrize("size", [8, 24])
    def test_a_point_outside_the_view_reaches_into_it(self, stage: Stage, size: float) -> None:
        points = [(-2.72, 0.4, 0), (1, 2.05, 0), (-1, -2.05, 0)]
        pixels = stage.draw([p3d.point_cloud(RED, [point], size=size) for point in points], FRONT)
        _check(pixels, *[(RED, _distances(FRONT, point), size) for point in points])

    def test_the_nearer_of_marks_and_faces_shows(self, stage: Stage) -> None:
        stage.needs("depth")
        near, far, rod = (0, 0, 1), (0.3, 0.2, 0.5), [(-2, -1, -1), (2, -1, 1)]
        marks = [
            p3d.point_cloud(WHITE, [near, far, (-1.5, 1, -0.2)], size=16, colors=[RED, BLUE, BLUE]),
            p3d.line_segments(RED, [rod], width=5),
        ]
        pixels = stage.draw([*marks, sheet(COLOR, 0)], FRONT, UNLIT)
        expect(pixels[50:58, :44], COLOR)
        expect(pixels[53:55, 50:84], RED)
        discs = [(BLUE, _distances(FRONT, far)[:48], 16), (RED, _distances(FRONT, near)[:48], 16)]
        _check(pixels[:48], *discs, background=COLOR)

    def test_marks_on_a_face_show_and_points_cover_their_lines(self, stage: Stage) -> None:
        stage.needs("depth")
        rod = [(-1.5, 0, 0), (1.5, 0.5, 0)]
        marks = [p3d.point_cloud(RED, rod, size=12), p3d.line_segments(BLUE, [rod], width=5)]
        pixels = stage.draw([*marks, sheet(COLOR, 0)], AHEAD, UNLIT)
        discs = [(RED, _distances(AHEAD, end), 12) for end in rod]
        _check(pixels, (BLUE, _distances(AHEAD, *rod), 5), *discs, background=COLOR)

    @pytest.mark.parametrize("near", [None, 2])
    def test_marks_are_cut_at_the_near_plane(self, stage: Stage, near: float | None) -> None:
        camera = p3d.camera((0, 0, 5), (0, 0, 0), near=near)
        line = p3d.line_segments(RED, [[(0.3, -0.4, -9), (0.3, -0.4, 30)]], width=6)
        unseen = p3d.point_cloud(BLUE, [(-0.3, 0.3, 3.1 if near else 5.5), (0, 0, 9)], size=8)
        seen = _distances(camera, (0.3, -0.4, -9), (0.3, -0.4, 2.999 if near else 4.9))
        _check(stage.draw([line, unseen], camera), (RED, seen, 6))

    def test_a_line_blends_between_its_ends_in_perspective(self, stage: Stage) -> None:
        stage.needs("vertex_colors")
        line = p3d.line_segments(WHITE, [[(-1, 0, 3), (2, 0, -1)]], width=6, colors=[(RED, BLUE)])
        pixels = stage.draw(line, AHEAD)
        for share in (0.25, 0.5, 0.75):
            middle = _distances(AHEAD, (3 * share - 1, 0, 3 - 4 * share)) < 0.8
            expect(pixels, RED + share * (BLUE - RED), 8, middle)

    def test_marks_are_instanced_cached_and_tinted(self, stage: Stage) -> None:
        dot = p3d.point_cloud(WHITE, [(0.5, 0, 0)], size=8, colors=[(200, 100, 255)])
        rod = p3d.line_segments(WHITE, [[(0, -0.5, 0), (0, 0.5, 0)]], width=4)
        copies = p3d.instances([dot, rod], [(-1, 0, 0), (1, 0, 0)], scales=[2, -1], colors=[WHITE, RED])
        pixels = stage.draw(p3d.cached3d(copies).tint((127.5, 255, 255)).move_y(0.4), FRONT)
        _check(
            pixels,
            ((100, 100, 255), _distances(FRONT, (0, 0.4, 0)), 8),
            ((100, 0, 0), _distances(FRONT, (0.5, 0.4, 0)), 8),
            ((128, 255, 255), _distances(FRONT, (-1, -0.6, 0), (-1, 1.4, 0)), 4),
            ((128, 0, 0), _distances(FRONT, (1, -0.1, 0), (1, 0.9, 0)), 4),
        )

    def test_faded_marks_and_faces_blend_from_back_to_front(self, stage: Stage) -> None:
        stage.needs("translucency")
        dots = p3d.point_cloud(WHITE, [(0, 0, 2), (0, 0, -2), (2, 1, 0)], size=8, colors=[RED, BLUE, RED])
        rod = p3d.line_segments(COLOR, [[(-1, 0, 1), (1, 0, 1)]], width=6)
        expected = WHITE
        for color in (BLUE, (0, 0, 0), COLOR, RED):
            expected = (expected + color) / 2
        pixels = stage.draw(p3d.group3d([dots, rod, sheet("black", -1)]).fade(0.5), FRONT, UNLIT)
        expect(pixels[34:38, 46:50], expected, 3)
        _check(
            stage.draw(rod.fade(0.5), FRONT),
            ((WHITE + COLOR) / 2, _distances(FRONT, (-1, 0, 1), (1, 0, 1)), 6),
        )

    def test_additive_marks_add_up(self, stage: Stage) -> None:
        stage.needs("additive")
        sparks = p3d.point_cloud((50, 20, 0), [(0, 0, z) for z in (-1, 1, 2, 3)], size=8).material(
            additive=True
        )
        pixels = stage.draw([sparks, sheet((0, 0, 90), 0)], FRONT, UNLIT)
        _check(pixels, ((150, 60, 90), _distances(FRONT, (0, 0, 0)), 8), background=(0, 0, 90))

    def test_fog_covers_marks(self, stage: Stage) -> None:
        stage.needs("fog")
        rod = [(-1, -1, -1), (1, -1, -1)]
        marks = [p3d.point_cloud(RED, [(0, 0, 2)], size=8), p3d.line_segments(RED, [rod], width=4)]
        pixels = stage.draw([*marks, p3d.fog(BLUE, 0, 12)], AHEAD)
        expect(pixels[34:38, 46:50], RED + (BLUE - RED) * 3 / 12, 3)
        expect(pixels, RED + (BLUE - RED) * 37**0.5 / 12, 3, _distances(AHEAD, (0, -1, -1)) < 1)

    def test_marks_cast_no_shadow(self, stage: Stage) -> None:
        scene = [p3d.plane(COLOR, 9, 9), p3d.sun((1, 1, 0), shadows=True)]
        pixels = stage.draw([*scene, p3d.point_cloud(RED, [(0, 1, 0)], size=20)], CORNER)
        expect(pixels, stage.draw(scene, CORNER)[..., :3], 1, _distances(CORNER, (0, 1, 0)) > 12)

    def test_marks_keep_their_size_when_the_picture_is_smoothed(self, stage: Stage) -> None:
        marks = [
            p3d.point_cloud("black", [(0, 1, 0)], size=8),
            p3d.line_segments("black", [[(-9, -1, 0), (9, -1, 0)]], width=2),
        ]
        pixels = stage.smoothed(marks, FRONT)
        assert _ink(pixels[:36]) == pytest.approx(16 * np.pi, rel=0.08)
        assert _ink(pixels[36:]) == pytest.approx(2 * SIZE[0], rel=0.08)
