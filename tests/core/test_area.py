import numpy as np
import pytest

import p3d
from support.frames import CAMERA, new_compiler


def frame_of(areas, size):
    return new_compiler().compile([p3d.View(CAMERA, area, []) for area in areas], size, p3d.default_rendering)


def coverage(rects, size):
    counts = np.zeros(size[::-1], int)
    for x, y, width, height in rects:
        counts[y : y + height, x : x + width] += 1
    return counts


def test_a_screen_is_centred_with_y_up():
    screen = p3d.area_screen(p3d.Screen(800, 600), p3d.split(2)[1])
    assert (screen.left, screen.right, screen.bottom, screen.top) == (-400, 400, -150, 150)


def test_split_goes_in_reading_order_and_rounds_half_up():
    quarters = [(0, 0, 3, 1), (3, 0, 2, 1), (0, 1, 3, 2), (3, 1, 2, 2)]
    assert [view.rect for view in frame_of(p3d.split(4), (5, 3)).views] == quarters
    assert [view.rect for view in frame_of(p3d.split(2), (5, 3)).views] == [(0, 0, 5, 1), (0, 1, 5, 2)]
    assert frame_of(p3d.split(3), (5, 3)).gaps == (quarters[3],)
    assert p3d.split(1) == [p3d.whole]


@pytest.mark.parametrize("strips", [3, 7, 10])
def test_neighbours_leave_no_gap_and_do_not_overlap(strips):
    areas = [p3d.Area(k / strips, 0, 1 / strips, 1) for k in range(strips)]
    for width in range(1, 40):
        assert (coverage([view.rect for view in frame_of(areas, (width, 2)).views], (width, 2)) == 1).all()


def test_gaps_are_exactly_what_no_view_covers():
    for areas in np.random.default_rng(3).uniform(0.01, 0.5, (20, 4, 4)):
        frame = frame_of([p3d.Area(*area) for area in areas], (31, 17))
        covered = coverage([view.rect for view in frame.views], (31, 17)) > 0
        assert (coverage(frame.gaps, (31, 17)) == ~covered).all()


@pytest.mark.parametrize("sides", [(0, 0, 0, 1), (1, 0, 0, 1), (0, 1, 1, 0), (0.5, 0.5, 0, 0)])
def test_an_empty_area_shows_nothing_holds_no_point_and_still_has_a_screen(sides):
    area, window = p3d.Area(*sides), p3d.Screen(800, 600)
    assert [view.rect for view in frame_of([p3d.whole, area], (31, 17)).views] == [(0, 0, 31, 17)]
    assert all(p3d.area_point(window, area, x, y) is None for x in (-400, 0, 400) for y in (-300, 0, 300))
    screen = p3d.area_screen(window, area)
    assert (screen.width, screen.height) == pytest.approx((800 * area.w, 600 * area.h), abs=1e-6)
    camera = p3d.camera((0, 0, 5), (0, 0, 0))
    assert p3d.pick(camera, screen, p3d.cube(p3d.red, 2), 0, 0).distance == pytest.approx(4)


def test_an_area_of_negative_size_is_refused():
    with pytest.raises(ValueError, match="Area: w must be 0 or more"):
        p3d.Area(0.5, 0, -0.25, 1)
