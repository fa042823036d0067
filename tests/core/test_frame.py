import gc
import pickle
import weakref

import numpy as np
import pytest

import p3d
from support.frames import CAMERA, area_vectors, drawn, new_compiler, view_of

CUBE = p3d.cube("red", 1)
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def transformed(triangles, scale, degrees, shift):
    """The plain way: every point is scaled, turned and moved."""
    result = (triangles * scale)[:, :: -1 if np.prod(scale) < 0 else 1]
    for axis, angle in zip(np.eye(3), np.radians(degrees), strict=True):
        along = (result @ axis)[..., None] * axis
        result = along + (result - along) * np.cos(angle) + np.cross(axis, result) * np.sin(angle)
    return result + shift


def random_place(rng):
    return rng.uniform(0.7, 1.4, 3) * rng.choice([-1, 1], 3), rng.uniform(-180, 180, 3), rng.normal(size=3)


def random_scene(rng, depth):
    """A shape, its triangles, and for each of them red, green, blue, alpha, shiny and specular."""
    if depth == 0:
        color, points = rng.uniform(0, 255, 3), rng.normal(size=(3, 3))
        kinds = [p3d.polygon3d(color, points), p3d.mesh(color, points, [(0, 1, 2)]), p3d.plane(color, 1, 2)]
        shape = kinds[rng.integers(3)]
        triangles = shape.triangles()
        looks = np.tile([*color / 255, 1, 0, 0], (len(triangles), 1))
    else:
        children = [random_scene(rng, rng.integers(depth)), random_scene(rng, depth - 1)]
        if rng.random() < 0.4:
            children.append(random_change(rng, *children[0]))
        shapes, triangles, looks = zip(*children, strict=True)
        triangles, looks, kind = np.concatenate(triangles), np.concatenate(looks), rng.integers(3)
        if kind < 2:
            shape = (p3d.group3d, p3d.cached3d)[kind](shapes)
        else:
            places, width = [random_place(rng) for _ in range(2)], rng.choice([0, 3, 4])
            colors = rng.uniform(9, 255, (2, width))
            scales, rotations, positions = zip(*places, strict=True)
            shape = p3d.instances(
                shapes, positions, rotations=rotations, scales=scales, colors=colors if width else None
            )
            looks = np.tile(looks, (2, 1))
            looks[:, :width] = colors.repeat(len(triangles), axis=0) / 255
            triangles = np.concatenate([transformed(triangles, *place) for place in places])
    return random_change(rng, shape, triangles, looks)


def random_change(rng, shape, triangles, looks):
    looks, (scale, degrees, shift) = looks.copy(), random_place(rng)
    changes = {
        3: p3d.Shape3d.fade,
        4: p3d.Shape3d.shiny,
        5: lambda shape, value: shape.material(specular=value),
    }
    for column, change in changes.items():
        if rng.random() < 0.2:
            looks[:, column] = value = rng.choice([0.25, 0.5, 1])
            shape = change(shape, value)
    return (
        shape.scale(*scale).rotate(*degrees).move(*shift),
        transformed(triangles, scale, degrees, shift),
        looks,
    )


def assert_same_faces(triangles, looks, expected_triangles, expected_looks):
    got, expected = (
        np.column_stack([np.mean(corners, axis=1), area_vectors(corners), rest])
        for corners, rest in [(triangles, looks), (expected_triangles, expected_looks)]
    )
    assert got.shape == expected.shape
    distances = np.abs(got[:, None] - expected).max(axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 1e-3


@pytest.mark.parametrize("seed", range(40))
def test_random_trees_are_measured_and_drawn_as_if_every_point_were_moved(seed):
    rng, compiler = np.random.default_rng(seed), new_compiler()
    scene = random_scene(rng, 4)
    shape, triangles, looks = scene
    assert np.allclose(shape.bounds(), [triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))], atol=1e-5)
    listed = [
        (*np.divide(p.color, 255), p.alpha, p.material.shiny, p.material.specular)
        for p in shape.polygons()
        for _ in p.points[2:]
    ]
    assert_same_faces(shape.triangles(), listed, triangles, looks)
    for shape, triangles, looks in [scene, random_change(rng, *scene), pickle.loads(pickle.dumps(scene))]:
        faces = drawn(view_of(shape, compiler=compiler))
        got = [(*color, batch.material.shiny, batch.material.specular) for _, color, batch in faces]
        assert_same_faces([corners for corners, _, _ in faces], got, triangles, looks)
        assert all((batch.blend == "blend") == (color[3] < 1) for _, color, batch in faces)


def test_equal_solids_and_loose_polygons_are_one_batch_each():
    shapes = [
        [p3d.box((k, 0, 9), 1, k, 1).move_x(k), p3d.polygon3d((k, 0, 9), TRIANGLE).move_x(k)]
        for k in range(50)
    ]
    assert [batch.triangle_count for batch in view_of(shapes).batches] == [600, 50]


def test_opaque_comes_first_and_additive_last():
    batches = view_of([CUBE.material(additive=True), CUBE.fade(0.5), CUBE, CUBE.fade(0)]).batches
    assert [(batch.blend, batch.triangle_count) for batch in batches] == [
        ("opaque", 12),
        ("blend", 12),
        ("add", 12),
    ]


def hit_distances(triangles, origin, direction):
    """The distance to each triangle that the ray hits, in the order of the triangles."""
    a, b, c = triangles.swapaxes(0, 1)
    system = np.stack([b - a, c - a, np.broadcast_to(-direction, a.shape)], axis=2)
    u, v, t = np.linalg.solve(system, (origin - a)[..., None])[..., 0].T
    return t[(u > 0) & (v > 0) & (u + v < 1) & (t > 0)]


@pytest.mark.parametrize("seed", range(10))
def test_every_ray_meets_translucent_faces_from_back_to_front(seed):
    rng = np.random.default_rng(seed)
    shapes = [p3d.plane("blue", 40, 40).move_x(9), p3d.plane("blue", 30, 30).move(-5, 3, 0).shiny(0.5)]
    shapes += [CUBE.rotate(0, 30, 0).move(*place) for place in [(0, 0.6, 0), (2, -1, 1), (-1, 4, 2)]]
    eye = rng.normal(size=3) * 8
    view = view_of([shapes[k].fade(0.5) for k in rng.permutation(5)], p3d.camera(eye, (0, 0, 0)))
    triangles = np.array([corners for corners, _, _ in drawn(view)])
    hits = [hit_distances(triangles, eye, aim - eye) for aim in triangles.mean(axis=1)]
    assert max(map(len, hits)) > 2
    assert all((np.diff(distances) <= 1e-6).all() for distances in hits)


@pytest.mark.parametrize("ortho", [0, 9])
@pytest.mark.parametrize("height", [-9.0, 4.03, 20.0])
def test_a_tall_stack_of_panes_is_ordered_exactly(ortho, height):
    rng, eye = np.random.default_rng(6), np.array([3, height, 5])
    panes = [p3d.plane("red", *rng.uniform(2, 9, 2)).move(rng.normal(), k / 10, 0) for k in range(90)]
    view = view_of(p3d.group3d(panes).fade(0.5), p3d.camera(eye, (0, 0, 0), ortho=ortho))
    triangles = np.array([corners for corners, _, _ in drawn(view)])
    for aim in triangles.mean(axis=1):
        origin = aim + 9 * eye if ortho else eye
        assert (np.diff(hit_distances(triangles, origin, aim - origin)) <= 1e-6).all()


@pytest.mark.parametrize("wrap", [list, p3d.group3d])
def test_a_shape_in_several_views_is_flattened_once(wrap):
    world = p3d.group3d([CUBE, CUBE.move_x(2)])
    views = [p3d.View(CAMERA, area, wrap([world, p3d.cone("red", 1, 1)])) for area in p3d.split(2)]
    first, second = new_compiler().compile(views, (8, 8), p3d.default_rendering).views
    assert [batch.triangle_count for batch in first.batches if batch in second.batches] == [24]
    assert len(drawn(first)) == len(drawn(second)) == 24 + 62


def test_moving_a_cached_shape_keeps_its_arrays():
    world, compiler = (
        p3d.cached3d([p3d.polygon3d("red", TRIANGLE), *[CUBE.move_x(k) for k in range(9)]]),
        new_compiler(),
    )
    before, after = (view_of(world.move_y(y), compiler=compiler).batches for y in (0, 5))
    assert [(b.mesh, b.instances) for b in before] == [(b.mesh, b.instances) for b in after]
    assert [batch.transform[1, 3] for batch in after] == [5, 5]


@pytest.mark.parametrize("alpha", [1, 0.5])
def test_what_a_frame_does_not_draw_is_let_go(alpha):
    compiler = new_compiler()
    batch = view_of(p3d.cached3d(p3d.polygon3d("red", TRIANGLE)).fade(alpha), compiler=compiler).batches[0]
    held = weakref.ref(batch.mesh)
    del batch
    assert held() is not None
    view_of(CUBE, compiler=compiler)
    gc.collect()
    assert held() is None


def test_the_last_background_wins_and_white_is_the_default():
    assert view_of([]).background.color == p3d.white
    assert view_of([p3d.background("red"), p3d.cached3d(p3d.background(None))]).background.color is None


def test_the_hud_keeps_its_order_with_its_own_move_and_fade():
    first, second = p3d.square("red", 4), p3d.square("blue", 6)
    inner = p3d.cached3d(p3d.hud(first).move_x(5)).rotate(9, 9, 9).scale(2).fade(0.5)
    hud = view_of([inner, p3d.hud(second)]).hud
    assert [shape.polygons() for shape in hud] == [first.move_x(5).fade(0.5).polygons(), second.polygons()]


@pytest.mark.parametrize(("culling", "sides"), [(True, 3), (False, 6)])
def test_a_wireframe_has_the_edges_of_polygons_and_no_diagonals(culling, sides):
    (batch,) = view_of(CUBE, rendering=p3d.Rendering(wireframe=True, backface_culling=culling)).batches
    assert batch.triangle_count == sides * 4 * 2


def test_a_frame_can_be_pickled():
    view = view_of([CUBE.fade(0.5), p3d.textured_cube(p3d.checker("red", "blue"), 1)])
    again = pickle.loads(pickle.dumps(view))
    assert np.array_equal([face[0] for face in drawn(view)], [face[0] for face in drawn(again)])
    assert [(b.mesh.key, b.instances.key) for b in view.batches] == [
        (b.mesh.key, b.instances.key) for b in again.batches
    ]
