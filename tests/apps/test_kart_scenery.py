"""What is drawn agrees with what the karts feel."""

import numpy as np
import pytest

import p3d
from p3d_apps.kart._courses import COURSES, GAP, PAD_LENGTH, PAD_WIDTH, RAMP_LENGTH, VERGE
from p3d_apps.kart._scenery import FAR, moving, scenery

pytestmark = pytest.mark.parametrize("course", COURSES.values(), ids=COURSES)


def drop(course, distance, offset, height=5):
    """How far below the ground of the physics the first thing under that height is."""
    start = course.track.point(distance, offset, course.ramp(distance) + height)
    return p3d.cast(p3d.Ray(start, (0, -1, 0)), scenery(course)).distance - height


def edge(course):
    return course.track.at(0).width / 2 + VERGE


def test_the_road_is_where_karts_drive_and_nothing_stands_on_it(course):
    random = np.random.default_rng(1)
    ramp = course.jump - random.uniform(0, RAMP_LENGTH, 30)
    for distance in [*random.uniform(0, course.track.length, 900), *ramp]:
        offset = random.uniform(-1, 1) * (edge(course) - 0.1)
        if not course.is_gap(distance):
            assert abs(drop(course, distance, offset)) < 0.2, (distance, offset)


def test_walls_stand_where_karts_meet_them_and_nowhere_else(course):
    for distance in np.arange(0.7, course.track.length, 3.7):
        for side in (-1, 1):
            start, end = (
                course.track.point(distance, side * (edge(course) - way), course.ramp(distance) + 0.5)
                for way in (2, 0)
            )
            hit = p3d.cast(p3d.Ray(start, (end - start).normalized()), scenery(course))
            walled = hit is not None and abs(hit.distance - (end - start).length()) < 0.25
            assert walled == course.has_walls(distance), (distance, side)


def test_a_falling_kart_is_rescued_before_it_meets_anything(course):
    for distance in np.linspace(course.jump + 0.3, course.jump + GAP - 0.3, 8):
        for offset in np.linspace(-1, 1, 11) * (edge(course) + 4):
            assert drop(course, distance, offset) > 7, (distance, offset)
    for start, end in course.unfenced:
        for distance in np.arange(start + 1, end, 2):
            for offset in np.outer((-1, 1), edge(course) + np.array([1, 4, 8, 13])).ravel():
                assert drop(course, distance, offset) > 7, (distance, offset)


def test_boost_pads_show_where_they_work(course):
    def is_bright(distance, offset):
        at = course.track.point(distance, offset)
        camera = p3d.camera(course.track.point(distance, offset, 3), at, ortho=0.1)
        red, _, blue, _ = canvas.draw(scenery(course), camera)[1, 1]
        return red > 240 and blue < 120

    with p3d.Canvas((4, 4), "software") as canvas:
        for distance, offset in course.pads:
            for way in (-1, 1):
                assert is_bright(
                    distance + way * (PAD_LENGTH / 2 - 0.2), offset + way * (PAD_WIDTH / 2 - 0.2)
                )
                assert not is_bright(distance + way * (PAD_LENGTH / 2 + 0.3), offset + 1)
                assert not is_bright(distance, offset + way * (PAD_WIDTH / 2 + 0.2))


def test_the_far_plane_cuts_nothing_off(course):
    corners = p3d.group3d([scenery(course), moving(course, 0)]).triangles().reshape(-1, 3)
    for distance in np.arange(0, course.track.length, 50):
        assert np.linalg.norm(corners - course.track.point(distance), axis=1).max() < FAR
