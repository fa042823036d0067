"""Tests of projection, clipping, culling, depth and instancing: which face each pixel shows."""

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._formula import lit
from p3d.backend.conformance._rays import expect, face_normals
from p3d.backend.conformance._stage import (
    BOTH_SIDES,
    COLOR,
    CORNER,
    FRONT,
    UNLIT,
    Stage,
    painted,
    sheet,
    soup,
)

RED, GREEN, BLUE = (255, 0, 0), (0, 200, 0), (0, 0, 255)
CAMERAS = {
    "perspective": CORNER,
    "wide": p3d.camera((1, 1, 2), (0.2, 0, 0), fov=100),
    "rolled": p3d.camera((-2, 1, 4), (0, 0, 0), up=(1, 1, 0)),
    "orthographic": p3d.camera((2, 2, 3), (0, 0, 0), ortho=3.5),
    "straight down": p3d.camera((0, 4, 0), (0, 0, 0)),
    "straight down, orthographic": p3d.camera((0, 4, 0), (0, 0, 0), ortho=4),
    "straight up": p3d.camera((0, -4, 0), (0, 0, 0)),
}


class Geometry:
    @pytest.mark.parametrize("camera", CAMERAS.values(), ids=list(CAMERAS))
    def test_shapes_show_where_the_camera_puts_them(self, stage: Stage, camera: p3d.Camera) -> None:
        red, blue = p3d.cube(RED, 1).move(-0.9, 0.5, -0.6), p3d.box(BLUE, 1, 0.5, 0.7).move(1, -0.3, 0.5)
        triangles, colors = painted((RED, red), (BLUE, blue))
        hits = stage.cast(triangles, camera)
        hits.check(stage.draw([red, blue], camera, UNLIT), colors[hits.face])

    @pytest.mark.parametrize("step", [1, -1])
    def test_the_nearer_shape_hides_the_farther_in_either_list_order(self, stage: Stage, step: int) -> None:
        near, far = p3d.cube(RED, 1).move(0.3, 0, 1.5), p3d.cube(BLUE, 2).move(0, 0, -2)
        camera = p3d.camera((0, 0.8, 5), (0, 0, 0), fov=40)
        triangles, colors = painted((RED, near), (BLUE, far))
        hits = stage.cast(triangles, camera)
        hits.check(stage.draw([near, far][::step], camera, UNLIT), colors[hits.face])

    @pytest.mark.parametrize("ortho", [0, 6])
    @pytest.mark.parametrize("cull", [True, False])
    def test_faces_that_cross_show_their_nearest_parts_up_to_the_far_plane(
        self, stage: Stage, cull: bool, ortho: float
    ) -> None:
        stage.needs("depth")
        rng = np.random.default_rng(1)
        triangles = rng.uniform(-2, 2, (12, 1, 3)) + rng.normal(0, 2, (12, 3, 3))
        colors = rng.integers(0, 256, (12, 3))
        shapes = [
            p3d.polygon3d(tuple(color), points) for color, points in zip(colors, triangles, strict=True)
        ]
        camera = p3d.camera((1, 1, 5), (0, 0, 0), ortho=ortho, near=0.5, far=6)
        hits = stage.cast(triangles, camera, cull=cull)
        hits.check(stage.draw(shapes, camera, UNLIT if cull else BOTH_SIDES), colors[hits.face])

    @pytest.mark.parametrize(("near", "ortho"), [(0.1, 0), (2.5, 0), (2.5, 4)])
    def test_a_floor_that_runs_behind_the_eye_is_clipped_at_the_near_plane(
        self, stage: Stage, near: float, ortho: float
    ) -> None:
        camera = p3d.camera((0.3, 1, 2), (0, 0, -1), up=(0.1, 1, 0), near=near, ortho=ortho)
        floor = p3d.plane(GREEN, 20, 20)
        stage.cast(floor.triangles(), camera).check(stage.draw(floor, camera, UNLIT), GREEN)

    def test_what_is_behind_the_eye_is_not_drawn(self, stage: Stage) -> None:
        camera = p3d.camera((0, 0, 0), (0, 0, -1))
        # One mesh, so that frustum culling can't remove the part behind.
        triangles = np.concatenate([p3d.cube(RED, 1).move(0.8, 0.5, z).triangles() for z in (-4, 3)])
        pixels = stage.draw(soup(triangles, RED), camera, BOTH_SIDES)
        stage.cast(triangles, camera, cull=False).check(pixels, RED)

    def test_a_back_face_is_hidden_unless_it_is_two_sided_or_culling_is_off(self, stage: Stage) -> None:
        away = sheet(RED, 0).rotate(0, 180, 0)
        expect(stage.draw(away, FRONT, UNLIT), p3d.white)
        expect(stage.draw(away.material(two_sided=True), FRONT, UNLIT), RED)
        expect(stage.draw(away, FRONT, BOTH_SIDES), RED)

    @pytest.mark.parametrize("scale", [(2, 0.6, 1), (-1, 1, 1), (-1, -1.5, 1)], ids=str)
    def test_a_stretched_or_mirrored_shape_keeps_its_outside(
        self, stage: Stage, scale: tuple[float, float, float]
    ) -> None:
        cube = p3d.cube(COLOR, 1.3).rotate(20, 30, 0)
        triangles = (cube.triangles() * scale)[:, :: 1 if np.prod(scale) > 0 else -1]
        hits = stage.cast(triangles, CORNER)
        hits.check(stage.draw(cube.scale(*scale), CORNER), lit(COLOR, face_normals(triangles)[hits.face]))

    def test_each_instance_has_its_own_place_turn_size_and_colour(self, stage: Stage) -> None:
        rng, cube = np.random.default_rng(0), p3d.cube("white", 1)
        places = np.array([(x, y, 0) for x in (-1.7, 0, 1.7) for y in (-1, 1)])
        turns, sizes = rng.uniform(0, 90, (6, 3)), rng.uniform(0.6, 1, 6)
        colors = rng.integers(0, 256, (6, 3))
        copies = [cube.scale(sizes[k]).rotate(*turns[k]).move(*places[k]) for k in range(6)]
        triangles, paint = painted(*zip(colors, copies, strict=True))
        hits = stage.cast(triangles, FRONT)
        pixels = stage.draw(p3d.instances(cube, places, rotations=turns, scales=sizes, colors=colors), FRONT)
        hits.check(pixels, lit(paint[hits.face], face_normals(triangles)[hits.face]))

    def test_loose_polygons_keep_their_own_colours(self, stage: Stage) -> None:
        notched = [(0, 0, 0), (2, 0, 0), (2, 1.5, 0), (1, 0.7, 0), (0, 1.5, 0)]
        red, blue = p3d.polygon3d(RED, notched), p3d.polygon3d(BLUE, np.add(notched, (-2.3, -1.7, 0)))
        triangles, colors = painted((RED, red), (BLUE, blue))
        hits = stage.cast(triangles, FRONT)
        hits.check(stage.draw([red, blue], FRONT, UNLIT), colors[hits.face])

    def test_a_cached_shape_follows_its_moves_from_frame_to_frame(self, stage: Stage) -> None:
        cube = p3d.cube(COLOR, 1).move_x(0.5)
        cached = p3d.cached3d([cube])
        for turn in (0, 70, 200):
            triangles = cube.rotate(0, turn, 0).move_y(turn / 400).triangles()
            hits = stage.cast(triangles, CORNER)
            pixels = stage.draw(cached.rotate(0, turn, 0).move_y(turn / 400), CORNER)
            hits.check(pixels, lit(COLOR, face_normals(triangles)[hits.face]))

    def test_vertex_colours_are_mixed_in_perspective(self, stage: Stage) -> None:
        stage.needs("vertex_colors")
        triangles = p3d.plane("white", 6, 6).triangles()
        colors = np.random.default_rng(0).integers(0, 256, (2, 3, 3))
        hits = stage.cast(triangles, CORNER)
        pixels = stage.draw(soup(triangles, COLOR, colors=colors), CORNER, UNLIT)
        hits.check(pixels, hits.mix(colors) * COLOR / 255, 2)

    def test_faces_that_share_an_edge_leave_no_crack(self, stage: Stage) -> None:
        stage.needs("sharp_edges")
        camera = p3d.camera((0.1, 0.2, 0.3), (1, 0.5, -1), fov=110)
        expect(stage.draw(p3d.sphere(RED, 2, segments=12), camera, BOTH_SIDES), RED)
