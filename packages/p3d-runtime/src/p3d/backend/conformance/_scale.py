"""Scenes of any size, under a camera that names no near or far plane."""

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._rays import expect, inside
from p3d.backend.conformance._stage import UNLIT, Stage, painted

_PARTS = (
    ((250, 20, 20), p3d.cube("white", 1).move_y(0.5)),
    ((20, 250, 20), p3d.plane("white", 30, 30)),
    ((20, 20, 250), p3d.box("white", 3, 0.3, 0.3).rotate(0, 30, 20).move_y(0.6)),
)


def _check(stage: Stage, parts: list[tuple[tuple[int, int, int], p3d.Shape3d]], camera: p3d.Camera) -> None:
    triangles, colors = painted(*parts)
    hits = stage.cast(triangles, camera)
    assert len({tuple(color) for color in colors[hits.face[hits.face >= 0]]}) == len(parts)
    pixels = stage.draw([shape.tint(color) for color, shape in parts], camera, UNLIT)
    hits.check(pixels, colors[hits.face], where=inside(colors[hits.face] @ (1, 256, 65536), 1))


class Scale:
    @pytest.mark.parametrize("ortho", [0, 4])
    @pytest.mark.parametrize("size", [1e-9, 1e-3, 800, 1e9])
    def test_a_scene_looks_the_same_at_any_size(self, stage: Stage, size: float, ortho: float) -> None:
        stage.needs("any_scale")
        camera = p3d.camera(p3d.Vec3(2, 2.5, 3.5) * size, (0, 0, 0), ortho=ortho * size)
        _check(stage, [(color, shape.scale(size)) for color, shape in _PARTS], camera)

    @pytest.mark.parametrize("size", [1e-9, 1e9])
    def test_light_and_shadow_are_the_same_at_any_size(self, stage: Stage, size: float) -> None:
        stage.needs("any_scale")
        scene = p3d.group3d([p3d.sun(), [shape.tint(color) for color, shape in _PARTS]])
        usual, scaled = (
            stage.draw(scene.scale(each), p3d.camera(p3d.Vec3(-2, 2.5, 3.5) * each, (0, 0, 0)))
            for each in (1, size)
        )
        assert (np.abs(usual - scaled).max(axis=2) > 24).mean() < 0.02

    def test_a_speck_at_the_eye_and_far_planets_show_together(self, stage: Stage) -> None:
        stage.needs("any_scale")
        speck = ((250, 250, 20), p3d.cube("white", 0.002).move(-0.003, 0, -0.008))
        far = [(color, shape.rotate_x(25).scale(1e6).move(0, -5e5, -5e6)) for color, shape in _PARTS[::2]]
        _check(stage, [speck, *far], p3d.camera((0, 0, 0), (0, 0, -1)))

    def test_from_inside_a_room_a_wall_at_the_eye_is_not_cut(self, stage: Stage) -> None:
        stage.needs("any_scale")
        walls = p3d.cube("white", 40).triangles()[:, ::-1].reshape(-1, 3)
        room = p3d.mesh("white", walls, np.arange(36).reshape(-1, 3))
        things = [(color, shape.move(17, -1, 15)) for color, shape in _PARTS[::2]]
        _check(stage, [((120, 120, 120), room), *things], p3d.camera((19.98, 0, 19), (18, 0, 14)))

    def test_given_planes_still_cut(self, stage: Stage) -> None:
        for planes in ({"near": 9}, {"far": 3}):
            camera = p3d.camera((0, 0, 5), (0, 0, 0), near=planes.get("near"), far=planes.get("far"))
            expect(stage.draw(p3d.cube("red", 1), camera), (255, 255, 255))
