"""Faces in one plane: the later in the list shows whole."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._rays import expect, inside
from p3d.backend.conformance._stage import UNLIT, Stage

Maker = Callable[[Any], p3d.Shape3d]
_SQUARE = [(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1)]
# Each has a face at Y = 0 that is seen from above.
KINDS: dict[str, Maker] = {
    "plane": lambda color: p3d.plane(color, 2, 2),
    "polygon": lambda color: p3d.polygon3d(color, _SQUARE),
    "box": lambda color: p3d.box(color, 2, 0.25, 2).move_y(-0.125),
    "cylinder": lambda color: p3d.cylinder(color, 1.2, 0.5, segments=9).move_y(-0.25),
    "mesh": lambda color: p3d.mesh(color, _SQUARE, [(0, 1, 2, 3)]),
}
WRAPPERS: dict[str, Callable[[p3d.Shape3d, p3d.Shape3d], Any]] = {
    "grouped": lambda a, b: p3d.group3d([p3d.group3d(a), p3d.group3d(b)]),
    "cached together": lambda a, b: p3d.cached3d([a, b]),
    "cached apart": lambda a, b: [p3d.cached3d(a), p3d.cached3d(b)],
    "first cached": lambda a, b: [p3d.cached3d(a), b],
    "second cached": lambda a, b: [a, p3d.cached3d(b)],
    "instances": lambda a, b: [a, p3d.instances(b, [(0, 0, 0), (30, 0, 0)])],
}
CAMERAS = [
    p3d.camera((0.3, 3, 3), (0, 0, 0)),
    p3d.camera((-4, 0.7, 1), (0, 0, 0), fov=30),
    p3d.camera((2, 2, -3), (0, 0, 0), ortho=3),
]
RED, GREEN = (255, 0, 0), (0, 255, 0)


def _later(kind: str) -> p3d.Shape3d:
    return KINDS[kind](RED).scale(0.7, 1, 0.9).rotate_y(25).move(0.4, 0, 0.2)


def _check_shows(stage: Stage, scene: Any, later: p3d.Shape3d, camera: p3d.Camera, color: Any = RED) -> None:
    """Every pixel of the top of `later` has its colour."""
    triangles = later.triangles()
    hits = stage.cast(triangles[np.abs(triangles[..., 1]).max(axis=1) < 1e-6], camera)
    on_top = hits.face >= 0
    expect(stage.draw(scene, camera, UNLIT), color, 2, on_top & inside(on_top, 1))


class Coplanar:
    @pytest.mark.parametrize("second", KINDS)
    @pytest.mark.parametrize("first", KINDS)
    def test_the_later_of_two_faces_in_a_plane_shows(self, stage: Stage, first: str, second: str) -> None:
        stage.needs("coplanar")
        later = _later(second)
        for camera in CAMERAS:
            _check_shows(stage, [KINDS[first](GREEN), later], later, camera)

    @pytest.mark.parametrize("wrapper", WRAPPERS)
    @pytest.mark.parametrize("kind", ["plane", "polygon", "box"])
    def test_the_order_holds_through_groups(self, stage: Stage, wrapper: str, kind: str) -> None:
        stage.needs("coplanar")
        later = _later(kind)
        _check_shows(stage, WRAPPERS[wrapper](KINDS["box"](GREEN), later), later, CAMERAS[0])

    def test_a_later_ground_covers_what_lies_in_it(self, stage: Stage) -> None:
        stage.needs("coplanar")
        ground = p3d.plane(RED, 5, 5)
        _check_shows(stage, [[make(GREEN) for make in KINDS.values()], ground], ground, CAMERAS[0])

    def test_a_pile_of_many_shows_its_last(self, stage: Stage) -> None:
        stage.needs("coplanar")
        pile = [KINDS[("plane", "polygon")[k % 2]]((0, 8 * k, 255)).rotate_y(7 * k) for k in range(30)]
        _check_shows(stage, [pile, _later("plane")], _later("plane"), CAMERAS[1])

    def test_a_road_shows_up_to_the_horizon(self, stage: Stage) -> None:
        stage.needs("coplanar")
        road = p3d.plane(RED, 40, 1500)
        _check_shows(stage, [p3d.plane(GREEN, 2000, 2000), road], road, p3d.camera((3, 2, 9), (0, 1, 0)))

    def test_a_poster_shows_on_a_box_that_is_turned_any_way(self, stage: Stage) -> None:
        stage.needs("coplanar")
        box, poster = p3d.cube(GREEN, 2), p3d.plane(RED, 1.2, 1.5).rotate_x(90).move_z(1)
        for angles in np.random.default_rng(0).uniform(-40, 40, (4, 3)):
            box_at, poster_at = (each.rotate(angles).move(7, -3, 2) for each in (box, poster))
            camera = p3d.camera((7, -3, 6), (7, -3, 2))
            seen = stage.cast(poster_at.triangles(), camera).face >= 0
            expect(stage.draw([box_at, poster_at], camera, UNLIT), RED, 2, seen & inside(seen, 1))

    def test_a_translucent_face_shows_on_an_opaque_one(self, stage: Stage) -> None:
        stage.needs("coplanar", "translucency")
        later = _later("plane")
        for camera in CAMERAS:
            _check_shows(stage, [p3d.plane(GREEN, 9, 9), later.fade(0.6)], later, camera, (153, 102, 0))

    def test_what_stands_a_little_above_a_later_face_still_shows(self, stage: Stage) -> None:
        stage.needs("coplanar")
        rug = _later("plane")
        scene = [rug.move_y(0.004), p3d.plane(GREEN, 4, 4), p3d.plane((0, 0, 255), 3, 3)]
        _check_shows(stage, scene, rug, CAMERAS[0])

    def test_faces_in_a_plane_do_not_shadow_each_other(self, stage: Stage) -> None:
        stage.needs("coplanar", "shadows")
        road = _later("plane")
        scene = [p3d.sun((1, 1, 0)), p3d.box(GREEN, 9, 1, 9).move_y(-0.5), road]
        seen = stage.cast(road.triangles(), CAMERAS[0]).face >= 0
        lit = np.multiply(RED, 0.25 + 0.75 * np.sqrt(0.5))
        expect(stage.draw(scene, CAMERAS[0]), lit, 2, seen & inside(seen, 1))
