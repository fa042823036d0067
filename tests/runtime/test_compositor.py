from unittest.mock import Mock

import numpy as np
import pytest

import p3d
from p3d._plugins.windows import open_window
from p3d._runner.loop import run_window
from p3d.backend import Rect, WindowSpec
from support.plugins import filled, painting

RED, GREEN, BLACK = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 0, 255)


def by_camera(frame):
    """Each view takes its colour from its camera, so that a test can choose it."""
    (view,) = frame.views
    return filled(frame, (*view.camera.eye, view.camera.far - 1000))


def view(rgba, area, shapes=()):
    return p3d.View(p3d.camera(rgba[:3], (-1, -1, -1), far=1000 + rgba[3]), area, shapes)


def draw(views, size=(8, 6), **keywords):
    with p3d.Canvas(size, "least", **keywords) as canvas:
        return canvas.draw(views)


@pytest.fixture
def least(site):
    return site.install("least", painting(by_camera))


@pytest.mark.parametrize("antialias", [False, True])
def test_views_land_in_their_areas_and_the_rest_is_black(least, antialias):
    top_left, top_right, bottom_left = p3d.split(3)
    views = [view(RED, top_left), view(GREEN, top_right), view((1, 2, 3, 255), bottom_left)]
    expected = np.full((5, 7, 4), BLACK)
    # Edges round half up, counted from the bottom left.
    expected[:2, :4], expected[:2, 4:], expected[2:, :4] = RED, GREEN, (1, 2, 3, 255)
    assert np.array_equal(draw(views, (7, 5), antialias=antialias), expected)


def test_the_backend_gets_one_view_at_a_time_with_no_hud(least):
    hud = p3d.hud(p3d.square(p3d.white, 2))
    draw([view(RED, area, hud) for area in p3d.split(4)])
    seen = [(f.size, f.gaps, v.rect, v.sprites) for f in least.made[0].frames for v in f.views]
    assert seen == [((4, 3), (), Rect(0, 0, 4, 3), ())] * 4


@pytest.mark.parametrize(
    ("below", "above", "expected"),
    [
        (RED, (0, 0, 255, 51), (204, 0, 51, 255)),
        (RED, (0, 0, 255, 0), RED),
        ((255, 0, 0, 0), (0, 0, 255, 51), (0, 0, 255, 51)),
        ((255, 0, 0, 128), (0, 0, 255, 128), (85, 0, 170, 192)),
    ],
)
def test_later_views_go_over_earlier_ones_with_straight_alpha(least, below, above, expected):
    assert (draw([view(below, p3d.whole), view(above, p3d.whole)]) == expected).all()


def test_the_hud_is_clipped_to_its_view_and_lies_under_later_views(least):
    top, bottom = p3d.split(2)
    hud = p3d.hud(p3d.rectangle(p3d.white, 4, 100))
    pixels = draw([view(RED, bottom), view(RED, top, hud), view(GREEN, p3d.Area(0.5, 0, 0.5, 1))])
    expected = np.full((6, 8, 4), RED)
    expected[:3, 2:4], expected[:, 4:] = 255, GREEN
    assert np.array_equal(pixels, expected)


def test_a_least_backend_may_return_the_same_buffer_each_time(site):
    buffer = np.zeros((6, 8, 4), np.uint8)
    site.install("least", painting(lambda frame: np.add(buffer, 1, out=buffer)))
    with p3d.Canvas((8, 6), "least") as canvas:
        first, second = canvas.draw([]), canvas.draw([])
    assert (first.max(), second.max()) == (1, 2)


@pytest.mark.parametrize("features", [(), {"compose"}])
@pytest.mark.parametrize("wrong", [None, np.zeros((8, 6, 4), np.uint8), np.zeros((6, 8, 4))])
def test_wrong_pixels_are_blamed_on_the_backend(site, features, wrong):
    site.install("least", painting(lambda frame: wrong, features=features))
    with pytest.raises(p3d.BackendUnavailable, match=r"'least'.*uint8 array of shape \(6, 8, 4\)"):
        draw([])


def test_a_backend_that_composes_gets_the_whole_frame(site):
    backend = site.install("least", painting(RED, features={"compose"}))
    draw([view(RED, area, p3d.hud(p3d.square(p3d.white, 2))) for area in p3d.split(3)])
    (frame,) = backend.made[0].frames
    assert ([len(view.sprites) for view in frame.views], frame.gaps) == ([1, 1, 1], (Rect(4, 3, 4, 3),))


def test_a_backend_with_no_window_borrows_one(site, least):
    window = Mock(size=(8, 6), pixel_size=(8, 6), closed=False, vsync=False, **{"poll.return_value": []})
    site.install("lender", painting(GREEN, features={"compose"}, window=lambda spec: window))
    run_window(p3d.picture3d(view(RED, p3d.whole).camera, [], size=(8, 6)), backend="least", frames=1)
    assert (window.show_pixels.call_args.args[0] == RED).all()
    assert (window.show.call_count, window.close.call_count, least.made[0].closes) == (0, 1, 1)


def test_with_no_window_to_borrow_the_renderer_is_closed_and_the_mend_told(least):
    with pytest.raises(p3d.BackendUnavailable, match=r"'least' can't open a window.*p3d-software"):
        open_window("least", WindowSpec(), {})
    assert least.made[0].closes == 1
