"""The exact painter's order, against a ray caster, and `render3d_to_2d`."""

import math
from dataclasses import replace

import numpy as np
import pytest

import p3d
from p3d.backend import flat_polygons
from p3d_core._frame.painter_sort import bsp, occlusion, order
from p3d_core._frame.painter_sort.broad_phase import overlapping
from p3d_core._frame.painter_sort.graph import short_cycles, strong_components
from support.frames import new_compiler
from support.raycast import cast

SIZE = (96, 72)
SCREEN = p3d.Screen(800, 600)
CAMERA = p3d.camera((3, 4, 7), (0, 0, 0))
UNLIT = p3d.Rendering(p3d.Shading.NO_LIGHTING)


def polygons_of(shapes, camera=CAMERA, rendering=UNLIT):
    return flat_polygons(
        new_compiler().compile([p3d.View(camera, p3d.whole, shapes)], SIZE, rendering).views[0]
    )


def painted(polygons):
    """By counting crossings from each pixel's centre."""
    y, x = np.indices(SIZE[::-1]) + 0.5
    pixels = np.full((*x.shape, 3), 255.0)
    for polygon in polygons:
        inside = np.zeros(x.shape, bool)
        for (x0, y0), (x1, y1) in zip(polygon.points, np.roll(polygon.points, -1, axis=0), strict=True):
            if y0 != y1:
                inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
        pixels[inside] += polygon.color[3] * (255 * np.array(polygon.color[:3]) - pixels[inside])
    return pixels


def check(shapes, camera=CAMERA):
    """Each shape has one colour. Returns the polygons."""
    triangles = [shape.triangles() for shape in shapes]
    colors = np.repeat([shape.polygons()[0].color for shape in shapes], list(map(len, triangles)), axis=0)
    hits, polygons = cast(np.concatenate(triangles), camera, SIZE), polygons_of(shapes, camera)
    expected = np.where(hits.face[..., None] >= 0, colors[hits.face], 255)
    assert (hits.face >= 0).sum() > 50
    assert np.abs(painted(polygons) - expected)[hits.sure].max() < 0.6
    return polygons


def sticks():
    return [
        p3d.box(color, 5, 0.4, 0.1).rotate(0, 12, 0).move(0, -0.8, 0).rotate(0, 0, 120 * k)
        for k, color in enumerate([p3d.red, p3d.green, p3d.blue])
    ]


def test_a_small_box_anywhere_on_a_large_floor_is_on_top_and_nothing_is_cut():
    boxes = [
        p3d.cube((40 * k, 90, 0), 0.8).move(x, 0.4, z) for k, (x, z) in enumerate([(-3, -4), (1, 3), (0, 0)])
    ]
    polygons = check([p3d.plane(p3d.gray, 60, 60), *boxes])
    assert len(polygons) == len({each.face for each in polygons})


def test_a_rug_just_above_a_later_wide_floor_shows():
    check([p3d.plane(p3d.red, 4, 4).move_y(0.0001), p3d.plane(p3d.gray, 1000, 1000)])


def test_boxes_that_cut_through_each_other():
    check([p3d.box(p3d.red, 4, 1, 1), p3d.box(p3d.blue, 1, 3, 2).rotate(20, 30, 10)])


def test_three_sticks_in_a_ring_take_few_cuts():
    polygons = check(sticks(), p3d.camera((0, 0, 6), (0, 0, 0)))
    assert 1 <= len(polygons) - len({each.face for each in polygons}) <= 4


@pytest.mark.parametrize("seed", range(12))
def test_random_boxes_at_any_scale_and_from_inside_the_crowd(seed):
    rng, size = np.random.default_rng(seed), [1, 1e-3, 1e4][seed % 3]
    boxes = [
        p3d.box(rng.uniform(0, 250, 3), *rng.uniform(0.2, 4, 3))
        .rotate(*rng.uniform(0, 360, 3))
        .move(*rng.uniform(-2, 2, 3))
        for _ in range(14)
    ]
    eye = p3d.Vec3(3, 4, 7) * (size if seed < 8 else size / 3)
    camera = p3d.camera(eye, (0, 0, 0), near=0.5 * size, far=10 * size, ortho=7 * size * (seed % 4 == 1))
    check([box.scale(-size if seed == 5 else size) for box in boxes], camera)


def test_blocks_that_touch_are_not_cut():
    rng = np.random.default_rng(1)
    cells = np.argwhere(rng.random((4, 3, 4)) < 0.6) - 1.5
    polygons = check([p3d.cube(rng.uniform(0, 250, 3), 1).move(*cell).rotate(0, 17, 0) for cell in cells])
    assert len(polygons) == len({each.face for each in polygons})


def test_round_solids_that_pierce_each_other_and_a_floor():
    ring = p3d.torus(p3d.red, 1.6, 0.4, segments=10).rotate(40, 0, 0)
    check(
        [
            ring,
            p3d.sphere(p3d.blue, 1.4, segments=10),
            p3d.cylinder(p3d.green, 0.5, 5, segments=9),
            p3d.plane(p3d.gray, 5, 5),
        ]
    )


def test_a_concave_polygon_is_one_piece_until_it_is_cut():
    comb = [
        (-3, -2),
        (3, -2),
        (3, 2),
        (2, 2),
        (2, -1),
        (0.5, -1),
        (0.5, 2),
        (-0.5, 2),
        (-0.5, -1),
        (-2, -1),
        (-2, 2),
        (-3, 2),
    ]
    shape = p3d.polygon3d(p3d.red, [(x, y, 0) for x, y in comb])
    assert [len(each.points) for each in check([shape])] == [12]
    check([shape, p3d.plane(p3d.blue, 20, 20).move_y(0.5)])


def test_a_bent_quad_is_two_triangles():
    quad = p3d.mesh(p3d.red, [(-2, 0, 2), (2, 1, 2), (2, 0, -2), (-2, 1, -2)], [(0, 1, 2, 3)])
    assert [len(each.points) for each in check([quad])] == [3, 3]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("layers", "color"), [((0, 0), p3d.red), ((1, 0), p3d.red), ((2, 3), p3d.blue)])
def test_of_two_faces_in_one_plane_the_higher_layer_shows_or_else_the_smaller(step, layers, color):
    shapes = [shape.rotate(10, 20, 30) for shape in (p3d.plane(p3d.red, 1, 1), p3d.plane(p3d.blue, 5, 5))]
    views = [new_compiler().compile([p3d.View(CAMERA, p3d.whole, [s])], SIZE, UNLIT).views[0] for s in shapes]
    batches = [replace(view.batches[0], depth_layer=k) for view, k in zip(views, layers, strict=True)]
    polygons = flat_polygons(replace(views[0], batches=tuple(batches[::step])))
    assert painted(polygons)[36, 48] == pytest.approx(color)


def tangle(count, seed=0):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(-2.5, 2.5, (count, 3, 3))
    return [p3d.polygon3d(rng.uniform(0, 250, 3), each.tolist()) for each in corners]


@pytest.mark.parametrize("seed", range(4))
def test_a_tangle_of_triangles_through_a_ball_and_a_floor(seed):
    camera = p3d.camera((3, 4, 7) if seed < 2 else (1, 1, 2), (0, 0, 0), ortho=7 * (seed == 1), near=0.1)
    check([*tangle(90, seed), p3d.sphere(p3d.red, 1.5, segments=12), p3d.plane(p3d.gray, 7, 7)], camera)


def test_a_decal_stays_on_its_face_in_a_tangle():
    floor, rug = p3d.plane(p3d.gray, 7, 7), p3d.plane(p3d.red, 5, 5).rotate_y(20)
    pixels = painted(polygons_of([*tangle(90), floor, rug]))
    assert np.array_equal(pixels.round(), painted(check([*tangle(90), floor, rug.move_y(1e-4)])).round())
    assert (pixels.round() == p3d.red).all(axis=2).sum() > 50


def test_a_tangle_compares_no_pieces_in_pairs(monkeypatch):
    compared, occlusions = [], order.occlusions
    monkeypatch.setattr(order, "occlusions", lambda *args: compared.append(len(args[0])) or occlusions(*args))
    assert len(polygons_of([each.material(two_sided=True) for each in tangle(100)])) > 1000
    assert compared == [100]


@pytest.mark.parametrize("edges", [1, 3000])
def test_cutting_may_give_way_to_the_tree_at_any_round(monkeypatch, edges):
    monkeypatch.setattr(order, "_FREE_EDGES", edges)
    monkeypatch.setattr(order, "_EDGE_GROWTH", 0)
    check([*tangle(30), *sticks(), p3d.torus(p3d.red, 1.6, 0.4, segments=10)])


@pytest.mark.parametrize("module", [bsp, occlusion])
def test_too_many_crossings_or_cuts_are_refused(monkeypatch, module):
    monkeypatch.setattr(module, "MAX_FLAT_CUTS", 100)
    with pytest.raises(p3d.LimitExceeded, match=r"cross .* 100 .* vector picture"):
        polygons_of(tangle(90))


def test_every_one_of_hundreds_of_lamps_lights_a_face():
    lamps = p3d.instances(p3d.point_light(p3d.white, 2 / 400), [(0, 2, 0)] * 400)
    floor = p3d.plane((200, 100, 0), 1, 1).material(specular=0)
    (seen,) = p3d.render3d_to_2d(CAMERA, SCREEN, [floor, p3d.sun(strength=0), lamps]).polygons()
    assert seen.color == pytest.approx(np.multiply((200, 100, 0), 0.25 + 2 / 4), abs=0.01)


def test_glass_that_crosses_glass_blends_in_the_right_order_on_both_sides():
    panes = [
        p3d.plane(c, 4, 2).rotate(90, turn, 0).fade(0.5)
        for c, turn in (((255, 0, 0), 30), ((0, 0, 255), -30))
    ]
    pixels = painted(polygons_of(panes, p3d.camera((0, 0, 6), (0, 0, 0))))
    assert pixels[36, 40] == pytest.approx([191.25, 63.75, 127.5])
    assert pixels[36, 56] == pytest.approx([127.5, 63.75, 191.25])


def test_an_opaque_face_is_cut_sooner_than_a_translucent_one():
    polygons = polygons_of([p3d.plane(p3d.red, 1, 1).rotate(60, 0, 0).fade(0.5), p3d.plane(p3d.blue, 3, 3)])
    assert [each.color[3] for each in polygons] == [1, 0.5, 1]


def test_geometry_that_overflows_is_left_out():
    assert len(polygons_of([p3d.cube(p3d.red, 1), p3d.cube(p3d.red, 1e200).scale(1e100)])) == 3


def test_too_many_triangles_are_refused():
    with pytest.raises(p3d.LimitExceeded, match="vector picture"):
        polygons_of(p3d.instances(p3d.sphere(p3d.red, 1), np.zeros((5000, 3))))


@pytest.mark.parametrize("count", [1, 2, 3, 64, 700])
def test_the_tree_finds_each_pair_that_trying_all_finds(count):
    rng = np.random.default_rng(count)
    low, wanted = rng.integers(0, 100, (2, count)), rng.random(count) < 0.7
    high = low + rng.integers(0, 60, (2, count))
    found = [
        tuple(sorted(pair)) for a, b in overlapping(low, high, wanted) for pair in zip(a, b, strict=True)
    ]
    touch = (low[:, :, None] <= high[:, None]).all(axis=0)
    assert sorted(found) == list(
        map(tuple, np.argwhere(np.triu(touch & touch.T & (wanted | wanted[:, None]), 1)))
    )


@pytest.mark.parametrize("seed", range(10))
def test_knots_are_the_nodes_that_reach_each_other_and_cycles_are_real(seed):
    linked = (np.random.default_rng(seed).random((30, 30)) < 0.045) & ~np.eye(30, dtype=bool)
    edges, reach = np.argwhere(linked).T, np.linalg.matrix_power(linked + np.eye(30), 30) > 0
    numbers, cycles = strong_components(edges, 30), short_cycles(edges, 30)
    assert ((numbers == numbers[:, None]) == (reach & reach.T)).all()
    assert (numbers[edges[0]] <= numbers[edges[1]]).all()
    assert bool(cycles) == (len(set(numbers)) < 30)
    assert all(linked[np.roll(cycle, -1), cycle].all() for cycle in cycles)


def test_a_cube_is_three_polygons_at_its_projected_corners_in_the_default_light():
    cube = p3d.cube((200, 100, 50), 2)
    seen = p3d.render3d_to_2d(CAMERA, p3d.Screen(333.3, 250.5), cube).polygons()
    sun, found = np.array((1, 1.3, 0.6)) / math.hypot(1, 1.3, 0.6), {}
    for axis in range(3):
        face = next(each for each in cube.polygons() if all(point[axis] == 1 for point in each.points))
        corners = sorted(p3d.project(CAMERA, p3d.Screen(333.3, 250.5), point) for point in face.points)
        found[axis] = next(each for each in seen if np.allclose(sorted(each.points), corners))
        assert found[axis].color == pytest.approx(
            np.multiply((200, 100, 50), 0.25 + 0.75 * sun[axis]), abs=1e-4
        )
    assert len(seen) == 3


def test_a_floor_that_passes_behind_the_camera_ends_at_the_near_plane():
    camera = p3d.camera((0, 1, 0), (0, 1, -1), fov=90, near=0.5)
    (floor,) = p3d.render3d_to_2d(camera, SCREEN, p3d.plane(p3d.green, 4, 20)).polygons()
    assert np.allclose(sorted(floor.points), [(-1200, -600), (-60, -30), (60, -30), (1200, -600)])


def test_a_lamp_a_highlight_and_fog_follow_the_formula_at_the_centre():
    wall = p3d.plane((100, 50, 0), 1, 1).rotate(90, 0, 0).material(specular=0.2)
    scene = [wall, p3d.sun(strength=0), p3d.point_light(p3d.white, 2).move_z(2), p3d.fog((0, 0, 200), 0, 20)]
    (seen,) = p3d.render3d_to_2d(p3d.camera((0, 0, 5), (0, 0, 0)), SCREEN, scene).polygons()
    lit = np.array((100, 50, 0)) * (0.25 + 2 / 4) + 255 * 0.2 * 2 / 4
    assert seen.color == pytest.approx(0.75 * lit + 0.25 * np.array((0, 0, 200)))


def test_a_texture_gives_its_mean_and_the_hud_comes_last():
    scene = [
        p3d.hud(p3d.square(p3d.red, 10)),
        p3d.textured_cube(p3d.checker((200, 0, 0), (0, 100, 0)), 1).fade(0.5),
    ]
    seen = p3d.render3d_to_2d(CAMERA, SCREEN, scene, UNLIT).polygons()
    assert np.allclose(
        [(*each.color, each.alpha) for each in seen], [(100, 50, 0, 0.5)] * 3 + [(*p3d.red, 1)]
    )


def test_a_label_becomes_the_words_that_it_shows():
    camera, label = (
        p3d.camera((0, 0, 5), (0, 0, 0), ortho=4),
        p3d.label3d(p3d.black, "Hill", 1).move(0.5, 0.5, 0),
    )
    flat = p3d.hud(p3d.render3d_to_2d(camera, p3d.Screen(240, 160), label))
    words = p3d.hud(p3d.words(p3d.black, "Hill", size=40).move(20, 20))
    assert np.array_equal(*(np.asarray(p3d.render(each, camera, size=(240, 160))) for each in (flat, words)))


def test_a_wireframe_is_the_nine_edges_that_face_the_camera():
    edges = p3d.render3d_to_2d(CAMERA, SCREEN, p3d.cube(p3d.red, 2), p3d.Rendering(wireframe=True)).polygons()
    assert len({tuple(np.mean(each.points, axis=0).round()) for each in edges}) == 9


def test_nothing_gives_an_empty_group_and_a_wrong_argument_is_named():
    assert p3d.render3d_to_2d(CAMERA, SCREEN, []).polygons() == []
    with pytest.raises(TypeError, match="render3d_to_2d: screen"):
        p3d.render3d_to_2d(CAMERA, (800, 600), [])


def test_an_unlit_face_keeps_its_exact_colour():
    seen = p3d.render3d_to_2d(CAMERA, SCREEN, p3d.cube(p3d.blue, 1), UNLIT).polygons()
    assert {each.color for each in seen} == {p3d.blue}
