import dataclasses
import itertools
import math
import pickle
import random
import sys
from unittest.mock import Mock

import pytest

import p3d
from p3d import KeyDown, MouseDown, MouseMove, MouseUp, Resize, Wheel
from p3d._runner.show import orbit_app
from p3d_core._app.simulation import views_at
from support.plugins import painting

SCREEN = p3d.Screen(1000, 700)
BOX = p3d.box(p3d.red, 3, 1, 2).move(5, 2, -1)


def camera_after(*steps, shape=BOX):
    """The camera after one step for each list of events."""
    app = orbit_app(shape)
    orbit = p3d.simulate(app, len(steps), dict(enumerate(steps)))
    return views_at(dataclasses.replace(app, model=orbit), 0, (1000, 700))[0].camera


def drag(button, dx, dy):
    return [MouseDown(button)], [MouseMove(dx, dy, dx, dy)], [MouseUp(button)]


def distance(camera):
    return (camera.eye - camera.target).length()


def corners(shape):
    return [p3d.Vec3(*point) for point in itertools.product(*zip(*shape.bounds(), strict=True))]


def test_the_camera_starts_fitted_and_stays_while_no_button_is_held():
    assert camera_after([], [MouseMove(9, 9, 9, 9)]) == p3d.fit_camera(BOX, 1000 / 700)


@pytest.mark.parametrize("size", [(1000, 700), (200, 900), (1600, 100)])
@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_shapes_of_any_size_fit_any_window(size, scale):
    shape, screen = BOX.scale(scale), p3d.Screen(*size)
    camera = views_at(orbit_app(shape), 0.1, size)[0].camera
    points = [p3d.project(camera, screen, corner) for corner in corners(shape)]
    assert 0.4 < max(max(abs(x) / screen.right, abs(y) / screen.top) for x, y in points) <= 1


@pytest.mark.parametrize(("dx", "dy"), [(30, 0), (0, -30)])
def test_the_near_side_follows_a_drag_and_the_distance_stays(dx, dy):
    before, after = camera_after(), camera_after(*drag("left", dx, dy))
    x, y = p3d.project(after, SCREEN, before.target + (before.eye - before.target) * 0.2)
    assert (x * dx + y * dy) / math.hypot(x, y) > 0.99 * 30
    assert (after.target, distance(after)) == (before.target, pytest.approx(distance(before)))


def test_a_drag_within_one_step_counts():
    assert camera_after([e for step in drag("left", 40, 9) for e in step]) == camera_after(
        *drag("left", 40, 9)
    )


@pytest.mark.parametrize("button", ["right", "middle"])
def test_a_pan_keeps_the_target_under_the_pointer(button):
    panned = camera_after([Wheel(3)], *drag("left", 70, 20), *drag(button, 120, -45))
    assert p3d.project(panned, SCREEN, camera_after().target) == pytest.approx((120, -45))


def test_the_wheel_zooms_in_and_back_out():
    assert distance(camera_after([Wheel(2)])) < 0.9 * distance(camera_after())
    assert distance(camera_after([Wheel(2)], [Wheel(-2)])) == pytest.approx(distance(camera_after()))


def test_arrows_turn_like_a_drag_and_r_goes_back():
    assert camera_after([KeyDown("right")], []).eye == pytest.approx(camera_after(*drag("left", 10, 0)).eye)
    assert camera_after(*drag("left", 50, 9), [Wheel(1)], [KeyDown("r")]) == camera_after()


def test_the_camera_stops_at_the_pole_and_comes_straight_back():
    top = camera_after(*drag("left", 0, -5000))
    assert (top.eye - top.target).normalized().y == pytest.approx(1, abs=1e-4)
    assert camera_after(*drag("left", 0, -5000), *drag("left", 0, 30)).eye.y < top.eye.y - 0.01


@pytest.mark.parametrize("seed", range(12))
def test_no_handling_clips_what_is_not_right_at_the_eye(seed):
    rng = random.Random(seed)
    shape = BOX.scale(10.0 ** rng.randint(-5, 5))
    steps = [[Wheel(rng.choice([rng.uniform(-20, 20), 1e9, -1e9]))], [Resize(50, 900)]]
    for button in ("left", "right", "left"):
        steps += drag(button, rng.uniform(-600, 600), rng.uniform(-600, 600))
    camera = camera_after(*steps, shape=shape)
    depths = [
        (corner - camera.eye).dot((camera.target - camera.eye).normalized()) for corner in corners(shape)
    ]
    assert max(depths) < camera.far
    assert camera.near <= max(min(depths), distance(camera) / 99)


def test_nothing_can_be_shown_and_turned():
    assert camera_after(*drag("left", 30, 0), shape=[]).eye != camera_after(shape=[]).eye


def test_the_app_can_be_pickled():
    app = pickle.loads(pickle.dumps(orbit_app(BOX, title="box")))
    assert (app.title, views_at(app, 0, (1000, 700))[0].camera) == ("box", camera_after())


def test_show_sends_an_app_to_run_app3d():
    with pytest.raises(TypeError, match="run_app3d"):
        p3d.show(orbit_app(BOX))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [({"shapes": "bunny.obj"}, "load_model"), ({"shapes": BOX, "title": 3}, "show: title must be a string")],
)
def test_show_names_a_wrong_argument(arguments, words):
    with pytest.raises(TypeError, match=words):
        p3d.show(**arguments)


@pytest.mark.parametrize(
    ("shell", "inline"), [("ipykernel.zmqshell", 1), ("spyder_kernels.console.shell", 0)]
)
def test_a_notebook_gets_a_viewer_and_spyder_a_window(site, monkeypatch, shell, inline):
    window = Mock(size=(5, 4), pixel_size=(5, 4), closed=True, vsync=False, **{"poll.return_value": []})
    site.install("desktop", painting(0, priority=1, features={"compose"}, window=lambda spec: window))
    site.install("page", painting(0, suffixes={".html"}, export=lambda frame, suffix: b"<p>"))
    ipython = Mock(get_ipython=type("Shell", (), {"__module__": shell, "kernel": None}))
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    p3d.show(BOX)
    assert (ipython.display.display.call_count, window.show.call_count) == (inline, 1 - inline)


def middle_after_turning(shapes, pixels):
    app = orbit_app(shapes)
    turned = p3d.simulate(app, 3, {0: MouseDown("left"), 1: MouseMove(0, 0, *pixels)})
    return p3d.render(dataclasses.replace(app, model=turned), size=(9, 9)).getpixel((4, 4))[0]


@pytest.mark.parametrize("pixels", [(450, 0), (200, 150), (-300, -100)])
def test_the_default_light_follows_the_camera_and_a_light_of_the_scene_stays(pixels):
    ball = p3d.sphere("white", 1)
    start = p3d.render(ball, size=(9, 9)).getpixel((4, 4))[0]
    assert middle_after_turning(ball, (0, 0)) == start
    assert middle_after_turning(ball, pixels) == pytest.approx(start, abs=6)
    assert middle_after_turning([ball, p3d.sun(shadows=False)], pixels) != pytest.approx(start, abs=6)


def test_white_points_that_instances_paint_keep_the_white_background():
    dots = p3d.instances(
        p3d.point_cloud("white", [(0, 0, 0)]), [(0, 0, 0), (1, 0, 0)], colors=["red", "blue"]
    )
    assert p3d.render(orbit_app(dots), size=(32, 32)).getpixel((0, 0))[:3] == (255, 255, 255)
