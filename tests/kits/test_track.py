"""`Track` and `Laps`, against the geometry of a circle."""

import math
import random

import numpy as np
import pytest

import p3d
from p3d_kits import Laps, Track

R = 50
ANGLES = np.linspace(0, math.tau, 24, endpoint=False)
# From +X towards −Z: a left turn, whose right side is the outside.
CIRCLE = np.column_stack([R * np.cos(ANGLES), 0 * ANGLES, -R * np.sin(ANGLES)])
EIGHT = np.column_stack([60 * np.sin(ANGLES), 5 * np.cos(ANGLES), 30 * np.sin(2 * ANGLES)])


@pytest.mark.parametrize("angle", [0, 1, 4, -2, 9])
def test_a_banked_circle(angle):
    track, c, s, lean = Track(CIRCLE, 10, 20), math.cos(angle), math.sin(angle), math.radians(20)
    assert track.length == pytest.approx(math.tau * R, rel=1e-4)
    here = track.at(R * angle)
    assert here.position == pytest.approx((R * c, 0, -R * s), abs=0.02)
    assert here.forward == pytest.approx((-s, 0, -c), abs=1e-3)
    assert here.up == pytest.approx((-c * math.sin(lean), math.cos(lean), s * math.sin(lean)), abs=1e-3)
    assert (here.width, here.curvature) == pytest.approx((10, 1 / R), rel=0.01)
    outside = ((R + 3) * c, 3 * math.tan(lean) + 2, -(R + 3) * s)
    assert track.point(R * angle, 3, 2) == pytest.approx(outside, abs=0.02)
    assert track.locate(outside)[1:] == pytest.approx((3, 2), abs=0.01)


def test_a_right_turn_has_a_negative_curvature():
    assert Track(CIRCLE[::-1]).at(30).curvature == pytest.approx(-1 / R, rel=0.01)


def test_each_point_has_its_own_width():
    widths = [8, 14] * 12
    track = Track(CIRCLE, widths)
    assert [track.at(R * angle).width for angle in ANGLES] == pytest.approx(widths, abs=0.02)


def test_locate_reverses_point_on_a_hilly_crossing():
    track, chance = Track(EIGHT, 8, 10), random.Random(1)
    for _ in range(200):
        distance, offset, height = chance.uniform(0, track.length), chance.uniform(-4, 4), chance.random()
        for near in (None, distance + chance.uniform(-5, 5)):
            place = track.locate(track.point(distance, offset, height), near)
            assert 0 <= place.distance < track.length
            assert abs(math.remainder(place.distance - distance, track.length)) < 0.01
            assert place[1:] == pytest.approx((offset, height), abs=0.01)


def test_near_keeps_a_car_that_falls_from_a_bridge_on_its_own_stretch():
    track = Track(EIGHT)
    assert track.locate((0, -4, 0)).height == pytest.approx(1, abs=0.01)
    assert track.locate((0, -4, 0), near=2).height == pytest.approx(-9, abs=0.01)


@pytest.mark.parametrize(("part", "share"), [({}, 1), ({"start": -40, "end": 38.54}, 0.25)])
def test_the_road_is_a_ring(part, share):
    road = Track(CIRCLE, 10).shape(p3d.red, **part)
    camera = p3d.camera((0, 150, 0), (0, 0, 0), up=(0, 0, -1), fov=45)
    pixels = np.asarray(p3d.render([road, p3d.background(p3d.black)], camera, size=(300, 300)))
    pixel = 2 * 150 * math.tan(math.radians(22.5)) / 300
    assert (pixels[..., 0] > 20).sum() * pixel**2 == pytest.approx(share * math.tau * R * 10, rel=0.04)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: Track(CIRCLE[:2]), "3 or more"),
        (lambda: Track(CIRCLE[:, :2]), "3 or more"),
        (lambda: Track(CIRCLE * math.nan), "finite"),
        (lambda: Track([*CIRCLE, CIRCLE[0]]), "closes itself"),
        (lambda: Track([(0, 0, 0), (0, 5, 0), (9, 0, 9)]), "at one place"),
        (lambda: Track(CIRCLE, 0), "width"),
        (lambda: Track(CIRCLE, banking=[1, 2]), "banking must be one number or 24"),
        (lambda: Track(CIRCLE).shape("red", [(0, 0, 0)]), "across"),
        (lambda: Track(CIRCLE).shape("red", start=5, end=5), "beyond start"),
        (lambda: Laps(0), "length"),
    ],
)
def test_mistakes_are_named(mistake, words):
    with pytest.raises(ValueError, match=words):
        mistake()


@pytest.mark.parametrize(
    ("length", "way", "progress", "done"),
    [
        (100, range(0, 260, 10), 250, 2),
        (100, [5, 95, 5, 95, 5], 5, 0),
        (100, range(0, -260, -10), -250, 0),
        (100, [10, 60, 70, 80, 90, 0], 0, 0),
        (100, [*range(0, 120, 10), 100, 90], 90, 1),
        (30, [5, 19, 24, 29, 4], -1 + 5, 0),
    ],
)
def test_only_driving_round_earns_a_lap(length, way, progress, done):
    laps = Laps(length)
    for distance in way:
        laps = laps.after(distance % length)
    assert (laps.progress, laps.done) == (progress, done)
