"""Point clouds and line segments as values: their arguments, bounds and picking, and the frames that they give."""

import pickle

import numpy as np
import pytest

import p3d
from p3d_core._frame.compiler import FrameCompiler
from p3d_core._scene.view import View
from support.frames import ArrayAssets

SCREEN = p3d.Screen(200, 100)
FRONT = p3d.camera((0, 0, 5), (0, 0, 0))
CAMERAS = [p3d.camera((1, 2, 6), (0, 0, 0)), p3d.camera((1, 2, 6), (0, 0, 0), ortho=5)]
DIAGONAL = [[(0, 0, 0), (1, 1, 1)]]


def view_of(shapes, features=(), camera=FRONT, compiler=None):
    compiler = compiler or FrameCompiler(ArrayAssets(), set(features))
    return compiler.compile([View(camera, p3d.whole, tuple(shapes))], (200, 100), p3d.Rendering()).views[0]


def test_they_have_exact_bounds_and_no_faces():
    points = np.random.default_rng(1).normal(size=(300_000, 3)).astype(np.float32)
    turned = p3d.point_cloud("red", points).rotate_z(90).move(1, 2, 3)
    expected = points[:, [1, 0, 2]] * (-1, 1, 1) + (1, 2, 3)
    assert np.allclose(turned.bounds(), [expected.min(axis=0), expected.max(axis=0)])
    lines = p3d.instances(p3d.line_segments("red", DIAGONAL), [(0, 0, 0), (5, 0, 0)])
    assert lines.bounds() == ((0, 0, 0), (6, 1, 1))
    assert (len(turned.triangles()), lines.polygons()) == (0, [])
    assert p3d.fit_camera(lines).target == (3, 0.5, 0.5)


def test_the_arrays_are_copied_and_survive_pickling():
    points, colors = np.zeros((1, 3), np.float32), np.full((1, 4), 255, np.uint8)
    cloud = p3d.point_cloud("white", points, colors=colors)
    points[:], colors[:] = 9, 0
    (batch,) = view_of([pickle.loads(pickle.dumps(cloud))], {"marks"}).batches
    assert not batch.marks.positions.any() and batch.marks.colors.min() == 255


def test_map_coordinates_keep_their_detail():
    far = np.array([(500_000.001, 0, 4_000_000.001), (500_001.002, 1, 4_000_001.003)])
    assert np.abs(np.array(p3d.point_cloud("red", far).bounds()) - far).max() < 1e-6


@pytest.mark.parametrize(
    ("colors", "expected"),
    [
        (["red"], [(255, 0, 0, 255)] * 2),
        ([("red", "blue")], [(255, 0, 0, 255), (0, 0, 255, 255)]),
        (np.array([[(1.0, 0.5, 0, 1), (0, 0, 0, 0.2)]]), [(255, 128, 0, 255), (0, 0, 0, 51)]),
    ],
)
def test_a_segment_has_one_colour_or_one_for_each_end(colors, expected):
    shape = p3d.line_segments("white", DIAGONAL, colors=colors)
    assert np.array_equal(view_of([shape], {"marks", "pixel_order"}).batches[0].marks.colors, [expected])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: p3d.point_cloud([(0, 0, 0)]), "colour comes first"),
        (lambda: p3d.point_cloud("red", [(0, 0)]), r"shape \(N, 3\)"),
        (lambda: p3d.point_cloud("red", [(0, 0, 0)], size=-1), "size must be from 0"),
        (lambda: p3d.point_cloud("red", [(0, 0, 0)], colors=["red", "blue"]), "one row per position"),
        (lambda: p3d.line_segments("red", [(0, 0, 0), (1, 1, 1)]), "to join points in turn"),
        (lambda: p3d.line_segments("red", [[(0, 0, 0), (1, 1)]]), "differ in length"),
        (lambda: p3d.line_segments("red", "abc"), "must be numbers"),
        (lambda: p3d.line_segments("red", DIAGONAL, width=np.nan), "width must be a finite"),
    ],
)
def test_a_wrong_argument_is_named(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()


def test_too_many_are_refused_at_once():
    with pytest.raises(p3d.LimitExceeded, match="60,000,000"):
        p3d.point_cloud("red", np.broadcast_to(np.float32(0), (60_000_001, 3)))


@pytest.mark.parametrize("features", [(), {"marks"}])
def test_none_and_those_of_no_size_draw_nothing(features):
    empty = [p3d.point_cloud("red", [], colors=[]), p3d.line_segments("red", [])]
    assert p3d.group3d(empty).bounds() is None
    assert not view_of([*empty, p3d.point_cloud("red", [(0, 0, 0)], size=0)], features).batches


def test_a_masked_point_is_left_out_in_silence_and_nan_with_a_warning():
    points = np.array([(9.0, 9, 9), (np.nan, 0, 0), (0, 0, 0)])
    masked = p3d.point_cloud("red", np.ma.masked_invalid(points))
    assert view_of([masked], {"marks"}).batches[0].mark_count == 2
    assert p3d.pick(FRONT, SCREEN, masked, 0, 0).face == 2
    for rows in (points, points[1:2]):
        with pytest.warns(p3d.P3dWarning, match="NaN"):
            view_of([p3d.point_cloud("red", rows)])


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_point_is_picked_where_it_is_drawn(camera):
    points = [(-1, 0, 0), (2, 1, -3), (0.5, -0.5, 3)]
    cloud = p3d.point_cloud("red", points, size=10).tag("cloud")
    for number, point in enumerate(points):
        x, y = p3d.project(camera, SCREEN, point)
        hit = p3d.pick(camera, SCREEN, cloud, x + 3, y - 3.9)
        assert (hit.tag, hit.face) == ("cloud", number) and np.allclose(hit.point, point)
        assert p3d.pick(camera, SCREEN, cloud, x + 3, y - 4.1) is None


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_line_is_picked_along_its_length_even_if_it_passes_the_eye(camera):
    lines = p3d.line_segments("red", [[(9, 9, 0), (9, 8, 0)], [(0, 0, -20), (0, 0, 50)]], width=6)
    copies = p3d.instances(lines, [(40, 0, 0), (0, 0, 0)])
    for z in (-15, 0, 3):
        hit = p3d.pick(camera, SCREEN, copies, *p3d.project(camera, SCREEN, (0, 0, z)))
        assert (hit.instance, hit.face) == (1, 1) and np.allclose(hit.point, (0, 0, z))
    x, y = p3d.project(camera, SCREEN, (0, 0, 0))
    assert p3d.pick(camera, SCREEN, copies, x + 2.9, y) and not p3d.pick(camera, SCREEN, copies, x + 9, y)


def test_a_mark_on_a_surface_is_picked_but_not_one_behind_it():
    cube = p3d.cube("red", 2).tag("cube")
    for z, expected in ((1, "dot"), (0.9, "cube")):
        dot = p3d.point_cloud("red", [(0, 0, z)]).tag("dot")
        assert p3d.pick(FRONT, SCREEN, [dot, cube], 0, 0).tag == expected


def test_a_bare_ray_meets_only_the_marks_that_it_runs_through():
    dot = p3d.point_cloud("red", [(0, 0, 0)], size=50)
    assert p3d.cast(p3d.Ray((3, 4, 0), (-3, -4, 0)), dot).distance == pytest.approx(5)
    assert p3d.cast(p3d.Ray((0.01, 0, 5), (0, 0, -1)), dot) is None


def test_a_backend_without_the_feature_gets_triangles_that_last_while_the_view_is_still():
    scene, compiler = [p3d.point_cloud("red", [(0, 0, 0)], size=20)], FrameCompiler(ArrayAssets())
    (first,), (second,) = (view_of(scene, compiler=compiler).batches for _ in range(2))
    assert first is second and first.marks is None and first.triangle_count > 8


def test_a_dense_cloud_is_thinned_to_its_nearest_points_for_such_a_backend():
    points = np.random.default_rng(2).uniform(-1, 1, (250_000, 3)) * (0.2, 0.2, 1)
    flat = p3d.camera((0, 0, 5), (0, 0, 0), ortho=4)
    (batch,) = view_of([p3d.point_cloud("red", points)], camera=flat).batches
    assert batch.mesh.polygons[-1] + 1 == 10 * 10
    assert batch.mesh.positions[:, 2].min() + 5 > 0.98
