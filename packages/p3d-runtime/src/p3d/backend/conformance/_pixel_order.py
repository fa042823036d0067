"""Translucent faces that no order of whole faces would blend rightly."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._rays import expect, inside
from p3d.backend.conformance._stage import CORNER, FRONT, UNLIT, Stage, sheet

Part = tuple[Any, float, p3d.Shape3d]
"""A colour, an alpha, and a white shape that a ray meets at most once."""


def _check(stage: Stage, parts: Sequence[Part], camera: p3d.Camera, scene: Any = None) -> None:
    """Against each pixel's own hits, sorted by distance. The same face of each must be hit all around a pixel."""
    stage.needs("pixel_order")
    hits = [stage.cast(shape.triangles(), camera) for _, _, shape in parts]
    forward = np.subtract(camera.target, camera.eye)
    order = np.argsort([np.where(each.face >= 0, -each.point @ forward, np.inf) for each in hits], axis=0)
    colors = np.array([color for color, _, _ in parts], float)
    alphas = np.array([alpha * (each.face >= 0) for (_, alpha, _), each in zip(parts, hits, strict=True)])
    expected = np.full((*order.shape[1:], 3), 255.0)
    for which in order:
        expected += np.take_along_axis(alphas, which[None], 0)[0, ..., None] * (colors[which] - expected)
    sure = np.all([each.sure for each in hits], axis=0)
    # Where two faces cross, either may be nearer.
    sure &= np.all([inside(level, 1) for level in expected.round(6).transpose(2, 0, 1)], axis=0)
    assert (sure & ((alphas > 0).sum(axis=0) > 1)).sum() > 30, "too few pixels show several faces"
    scene = scene or [shape.tint(color).fade(alpha) for color, alpha, shape in parts]
    expect(stage.draw(scene, camera, UNLIT), expected, 3, sure)


def _pane(degrees: float) -> p3d.Shape3d:
    return p3d.plane("white", 3, 2.5).rotate(90, degrees, 0)


class PixelOrder:
    @pytest.mark.parametrize("camera", [FRONT, p3d.camera((0.5, 1, 4), (0, 0, 0))])
    def test_panes_that_cross_are_right_on_both_sides(self, stage: Stage, camera: p3d.Camera) -> None:
        _check(stage, [((255, 0, 0), 0.7, _pane(40)), ((0, 0, 255), 0.7, _pane(-40))], camera)

    def test_translucent_and_opaque_boxes_pass_through_each_other(self, stage: Stage) -> None:
        random = np.random.default_rng(1)
        boxes = [
            p3d.box("white", *random.uniform(0.8, 2.4, 3)).rotate(random.uniform(0, 90, 3)) for _ in range(4)
        ]
        colors, alphas = random.integers(2, 256, (4, 3)).tolist(), (0.4, 0.6, 1, 0.5)
        _check(stage, list(zip(colors, alphas, boxes, strict=True)), CORNER)

    def test_twelve_faces_at_one_pixel_keep_their_order(self, stage: Stage) -> None:
        colors = np.random.default_rng(2).integers(2, 256, (12, 3)).tolist()
        _check(stage, [(colors[k], 0.25, _pane((k * 5 % 12 - 5.5) * 8)) for k in range(12)], FRONT)

    def test_a_texture_with_one_faint_texel_is_solid_elsewhere(self, stage: Stage) -> None:
        stage.needs("textures")
        pixels = np.full((16, 16, 4), 255, np.uint8)
        pixels[15, 15, 3] = 128
        boxes = [((255, 0, 0), p3d.box("white", 1, 1.6, 0.8)), ((0, 0, 255), p3d.box("white", 2.6, 0.6, 0.5))]
        corners = np.vstack([shape.triangles().reshape(-1, 3) for _, shape in boxes])
        colors, uvs = np.repeat([color for color, _ in boxes], 36, axis=0), np.full((72, 2), 0.3)
        model = p3d.mesh(
            "white", corners, np.arange(72).reshape(-1, 3), uvs=uvs, colors=colors, texture=pixels
        )
        _check(stage, [(color, 1, shape) for color, shape in boxes], CORNER, model.material(two_sided=True))

    def test_translucent_faces_in_one_plane_all_blend(self, stage: Stage) -> None:
        stage.needs("pixel_order")
        scene = [
            sheet("black", 0).fade(0.5),
            p3d.plane("black", 9, 9).rotate_x(90).fade(0.5),
            sheet("black", 0).fade(0.5),
        ]
        expect(stage.draw(scene, FRONT, UNLIT), (32, 32, 32), 2)

    def test_a_hundred_faint_faces_are_all_counted(self, stage: Stage) -> None:
        stage.needs("pixel_order")
        scene = [sheet("black", k / 50 - 1).fade(0.02) for k in range(100)]
        expect(stage.draw(scene, FRONT, UNLIT), [255 * 0.98**100] * 3, 12)

    def test_two_materials_take_few_draw_calls(self, stage: Stage) -> None:
        stage.needs("pixel_order")
        points, ball = np.random.default_rng(0).random((40, 3)), p3d.sphere("red", 0.2, segments=8).fade(0.5)
        stage.draw([p3d.instances(ball, points), p3d.instances(ball.glowing(), points[::-1, ::-1])], CORNER)
        assert stage.canvas((96, 72)).stats.draw_calls == 2
