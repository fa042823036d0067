"""Of faces that overlap in one plane, the later in the list is in the higher layer."""

import itertools
import pickle

import numpy as np
import pytest

import p3d
from p3d_core._frame.coplanar import conflicts
from p3d_core._frame.coplanar.sweep import overlapping
from support.frames import CAMERA, new_compiler, view_of

SQUARE = [(-0.5, 0, 0.5), (0.5, 0, 0.5), (0.5, 0, -0.5), (-0.5, 0, -0.5)]
# Each fills the unit square at Y = 0, seen from above; and the depth that it reaches down to.
KINDS = [
    (lambda color: p3d.plane(color, 1, 1), 0),
    (lambda color: p3d.polygon3d(color, SQUARE), 0),
    (lambda color: p3d.mesh(color, SQUARE, [(0, 1, 2, 3)]), 0),
    (lambda color: p3d.cube(color, 1).move_y(-0.5), 1),
]


def layers_in(view):
    """The layers of each leaf, which is known by its red."""
    found = {}
    for batch in (*view.batches, *view.culled):
        tints = [1] if batch.mesh.colors is None else batch.mesh.colors[batch.faces().ravel(), 0]
        for red in np.unique(np.outer(batch.instances.colors[:, 0], tints)):
            found.setdefault(round(255 * red), set()).add(batch.depth_layer)
    assert all(len(layers) == 1 for layers in found.values())
    return [min(found[red]) for red in sorted(found)]


def layers(shapes):
    return layers_in(view_of(shapes))


def color(number):
    return (number + 2, 9, 9)


def random_leaves(rng, count, room):
    """Leaves on a lattice, and for each its faces: an axis, a direction, and a box in whole numbers."""
    leaves, faces = [], []
    for number in range(count):
        make, depth = KINDS[rng.integers(len(KINDS))]
        size, top = rng.integers(1, 4, 3), rng.integers(0, (room, 3, room))
        low, high = top - size * (1, depth, 1), top
        shape = (
            make(color(number)).scale(*size.tolist()).move(top[0] - size[0] / 2, top[1], top[2] - size[2] / 2)
        )
        sides = itertools.product(range(3), (-1, 1)) if depth else [(1, 1)]
        if both := rng.random() < 0.15:
            shape = shape.material(two_sided=True)
        leaves.append(shape)
        faces.append([(axis, way, both, (high if way > 0 else low)[axis], low, high) for axis, way in sides])
    return leaves, faces


def overlap(first, second):
    return any(
        axis == other_axis
        and at == other_at
        and (way == other_way or both or other_both)
        and all(max(low[k], other_low[k]) < min(high[k], other_high[k]) for k in range(3) if k != axis)
        for axis, way, both, at, low, high in first
        for other_axis, other_way, other_both, other_at, other_low, other_high in second
    )


def fewest_layers(faces):
    result = []
    for own in faces:
        result.append(
            max(
                [layer + 1 for layer, each in zip(result, faces, strict=False) if overlap(each, own)],
                default=0,
            )
        )
    return result


def randomly_grouped(rng, leaves):
    if len(leaves) == 1:
        shapes = leaves
    else:
        cut = rng.integers(1, len(leaves))
        shapes = [randomly_grouped(rng, leaves[:cut]), randomly_grouped(rng, leaves[cut:])]
    wrappers = [p3d.group3d, p3d.group3d, p3d.cached3d, lambda each: p3d.instances(each, [(0, 0, 0)])]
    return wrappers[rng.integers(4)](shapes)


def randomly_placed(rng, shape):
    scale = 10.0 ** rng.choice([-6, 0, 6])
    turned = shape.rotate(rng.uniform(-180, 180, 3)) if rng.random() < 0.6 else shape
    mirrored = turned.scale(scale, scale, scale * rng.choice([-1, 1]))
    return mirrored.move(*(scale * rng.choice([0, 1e7]) * rng.normal(size=3)))


@pytest.mark.parametrize("seed", range(40))
def test_loose_leaves_get_the_fewest_layers_at_any_scale_and_place(seed):
    rng = np.random.default_rng(seed)
    leaves, faces = random_leaves(rng, *((150, 16) if seed % 4 == 0 else (14, 4)))
    assert layers(randomly_placed(rng, p3d.group3d(leaves))) == fewest_layers(faces)


@pytest.mark.parametrize("seed", range(60))
def test_the_later_is_higher_through_any_groups(seed):
    rng = np.random.default_rng(seed)
    leaves, faces = random_leaves(rng, 16, 4)
    found = layers(randomly_placed(rng, randomly_grouped(rng, leaves)))
    pairs = [(a, b) for a, b in itertools.combinations(range(16), 2) if overlap(faces[a], faces[b])]
    assert pairs
    assert all(found[a] < found[b] for a, b in pairs)


def test_layers_depend_on_neither_earlier_frames_nor_pickling():
    rng, compiler = np.random.default_rng(0), new_compiler()
    leaves, faces = random_leaves(rng, 120, 12)
    for _ in range(12):
        row, (others, other_faces) = rng.integers(120), random_leaves(rng, 120, 12)
        leaves[row], faces[row] = others[row], other_faces[row]
        assert layers_in(view_of(leaves, compiler=compiler)) == fewest_layers(faces)
    assert layers(pickle.loads(pickle.dumps(leaves))) == fewest_layers(faces)


def test_copies_of_instances_are_ordered_among_themselves():
    places = [(0, 0, 0), (0.5, 0, 0), (5, 0, 0), (1.2, 0, 0)]
    tiles = p3d.instances(p3d.plane("white", 1, 1), places, colors=[color(k) for k in range(4)])
    assert layers(tiles) == [0, 1, 0, 2]


def test_a_cached_group_that_stands_twice_gets_a_layer_for_each_place():
    rug = p3d.cached3d(p3d.plane("red", 1, 1))
    view = view_of([rug, p3d.plane("green", 9, 9), rug.move_x(2)])
    found = {batch.depth_layer: batch.matrices()[0, 0].tolist() for batch in (*view.batches, *view.culled)}
    assert found == {0: [1, 0, 0, 0], 1: [9, 0, 0, 0], 2: [1, 0, 0, 2]}


def test_faces_back_to_back_need_an_order_only_if_a_back_shows():
    pair = p3d.cached3d([p3d.plane(color(0), 1, 1), p3d.plane(color(1), 1, 1).rotate_x(180)])
    assert layers(pair) == [0, 0]
    assert layers(pair.material(two_sided=True)) == [0, 1]


def test_a_translucent_face_is_ordered_too():
    assert layers([p3d.plane(color(0), 9, 9), p3d.plane(color(1), 1, 1).fade(0.5)]) == [0, 1]


def test_a_band_shows_on_a_pole_and_a_ball_on_its_twin():
    assert layers([p3d.cylinder(color(0), 1, 9), p3d.cylinder(color(1), 1, 1)]) == [0, 1]
    assert layers([p3d.sphere(color(0), 1), p3d.sphere(color(1), 1)]) == [0, 1]


def test_a_speck_shows_on_a_huge_ground():
    speck = p3d.plane(color(1), 0.01, 0.01).move(7, 0, 3)
    assert layers([p3d.box(color(0), 1e5, 1, 1e5).move_y(-0.5), speck]) == [0, 1]


def test_a_box_that_is_scaled_flat_is_ordered():
    assert layers([p3d.cube(color(0), 2).move_y(-1), p3d.box(color(1), 1, 0, 1)]) == [0, 1]


def test_hexagons_that_only_touch_stay_in_one_batch():
    tiles = [
        p3d.cylinder(color(9 * x + z), 1, 1, segments=6).move(3**0.5 * (x + z / 2), 0, 1.5 * z)
        for x in range(9)
        for z in range(9)
    ]
    assert layers(tiles) == [0] * 81


def test_faces_of_one_look_need_no_order():
    scene = [p3d.plane(color(0), 2, 2), p3d.plane(color(0), 1, 1), p3d.plane(color(1), 1, 1).move_y(1)]
    assert layers(scene) == [0, 0]


def test_a_pile_stops_rising_at_the_limit():
    assert layers([p3d.plane(color(k), 1, 1) for k in range(120)]) == [min(k, 100) for k in range(120)]


def test_what_is_not_finite_leaves_the_rest_in_order():
    bad = [p3d.plane(color(7), 1, 1).move_x(np.inf), p3d.polygon3d(color(8), [(np.nan, 0, 0), *SQUARE])]
    with pytest.warns(p3d.P3dWarning):
        assert layers([p3d.cached3d([p3d.plane(color(0), 2, 2), bad]), bad, p3d.plane(color(1), 1, 1)]) == [
            0,
            1,
        ]


@pytest.mark.parametrize("own", [[0], [1], [2], [0, 2]])
def test_a_view_s_own_shapes_are_ordered_against_those_that_views_share(own):
    shared = [p3d.plane(color(k), 1, 1) for k in range(3)]
    scenes = [[p3d.plane(color(k), 2, 2) if k in own else shared[k] for k in range(3)] for _ in range(2)]
    views = [p3d.View(CAMERA, area, scene) for area, scene in zip(p3d.split(2), scenes, strict=True)]
    for view in new_compiler().compile(views, (8, 8), p3d.default_rendering).views:
        assert layers_in(view) == [0, 1, 2]


@pytest.mark.parametrize("seed", range(60))
def test_the_later_is_higher_in_a_scene_of_few_shapes(seed):
    rng = np.random.default_rng(seed)
    leaves, faces = random_leaves(rng, 3, 2)
    found = layers(randomly_placed(rng, p3d.group3d(leaves)))
    assert max(found) <= 2
    assert all(
        found[a] < found[b] for a, b in itertools.combinations(range(3), 2) if overlap(faces[a], faces[b])
    )


def floor_of_tiles(paint, side):
    """A mesh of `side` × `side` unit squares."""
    x, z = np.divmod(np.arange(side * side), side)
    points = (np.column_stack([x, 0 * x, z])[:, None] + SQUARE).reshape(-1, 3)
    return p3d.mesh(paint, points, np.arange(len(points)).reshape(-1, 4))


def test_large_meshes_that_lie_in_one_plane_are_ordered_however_many_they_are():
    assert layers([floor_of_tiles(color(k), 32 + k % 2).move_x(25 * k) for k in range(40)]) == [*range(40)]


def test_large_meshes_that_only_cross_get_few_layers():
    crossing = [floor_of_tiles(color(k), 32 + k).move(-9, 0, -9).rotate(4 * k, 0, 0) for k in range(20)]
    assert layers(crossing) == [0] * 20


def test_chunks_that_only_touch_stay_in_one_layer():
    def chunk(k):
        water = p3d.plane(color(k), 1, 1).move_y(0.75).material(two_sided=True)
        return p3d.cached3d([p3d.cube(color(k), 1), water]).move(k % 8, 0, k // 8)

    assert layers([chunk(k) for k in range(64)]) == [0] * 64


def test_a_shape_that_stands_on_the_ground_stays_in_its_layer():
    assert layers([p3d.plane(color(0), 9, 9), p3d.cube(color(1), 1).rotate_y(20).move_y(0.5)]) == [0, 0]


def test_copies_of_a_box_are_ordered_among_themselves():
    places = [(0, 0, 0), (0.5, 0, 0), (1.5, 0, 0)]
    assert layers(p3d.instances(p3d.cube("white", 1), places, colors=[color(k) for k in range(3)])) == [
        0,
        1,
        0,
    ]


def test_very_many_copies_are_still_ordered_against_the_ground():
    places = np.column_stack([np.arange(60_000), np.zeros((60_000, 2))])
    assert layers([p3d.plane(color(0), 9, 9), p3d.instances(p3d.plane(color(1), 1, 1), places)]) == [0, 1]


@pytest.mark.parametrize("seed", range(12))
def test_the_sweep_finds_every_pair_of_boxes_that_overlap(seed):
    rng = np.random.default_rng(seed)
    low = rng.uniform(0, 30, (3, 500)) * rng.choice([0.1, 1], (3, 1)) + rng.choice([0, -1e9])
    high = low + rng.choice([0.01, 1, 2, 40], (3, 500), p=[0.2, 0.5, 0.28, 0.02])
    groups = rng.integers(0, 4, 500) if seed % 2 else None
    apart = ((low[:, :, None] >= high[:, None]) | (high[:, :, None] <= low[:, None])).any(axis=0)
    expected = np.argwhere(np.triu(~apart, 1) & (True if groups is None else groups[:, None] == groups))
    assert np.array_equal(np.unique(np.sort(overlapping(low, high, groups), axis=0).T, axis=0), expected)


@pytest.mark.parametrize("seed", range(8))
def test_one_polygon_that_overlaps_is_found_among_many_that_touch(seed):
    rng = np.random.default_rng(seed)
    tiles = [p3d.polygon3d(color(k), SQUARE).move(k % 12, 0, k // 12) for k in range(144)]
    assert layers(randomly_placed(rng, p3d.group3d(tiles))) == [0] * 144
    patch = p3d.polygon3d(color(144), SQUARE[:3]).scale(0.3).move(*rng.integers(0, 12, 3) * (1, 0, 1))
    assert layers(randomly_placed(rng, p3d.group3d([tiles, patch]))) == [0] * 144 + [1]


def test_shapes_of_no_size_are_drawn_without_complaint():
    dots = [p3d.polygon3d(color(k), [(0, 0, 0)] * 3) for k in range(120)]
    specks = [p3d.cube(color(k + 120), 0) for k in range(120)]
    assert layers(dots) == layers(specks) == [0] * 120
    assert layers([dots, specks]) == [0] * 240


@pytest.mark.filterwarnings("ignore::p3d.P3dWarning")
@pytest.mark.parametrize("seed", range(30))
def test_extreme_numbers_leave_the_layers_in_range(seed):
    rng = np.random.default_rng(seed)
    leaves, _ = random_leaves(rng, rng.choice([4, 150]), 6)
    extremes = [0, 1e-300, 1e-30, 1e30, -1e150, 1.7e308, -1.7e308, np.inf, np.nan]
    for row in rng.integers(len(leaves), size=rng.choice([2, 200])):
        numbers = np.where(rng.random(3) < 0.5, rng.choice(extremes, 3), 1).tolist()
        leaves[row] = leaves[row].move(*numbers) if rng.random() < 0.5 else leaves[row].scale(*numbers)
    view = view_of([leaves, p3d.cached3d(leaves[:20]), p3d.cube("red", 1)])
    assert {batch.depth_layer for batch in (*view.batches, *view.culled)} <= {*range(101)}
    assert view.batches


@pytest.mark.parametrize("floor", [make for make, _ in KINDS])
@pytest.mark.parametrize("rug", [make for make, _ in KINDS[:3]])
@pytest.mark.parametrize("others", [0, 40])
def test_a_wide_floor_stays_under_an_earlier_rug_that_is_lifted(floor, rug, others):
    floor, rug = floor(color(1)).scale(4000, 1, 4000), rug(color(0))
    posts = [p3d.mesh(color(2), SQUARE, [(0, 1, 2, 3)]).move_y(-2 - k) for k in range(others)]
    assert layers([rug, floor, *posts])[:2] == [0, 1]
    assert layers([rug.move_y(0.001), floor, *posts])[:2] == [0, 0]


@pytest.mark.parametrize("seed", range(4))
def test_a_large_scene_that_changes_gets_the_layers_of_a_first_frame(seed):
    rng, compiler = np.random.default_rng(seed), new_compiler()
    leaves = [p3d.cached3d(each) for each in random_leaves(rng, 60, 12)[0]]
    for _ in range(12):
        moved, a, b = rng.integers(len(leaves), size=3)
        leaves[moved] = leaves[moved].move(*rng.integers(-1, 2, 3).tolist())
        leaves[a], leaves[b] = leaves[b], leaves[a]
        shapes = leaves[rng.integers(3) :]
        expected = layers(shapes)
        assert layers_in(view_of(shapes, compiler=compiler)) == expected
        assert max(expected) > 0


def test_what_moves_over_a_world_of_tiles_has_only_its_own_corner_searched(monkeypatch):
    # They overlap, but no two have a face in one plane.
    tiles = [p3d.cached3d(p3d.cube(color(k), 1.3 + k / 1000)).move(k % 10, 0, k // 10) for k in range(100)]
    compiler, searched = new_compiler(), []
    view_of(tiles, compiler=compiler)
    search = conflicts._in_shared_planes
    monkeypatch.setattr(
        conflicts, "_in_shared_planes", lambda each: searched.append(len(each)) or search(each)
    )
    for step in range(1, 4):
        view_of([*[p3d.cube("red", 0.2).move(4, 0.5, step)] * step, *tiles], compiler=compiler)
    assert max(searched) < 10
