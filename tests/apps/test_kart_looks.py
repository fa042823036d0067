"""How the karts, the items and their effects are drawn."""

import copy

import numpy as np
import pytest

import p3d
from p3d_apps.kart import _icons, _kart_meshes, _models, _rotations
from p3d_apps.kart._cameras import Rig
from p3d_apps.kart._courses import COURSES, MEADOW
from p3d_apps.kart._effects import TIER_COLORS, Effects
from p3d_apps.kart._items import BOX_SECONDS
from p3d_apps.kart._karts import DRIFT_TIERS, yaw_of
from p3d_apps.kart._race import new_race, step


def placed(course, distances, offset=0, height=0):
    race = new_race(course, 1, 1)
    for kart, distance in zip(race.karts, distances, strict=True):
        kart.x, kart.y, kart.z = course.track.point(distance, offset, course.ramp(distance) + height)
        kart.place, kart.road = kart.place._make((distance, offset, height)), course.track.at(distance)
        kart.yaw = yaw_of(kart.road.forward.x, kart.road.forward.z) + 40 * kart.number
    return race


def heights(course, points):
    places = [course.track.locate(point) for point in points]
    return np.array([place.height - course.ramp(place.distance) for place in places])


def shadow_corners(race):
    return [point for face in _models.Karts(race)._shadows.polygons() for point in face.points]


def test_angles_turn_a_shape_as_the_matrix_does_even_at_a_quarter_turn():
    random = np.random.default_rng(1)
    ups = np.vstack([[(0, 1, 0), (0, 1, 0), (0, 1, 0.3)], random.uniform((-1, 1, -1), (1, 2, 1), (20, 3))])
    frames = _rotations.standing(ups, np.array([90, -90, 90, *random.uniform(-400, 400, 20)]))
    shape = p3d.box(p3d.red, 1, 2, 3)
    for frame, angles in zip(frames, _rotations.angles_of(frames), strict=True):
        assert np.allclose(shape.rotate(*angles).triangles(), shape.triangles() @ frame.T, atol=1e-5)


@pytest.mark.parametrize("course", COURSES.values(), ids=COURSES)
def test_wheels_stand_on_banks_and_the_ramp(course):
    race = placed(course, [*range(130, 400, 40), course.jump - 4], offset=3)
    hubs = _models.Karts(race)._shapes(list(range(8)))[8].triangles().reshape(32, -1, 3).mean(axis=1)
    assert np.allclose(heights(course, hubs), np.tile(_kart_meshes.HUBS[:, 1], 8), atol=0.06)


@pytest.mark.parametrize("course", COURSES.values(), ids=COURSES)
def test_shadows_stay_just_over_the_road_in_a_jump_and_miss_the_gap(course):
    corners = shadow_corners(placed(course, [*range(130, 400, 40), course.jump - 4], offset=-3, height=2))
    over = heights(course, corners)
    assert 0 < over.min() <= over.max() < 0.16
    assert shadow_corners(placed(course, [course.jump + 5] * 8, height=2)) == []


def test_a_shadow_darkens_what_is_under_it_and_has_a_soft_edge():
    shapes = [p3d.plane((200, 100, 0), 9, 9).glowing(), _kart_meshes.SHADOW.move_y(0.07)]
    with p3d.Canvas((41, 41), "software") as canvas:
        row = canvas.draw(shapes, p3d.camera((0, 9, 0.01), (0, 0, 0), ortho=3))[20, 20:].astype(int)
    red, green = row[:, 0], row[:, 1]
    assert 80 < red[0] < 120 and red[-1] == 200 and 0 <= np.diff(red).min() <= np.diff(red).max() < 25
    assert np.allclose(red / green, 2, atol=0.2)


@pytest.mark.parametrize("behind", [2.2, 4.4])
def test_a_kart_just_behind_fades_from_the_view_of_the_one_ahead_only(behind):
    race, screen = placed(MEADOW, [40, 40 - behind, *range(100, 400, 50)]), p3d.Screen(160, 90)
    race.karts[1].yaw = race.karts[0].yaw
    cameras = {k: Rig().after(race.karts[k], 0).camera(screen, 5) for k in (0, 1)}
    karts = _models.Karts(race)
    solid = [[body in seen for body in karts._bodies[:2]] for seen in karts.seen(cameras)]
    assert solid == [[True, False], [True, True]]


def test_a_taken_box_is_gone_until_it_is_back():
    race, counts = new_race(MEADOW, 1, 1), []
    for left in (0, BOX_SECONDS / 2, 0.05):
        race.items.boxes[0] = left
        counts.append(len(_models._boxes(race).triangles()) // 12)
    assert counts == [12, 11, 12]


@pytest.mark.parametrize(("charge", "color"), list(zip((0, *DRIFT_TIERS), TIER_COLORS, strict=True)))
def test_sparks_have_the_colour_of_the_boost_earned(charge, color):
    race, effects = new_race(MEADOW, 1, 1), Effects()
    race.karts[0].drift, race.karts[0].charge = 1, charge
    effects.update(race, 1 / 60)
    assert {tuple(face.color) for face in effects.shape().polygons()} == {color}


def test_a_copy_of_the_effects_goes_on_alike():
    race, effects = new_race(MEADOW, 1, 1), Effects()
    twin, seen = copy.deepcopy(effects), 0
    for _ in range(600):
        step(race, {}, 1 / 60)
        effects.update(race, 1 / 60)
        twin.update(race, 1 / 60)
        assert np.array_equal(effects.sparks.positions, twin.sparks.positions)
        seen += effects.sparks.alive
    assert seen > 100


@pytest.mark.parametrize("item", ["boost", "banana", "rocket"])
def test_an_icon_is_about_100_across(item):
    points = np.vstack([leaf.points for leaf in _icons.item_icon(item).polygons()])
    assert 40 < abs(points).max() <= 52
