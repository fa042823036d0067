import math
import sys
from collections import Counter

import numpy as np
import pytest

import p3d
from support.frames import area_vectors, drawn, view_of, volume

PI = math.pi
SOLIDS = {
    "cube": (p3d.cube("red", 2), 8, (1, 1, 1)),
    "box": (p3d.box("red", 1, 2, 3), 6, (0.5, 1, 1.5)),
    "textured_cube": (p3d.textured_cube(p3d.checker("red", "blue"), 2), 8, (1, 1, 1)),
    "sphere": (p3d.sphere("red", 2), 32 * PI / 3, (2, 2, 2)),
    "cylinder": (p3d.cylinder("red", 2, 3), 12 * PI, (2, 1.5, 2)),
    "cone": (p3d.cone("red", 2, 3), 4 * PI, (2, 1.5, 2)),
    "torus": (p3d.torus("red", 2, 0.5), PI**2, (2.5, 0.5, 2.5)),
    "torus with no hole": (p3d.torus("red", 1, 1), 2 * PI**2, (2, 1, 2)),
}


def is_closed(triangles):
    corners = [list(map(tuple, triangle)) for triangle in (triangles.round(4) + 0.0).tolist()]
    edges = Counter((t[k - 1], t[k]) for t in corners for k in range(3))
    return all(edges[b, a] == count for (a, b), count in edges.items())


@pytest.mark.parametrize("name", SOLIDS)
@pytest.mark.parametrize("mirror", [1, -1])
def test_solids_are_centred_closed_and_wound_outwards(name, mirror):
    shape, expected, half = SOLIDS[name]
    shape = shape.scale(mirror, 1, 1)
    assert volume(shape.triangles()) == pytest.approx(expected, rel=0.04)
    assert is_closed(shape.triangles())
    assert np.allclose(shape.bounds(), [np.negative(half), half])


def test_normals_stay_right_when_stretched_and_mirrored():
    radii = np.array([-3, 0.5, 2])
    for polygon in p3d.sphere("red", 1, segments=8).scale(*radii).polygons():
        gradient = polygon.points / radii**2
        assert np.allclose(polygon.normals, gradient / np.linalg.norm(gradient, axis=1)[:, None], atol=1e-6)


def test_a_cone_has_its_tip_up_and_normals_square_to_its_side():
    for polygon in p3d.cone("red", 1, 3).polygons()[:-1]:
        assert (0, 1.5, 0) in polygon.points
        assert [normal.y for normal in polygon.normals] == pytest.approx([10**-0.5] * 3)


def test_a_plane_faces_up():
    assert area_vectors(p3d.plane("red", 2, 3).triangles()).sum(axis=0) == pytest.approx([0, 6, 0])


@pytest.mark.parametrize(
    "points", [[(0, 0, 0), (0, 7, 0)], [(0, 0, 0), (3, 0, 0), (3, 0, 0), (3, 2, 0), (3, 2, 2)]]
)
def test_a_line_is_a_closed_tube(points):
    triangles = p3d.line3d("red", points, 0.2).triangles()
    assert is_closed(triangles)
    assert volume(triangles) == pytest.approx(7 * PI * 0.1**2, rel=0.05)


def test_arrows_reach_their_ends():
    triangles = p3d.arrow3d("red", (1, 2, 3), (1, 2, -5)).triangles()
    assert (triangles[..., 2].min(), triangles[..., 2].max()) == pytest.approx((-5, 3))
    assert volume(triangles) > 0
    assert p3d.axes(2).bounds()[1] == pytest.approx((2, 2, 2))


@pytest.mark.parametrize("corners", [3, 4, 5, 9, 30])
def test_concave_polygons_are_covered_exactly_once(corners):
    rng = np.random.default_rng(corners)
    for _ in range(20):
        angles = (np.arange(corners) + rng.uniform(0, 0.45, corners)) * 2 * PI / corners
        x, y = rng.uniform(0.05, 2, corners) * [np.cos(angles), np.sin(angles)]
        area = (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2
        u, v = np.linalg.qr(rng.normal(size=(3, 3)))[0][:2]
        shape = p3d.polygon3d("red", np.outer(x, u) + np.outer(y, v) + 3)
        for triangles in (shape.triangles(), [corners for corners, _, _ in drawn(view_of(shape))]):
            areas = area_vectors(triangles) @ np.cross(u, v)
            assert areas.min() > -1e-6
            assert areas.sum() == pytest.approx(area, abs=1e-5)
        assert len(shape.polygons()) == 1


def test_a_smooth_mesh_averages_unit_normals_whatever_the_areas():
    vertices, faces = [(0, 0, 0), (1, 0, 0), (0, 50, 0), (0, 0, 1)], [(0, 1, 2), (0, 3, 1)]
    assert p3d.mesh("red", vertices, faces).polygons()[0].normals[0] == pytest.approx((0, 0.5**0.5, 0.5**0.5))
    assert p3d.mesh("red", vertices, faces, smooth=False).polygons()[0].normals[0] == (0, 0, 1)


def test_a_quad_of_a_mesh_is_one_polygon_whose_colours_multiply():
    square = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    (polygon,) = p3d.mesh((200, 100, 50), square, [(0, 1, 2, 3)], colors=[(255, 51, 0, 102)] * 4).polygons()
    assert list(polygon.points) == square
    assert (*polygon.color, polygon.alpha) == pytest.approx((200, 20, 0, 0.4))


def test_a_mesh_on_map_coordinates_keeps_its_detail():
    vertices = np.array([(0, 0, 0), (0.01, 0, 0), (0, 0.01, 0)]) + 5e6
    assert np.abs(drawn(view_of(p3d.mesh("red", vertices, [(0, 1, 2)])))[0][0] - vertices).max() < 1e-6


@pytest.mark.parametrize(
    "shape",
    [
        p3d.mesh("red", [], []),
        p3d.mesh("red", np.ones((4, 3)), np.zeros((0, 4), int), colors=np.zeros((4, 3))),
        p3d.instances(p3d.cube("red", 1), [], rotations=[], scales=[], colors=[]),
        p3d.instances([], [(0, 0, 0)]),
        p3d.cached3d([]),
        p3d.line3d("red", [(1, 1, 1)] * 3, 1),
        p3d.group3d([p3d.background("red"), p3d.hud(p3d.circle("red", 5))]),
    ],
)
def test_shapes_with_no_faces_are_nothing(shape):
    assert (shape.bounds(), shape.triangles().shape, shape.polygons()) == (None, (0, 3, 3), [])
    assert view_of([shape, shape.fade(0.5)]).batches == ()


def test_a_concave_polygon_needs_no_compiled_triangulator(monkeypatch):
    monkeypatch.setitem(sys.modules, "mapbox_earcut", None)
    corners = [(0, 0, 0), (2, 0, 0), (2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0)]
    a, b, c = p3d.polygon3d("red", corners).triangles().swapaxes(0, 1)
    areas = np.cross(b - a, c - a)[:, 2] / 2
    assert (areas >= 0).all()
    assert areas.sum() == 3
