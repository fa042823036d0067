import gc
import math
import pickle
import weakref

import numpy as np
import pytest

import p3d

SCREEN = p3d.Screen(800, 600)
FRONT = p3d.camera((0, 0, 5), (0, 0, 0))
DOWN = (0, -1, 0)


def brute_force(ray, shapes):
    """Solves origin + t × direction = a + u × (b − a) + v × (c − a) for every triangle."""
    a, b, c = p3d.group3d(shapes).triangles().swapaxes(0, 1)
    systems = np.stack([b - a, c - a, np.broadcast_to(-np.array(ray.direction), a.shape)], axis=2)
    solvable = np.abs(np.linalg.det(systems)) > 1e-14
    u, v, t = np.linalg.solve(systems[solvable], (ray.origin - a[solvable])[..., None])[..., 0].T
    return t[(u >= 0) & (v >= 0) & (u + v <= 1) & (t >= 0)].min(initial=math.inf)


def random_shape(rng, depth):
    kind = rng.integers(7 if depth else 4)
    if kind < 4:
        ell = [(0, 0, 0), (2, 0, 0), (2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0)]
        sheet = p3d.textured_quad(p3d.checker("red", "blue"), (0, 1, 0), (1, 1, 0), (1, 0, 0), (0, 0, 0))
        shape = [p3d.cube("red", 1), p3d.torus("red", 1, 0.3, segments=12), p3d.polygon3d("red", ell), sheet][
            kind
        ]
    elif kind == 6:
        places, turns = rng.uniform(-3, 3, (2, rng.choice([3, 70] if depth == 1 else [3]), 3))
        shape = p3d.instances(random_shape(rng, depth - 1), places, rotations=60 * turns)
    else:
        shape = (p3d.group3d, p3d.cached3d)[kind - 4]([random_shape(rng, depth - 1) for _ in range(3)])
    return (
        shape.scale(*rng.choice([-1, 0.5, 1, 1.5], 3))
        .rotate(*rng.uniform(0, 360, 3))
        .move(*rng.uniform(-1, 1, 3))
    )


@pytest.mark.parametrize("seed", range(8))
def test_a_ray_finds_what_testing_every_triangle_finds(seed):
    rng, hits = np.random.default_rng(seed), 0
    shapes = [random_shape(rng, 3) for _ in range(4)]
    for _ in range(20):
        origin = rng.uniform(-5, 5, 3)
        ray = p3d.Ray(origin, rng.uniform(-1, 1, 3) - origin)
        hit = p3d.cast(ray, shapes)
        assert (hit.distance if hit else math.inf) == pytest.approx(brute_force(ray, shapes), abs=1e-4)
        if hit:
            hits += 1
            assert hit.normal.dot(ray.direction) < 0
            assert hit.normal.length() == pytest.approx(1)
    assert hits


@pytest.mark.parametrize("ortho", [0, 7])
def test_a_ray_goes_through_the_points_that_project_to_its_place(ortho):
    camera = p3d.camera((1, 2, 3), (0, 1, -1), up=(1, 2, 0), fov=70, ortho=ortho)
    origin, direction = p3d.ray_at(camera, SCREEN, 123, -45)
    assert direction.length() == pytest.approx(1)
    assert (origin - camera.eye).dot(camera.target - camera.eye) == pytest.approx(0, abs=1e-12)
    assert p3d.project(camera, SCREEN, origin + direction * 9) == pytest.approx((123, -45))


def test_a_pick_names_the_shape_that_is_drawn_at_that_pixel():
    rng = np.random.default_rng(0)
    colors, places = [(40 * k, 255 - 40 * k, 9) for k in range(6)], rng.uniform(-1.5, 1.5, (6, 3))
    shapes = [p3d.cube(c, 1).rotate(20, 30, 0).move(*at).tag(c) for c, at in zip(colors, places, strict=True)]
    sign = (
        p3d.billboard(np.full((1, 1, 3), 7, np.uint8), 2, 1).rotate(0, 70, 0).move(1.5, 1, 1).tag((7, 7, 7))
    )
    shapes, camera = (
        p3d.cached3d([shapes, sign]).rotate(0, 0, 30),
        p3d.camera((2, 1, 5), (0, 0, 0), up=(1, 3, 0)),
    )
    with p3d.Canvas((32, 24), "software") as canvas:
        pixels = canvas.draw(shapes, camera, rendering=p3d.Rendering(p3d.Shading.NO_LIGHTING))
    hits = [p3d.pick(camera, p3d.Screen(32, 24), shapes, x - 15.5, 11.5 - y) for y, x in np.ndindex(24, 32)]
    picked = np.reshape([hit.tag if hit else (255, 255, 255) for hit in hits], (24, 32, 3))
    assert (picked == 7).all(axis=2).sum() > 10
    assert (picked != pixels[..., :3]).any(axis=2).sum() <= 1


def test_a_hit_has_the_innermost_tag_its_instance_and_its_face():
    cube = p3d.cube("red", 1)
    row = p3d.instances(p3d.group3d([cube.tag(0), cube.move_z(2)]), [(0, 0, 0), (3, 0, 0), (6, 0, 0)])
    world = p3d.cached3d(
        [
            row.tag("row"),
            cube.move_x(-3),
            p3d.polygon3d("red", [(9, 0, 0), (11, 0, 0), (9, 0, 2)]).tag("flat"),
        ]
    )
    hits = [
        p3d.cast(p3d.Ray((x, 5, z), DOWN), world.tag("world"))
        for x, z in [(3, 0), (6, 2), (-3, 0), (9.5, 0.5)]
    ]
    assert [(hit.tag, hit.instance) for hit in hits] == [(0, 1), ("row", 2), ("world", None), ("flat", None)]
    assert hits[0].point == pytest.approx((3, 0.5, 0))
    assert hits[0].normal == (0, 1, 0)
    assert {point[1] for point in cube.polygons()[hits[0].face].points} == {0.5}
    assert p3d.cast(p3d.Ray((0, 5, 0), DOWN), cube).tag is None


def test_the_face_of_a_mesh_is_its_row_in_faces():
    points = [(x, 0, z) for x in range(4) for z in range(2)]
    strip = p3d.mesh("red", points, [(2 * k, 2 * k + 1, 2 * k + 3, 2 * k + 2) for k in range(3)])
    assert [p3d.cast(p3d.Ray((k + 0.3, 1, z), DOWN), strip).face for k in range(3) for z in (0.1, 0.9)] == [
        0,
        0,
        1,
        1,
        2,
        2,
    ]


def test_a_normal_is_square_to_a_stretched_face_and_faces_the_ray():
    slope = p3d.plane("red", 4, 4).rotate(0, 0, 45).scale(2, 1, 1)
    for side in (1, -1):
        hit = p3d.cast(p3d.Ray((0, 5 * side, 0), (0, -side, 0)), slope)
        assert hit.normal == pytest.approx(side * np.array([-1, 2, 0]) / 5**0.5)


def test_no_ray_slips_through_an_edge_or_a_corner():
    ball = p3d.sphere("red", 1, segments=8).rotate(10, 20, 30)
    corners = ball.triangles()
    for aim in [*corners[:, 0], *corners[:, :2].mean(axis=1)]:
        assert p3d.cast(p3d.Ray((0, 0, 0), aim), ball).point == pytest.approx(aim, abs=1e-6)


def test_odd_shapes_are_hit_or_passed_over():
    ray, cube = p3d.Ray((0.1, 5, 0.2), DOWN), p3d.cube("red", 1)
    assert p3d.cast(ray, cube.scale(1, 0, 1)).distance == 5
    assert p3d.cast(ray, [cube.move_x(math.nan), cube.move_y(math.inf), cube.move_y(-1)]).distance == 5.5
    nothing = [
        [],
        p3d.sun(),
        p3d.hud(p3d.circle("red", 9)),
        cube.move_y(9),
        cube.scale(0),
        p3d.instances(cube, np.empty((0, 3))),
    ]
    assert [p3d.cast(ray, each) for each in nothing] == [None] * 6
    for _ in range(3000):
        cube = p3d.cached3d([cube])
    assert p3d.cast(ray, cube).distance == 4.5


def test_a_picked_shape_can_still_be_pickled_and_freed():
    shape = p3d.cached3d(p3d.mesh("red", [(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)]))
    hit, mesh = p3d.pick(FRONT, SCREEN, shape, 5, 5), weakref.ref(shape._node.children[0]._node.mesh)
    assert p3d.pick(FRONT, SCREEN, pickle.loads(pickle.dumps(shape)), 5, 5) == hit is not None
    del shape
    gc.collect()
    assert mesh() is None


def test_the_mouse_is_placed_in_the_view_that_it_is_over():
    assert [p3d.area_point(SCREEN, area, 210, -140) for area in p3d.split(4)] == [None, None, None, (10, 10)]
    for x, y in [(0, 0), (400, 300), (-400, -300), (0, 300)]:
        assert sum(p3d.area_point(SCREEN, area, x, y) is not None for area in p3d.split(4)) == 1


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: p3d.Ray((0, 0, 0), (0, 0, 0)), "Ray: direction"),
        (lambda: p3d.Ray((math.nan, 0, 0), DOWN), "Ray: origin"),
        (lambda: p3d.cast((0, 0, 0), []), "cast: ray"),
        (lambda: p3d.pick(FRONT, (800, 600), [], 0, 0), "pick: screen"),
        (lambda: p3d.pick(FRONT, SCREEN, 0, 0, []), "pick: y"),
        (lambda: p3d.pick(FRONT, SCREEN, [p3d.circle("red", 1)], 0, 0), "pick: "),
    ],
)
def test_a_wrong_argument_is_named(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()


def test_of_shapes_in_one_plane_the_later_is_hit():
    square = [(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)]
    kinds = [
        p3d.plane("red", 2, 2),
        p3d.plane("red", 30, 7).rotate_y(20),
        p3d.box("red", 3, 0.3, 3).move_y(-0.15),
        p3d.polygon3d("red", square),
        p3d.polygon3d("red", square).scale(3),
        p3d.cached3d([p3d.plane("red", 5, 5), p3d.polygon3d("red", square)]),
    ]
    random = np.random.default_rng(0)
    for _ in range(200):
        shapes = [kinds[k].tag(n) for n, k in enumerate(random.integers(len(kinds), size=5))]
        tilt, eye = random.uniform(0, 360, 3), p3d.Vec3(*random.uniform(1, 6, 3))
        start = p3d.polygon3d("red", [eye, (0, 0, 0), (1, 0, 0)]).rotate(tilt).triangles()[0, 0]
        scene = p3d.group3d([*shapes, p3d.plane("red", 9, 9).move_y(-0.001).tag("under")]).rotate(tilt)
        assert p3d.cast(p3d.Ray(start, -start), scene).tag == 4


def test_of_copies_in_one_place_the_last_is_hit():
    copies = p3d.instances(p3d.cube("red", 1), np.zeros((5000, 3)))
    assert p3d.pick(FRONT, SCREEN, copies, 3, 2).instance == 4999
