"""Which triangle each pixel shows: depth, clipping, the fill rule, and frames and scenes of any size."""

import numpy as np
import pytest

import p3d
from support.raycast import BOTH_SIDES, UNLIT, cast, draw, soup


def scattered(seed, count=24):
    """Triangles that cross each other, the near plane and the far plane, with a colour at each corner."""
    rng = np.random.default_rng(seed)
    triangles = rng.uniform(-3, 3, (count, 1, 3)) + rng.normal(0, 2, (count, 3, 3))
    return triangles.astype(np.float32).astype(float), rng.integers(0, 256, (count, 3, 3))


@pytest.mark.parametrize("ortho", [0, 6])
@pytest.mark.parametrize("cull", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_each_pixel_shows_the_nearest_face_between_near_and_far(seed, cull, ortho):
    triangles, colors = scattered(seed)
    camera = p3d.camera((1, 1, 3), (0, 0, 0), ortho=ortho, near=0.9, far=5)
    pixels = draw(soup(triangles, colors=colors), camera, rendering=UNLIT if cull else BOTH_SIDES)
    hits = cast(triangles, camera, cull=cull)
    hits.check(pixels, hits.mix(colors), 2)


@pytest.mark.parametrize("scale", [1e-4, 1e-2, 1e3, 1e6])
@pytest.mark.parametrize("ortho", [0, 6])
def test_a_scene_of_any_size_looks_the_same(scale, ortho):
    triangles, colors = scattered(5)
    camera = p3d.camera((scale, scale, 3 * scale), (0, 0, 0), ortho=ortho * scale, near=scale, far=6 * scale)
    hits = cast(triangles * scale, camera)
    hits.check(draw(soup(triangles * scale, colors=colors), camera), hits.mix(colors), 2)


def test_a_scene_far_from_the_origin_is_as_exact():
    (triangles, colors), far = scattered(6), np.array([1e6, -2e6, 3e6])
    camera = p3d.camera(far + (1, 1, 5), far)  # noqa: RUF005
    hits = cast(triangles + far, camera)
    hits.check(draw(soup(triangles, colors=colors).move(*far), camera), hits.mix(colors), 2)


@pytest.mark.parametrize("size", [(1, 1), (2, 7), (3, 3), (63, 65), (129, 67), (16384, 3), (3, 16384)])
def test_a_frame_of_any_size_is_filled_to_its_corners(size):
    width, height = size
    x, y = np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5)
    ramp = np.stack([255 * x / width, 255 * y / height, 0 * x, 0 * x + 255], axis=-1)
    corners = np.array([(0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 0, 0)])
    sheet = p3d.mesh("white", (corners - 0.5) * (width, -height, 0), [(0, 1, 2, 3)], colors=corners * 255)
    assert np.abs(draw(sheet, p3d.camera((0, 0, 1), (0, 0, 0), ortho=height), size) - ramp).max() < 0.6


@pytest.mark.parametrize("side", [10, 1e3, 1e6, 1e9])
@pytest.mark.parametrize(("near", "far"), [(0.1, 1000), (1e-4, 1e7)])
def test_a_huge_floor_reaches_the_horizon_and_hides_what_is_under_it(side, near, far):
    camera = p3d.camera((0.3, 1.7, 4), (1, 1, 0), up=(0.2, 1, 0), near=near, far=far)
    floor, cube = p3d.plane("lime", side, side), p3d.cube("red", 1).rotate(20, 30, 0)
    hits = cast([*floor.triangles(), *cube.triangles()], camera)
    hits.check(draw([floor, cube], camera), np.where(hits.face[..., None] < 2, (0, 255, 0), (255, 0, 0)), 0)


def counted(shape, camera, size):
    """How often each pixel is hit."""
    adding = shape.material(additive=True)
    return draw([p3d.background("black"), adding], camera, size, BOTH_SIDES)[..., 0] / 40


def grid(rng, cells, jitter):
    x, y = np.meshgrid(*[np.arange(cells + 1) - cells / 2] * 2)
    points = np.stack([x, y, 0 * x], axis=-1).reshape(-1, 3)
    points[:, :2] += rng.uniform(-jitter, jitter, (len(points), 2))
    first = np.arange((cells + 1) * cells).reshape(cells, -1)[:, :-1].reshape(-1, 1)
    return p3d.mesh((40, 40, 40), points, first + np.array([0, 1, cells + 2, cells + 1]))


@pytest.mark.parametrize(("step", "jitter"), [(1, 0), (3, 0), (0.7, 0.2), (9, 0.2)])
@pytest.mark.parametrize("turn", [0, 45, 90, 17])
def test_neighbours_hit_each_pixel_once_even_with_edges_through_pixel_centres(step, jitter, turn):
    sheet = (
        grid(np.random.default_rng(0), int(110 / step) // 2 * 2 + 2, jitter).scale(step).rotate(0, 0, turn)
    )
    assert (counted(sheet, p3d.camera((0, 0, 1), (0, 0, 0), ortho=67), (71, 67)) == 1).all()


@pytest.mark.parametrize("seed", range(20))
def test_a_closed_shape_around_the_eye_hits_each_pixel_once_though_its_faces_are_clipped(seed):
    rng = np.random.default_rng(seed)
    shape = p3d.cube((40, 40, 40), 2) if seed % 2 else p3d.sphere((40, 40, 40), 1, segments=8)
    eye = rng.uniform(-0.4, 0.4, 3)
    camera = p3d.camera(eye, rng.normal(size=3), fov=rng.choice([0.5, 20, 90, 150]), near=1e-3)
    assert (counted(shape.scale(1, 1, 10 ** rng.uniform(0, 3)), camera, (257, 190)) == 1).all()


def test_a_centre_on_a_top_or_left_edge_is_inside_and_on_the_others_outside():
    square = p3d.plane("black", 2, 2).rotate(90, 0, 0)
    black = draw(square, p3d.camera((0, 0, 1), (0, 0, 0), ortho=5), (5, 5))[..., 0] == 0
    assert np.argwhere(black).tolist() == [[1, 1], [1, 2], [2, 1], [2, 2]]


def test_an_orthographic_camera_with_a_negative_near_sees_behind_itself():
    camera = p3d.camera((0, 0, 0), (0, 0, -1), ortho=1, near=-10)
    assert (draw(p3d.cube("red", 3).move_z(5), camera) == (255, 0, 0, 255)).all()


@pytest.mark.parametrize("ortho", [0, 3])
def test_no_visible_part_of_a_large_mesh_is_skipped(ortho):
    shape = p3d.torus("blue", 2, 0.7, segments=16).rotate(30, 0, 10)
    camera = p3d.camera((2.5, 1, 2), (1.5, 0, 0), ortho=ortho, near=1, far=3.5)
    hits = cast(shape.triangles(), camera, (48, 36))
    hits.check(draw(shape, camera, (48, 36)), (0, 0, 255), 0)
