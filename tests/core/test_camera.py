import itertools
import math

import numpy as np
import pytest

import p3d
from support.frames import view_of

SCREEN = p3d.Screen(64, 48)


@pytest.mark.parametrize("ortho", [0, 7])
def test_project_and_the_matrices_follow_the_formula(ortho):
    for eye, target, up, point in np.random.default_rng(2).normal(size=(40, 4, 3)) * 3:
        camera = p3d.camera(eye, target, up=up, fov=50, ortho=ortho)
        forward = (target - eye) / np.linalg.norm(target - eye)
        right = np.cross(forward, up) / np.linalg.norm(np.cross(forward, up))
        x, y, z = np.array([right, np.cross(right, forward), forward]) @ (point - eye)
        if z <= 0:
            assert p3d.project(camera, SCREEN, point) is None
            continue
        expected = np.array([x, y]) * (48 / ortho if ortho else 24 / (z * math.tan(math.radians(25))))
        assert p3d.project(camera, SCREEN, point) == pytest.approx(expected)
        view = view_of(p3d.cube("red", 50).move(point), camera)
        clip = view.projection_matrix @ view.view_matrix @ [*point, 1]
        assert clip[:2] / clip[3] * (32, 24) == pytest.approx(expected)
        assert -1 < clip[2] / clip[3] < 1


def test_a_point_on_the_near_plane_has_no_place():
    assert p3d.project(p3d.camera((0, 0, 0), (0, 0, -1), near=2), SCREEN, (0, 0, -2)) is None


def test_another_axis_stands_in_for_an_up_that_is_parallel():
    down = p3d.camera((0, 5, 0), (0, 0, 0), ortho=48)
    assert p3d.project(down, SCREEN, (1, 0, -2)) == pytest.approx((1, 2))
    along_z = p3d.camera((0, 0, 5), (0, 0, 0), up=(0, 0, 1), ortho=48)
    assert p3d.project(along_z, SCREEN, (1, 2, 0)) == pytest.approx((1, 2))


@pytest.mark.parametrize(("size", "aspect"), list(itertools.product([1e-9, 1, 1e12], [0.2, 1, 5])))
def test_a_fitted_camera_is_filled_by_shapes_of_any_size(size, aspect):
    shape = p3d.box("red", 3, 1, 2).move(40, 0, -9).scale(size)
    camera, screen = p3d.fit_camera(shape, aspect), p3d.Screen(2 * aspect, 2)
    corners = shape.triangles().reshape(-1, 3)
    assert 0.8 < np.abs([p3d.project(camera, screen, p) for p in corners] / np.array([aspect, 1])).max() < 1
    assert np.linalg.norm(corners - camera.eye, axis=1).max() < camera.far


@pytest.mark.parametrize("shapes", [[], p3d.cube("red", 0), p3d.cube("red", 0).move(1e9, 0, 0)])
def test_a_camera_can_be_fitted_to_nothing(shapes):
    camera = p3d.fit_camera(shapes)
    assert p3d.project(camera, SCREEN, camera.target) == pytest.approx((0, 0), abs=1e-3)


def test_a_camera_names_no_planes_but_its_backend_gets_numbers_that_cut_nothing():
    random = np.random.default_rng(3)
    for size in 10 ** random.uniform(-9, 9, 60):
        camera = p3d.camera(random.normal(size=3) * size, (0, 0, 0), fov=random.uniform(10, 140))
        shapes = [
            p3d.cube("red", size * 10 ** random.uniform(-2, 1)).move(at * size)
            for at in random.normal(size=(4, 3))
        ]
        handed = view_of(shapes, camera).camera
        assert (camera.near, camera.far) == (None, None)
        assert 0 < handed.near < handed.far < math.inf
        corners = p3d.group3d(shapes).triangles()
        points = np.einsum("nk,tki->tni", random.dirichlet((1, 1, 1), 5), corners).reshape(-1, 3)
        for point in points:
            if (at := p3d.project(camera, SCREEN, point)) and abs(at[0]) <= 32 and abs(at[1]) <= 24:
                assert handed.near < (point - camera.eye) @ (-camera.eye).normalized() < handed.far


@pytest.mark.parametrize("given", [{"near": 2}, {"far": 0.01}, {"near": 5000}, {"near": 1, "far": 3}])
def test_a_given_plane_is_handed_on_as_it_is(given):
    handed = view_of(p3d.cube("red", 1), p3d.camera((0, 0, 5), (0, 0, 0), **given)).camera
    assert {name: getattr(handed, name) for name in given} == given
    assert handed.near < handed.far
