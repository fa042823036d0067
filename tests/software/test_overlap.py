"""When a window draws a frame while Python builds the next."""

import pytest

from p3d_software._overlap import Pace


def overlapped(pace, frames, building, drawing, period=1 / 60, slowed=1):
    """For each frame of a game that is due every `period` seconds, whether it is drawn meanwhile."""
    found = []
    for _ in range(frames):
        busy = max(building, drawing * slowed) if pace.overlaps else building + drawing
        found.append(pace.overlaps)
        pace.note(max(period - busy, 0), building, drawing * (slowed if pace.overlaps else 1))
    return found


@pytest.mark.parametrize(("building", "drawing"), [(0.012, 0.008), (0.05, 0.01), (0.01, 0.04)])
def test_a_game_that_is_behind_soon_overlaps_and_goes_on_so(building, drawing):
    assert all(overlapped(Pace(), 100, building, drawing, slowed=1.5)[10:])


@pytest.mark.parametrize(
    ("building", "drawing", "period"),
    [(0.002, 0.002, 1 / 60), (0.008, 0.008, 1 / 60), (0.02, 0.02, 0.1), (0.1, 0.002, 0), (0.001, 0.05, 0)],
)
def test_a_game_that_keeps_up_or_would_gain_little_gets_no_delay(building, drawing, period):
    assert not any(overlapped(Pace(), 100, building, drawing, period))


def test_one_slow_frame_changes_nothing():
    pace = Pace()
    runs = [overlapped(pace, *each) for each in ((20, 0.004, 0.004), (1, 0.3, 0.3), (20, 0.004, 0.004))]
    assert not any(map(any, runs))


def test_it_ends_once_the_game_would_keep_up():
    pace = Pace()
    assert overlapped(pace, 20, 0.03, 0.005, slowed=3)[-1]
    assert not any(overlapped(pace, 100, 0.01, 0.005, slowed=3)[30:])
