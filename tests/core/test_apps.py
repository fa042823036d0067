import math
import pickle
import threading

import pytest

import p3d
from p3d_core._app.simulation import views_at

CAMERA = p3d.camera((0, 0, 5), (0, 0, 0))
CUBE = p3d.cube(p3d.red, 1)


def view(computer, model):
    return CAMERA, CUBE


def update(computer, model):
    return model + 1


def test_simulate_gives_the_model_after_that_many_updates():
    app = p3d.game3d(view, update, 10)
    assert [p3d.simulate(app, steps) for steps in (0, 1, 90)] == [10, 11, 100]


def test_simulate_leaves_a_model_that_is_changed_in_place_as_it_was():
    def grow(computer, model):
        model["log"].append(computer.step)
        return model

    app = p3d.game3d(view, grow, {"log": []})
    assert p3d.simulate(app, 3) == p3d.simulate(app, 3) == {"log": [0, 1, 2]}
    assert app.model == {"log": []}


@pytest.mark.parametrize(("first", "last"), [(0, 7), (9, 9)])
def test_simulate_ends_as_soon_as_stop_is_true(first, last):
    assert p3d.simulate(p3d.game3d(view, update, first, stop=lambda n: n >= 7), 100) == last


def test_a_model_that_starts_as_none_may_become_none_again():
    app = p3d.game3d(view, lambda computer, model: None if model else "chosen", None)
    assert [p3d.simulate(app, steps) for steps in (1, 2)] == ["chosen", None]


def test_view_sees_the_time_after_the_steps_and_the_size_asked_for():
    seen = []

    def watching(computer, model):
        seen.append((computer.time, computer.screen, model))
        return CAMERA, CUBE

    views_at(p3d.game3d(watching, update, 0), 0.51, (30, 20))
    assert seen == [(31 / 60, p3d.Screen(30, 20), 31)]


def test_an_animation_goes_straight_to_any_time():
    app = p3d.animation3d(lambda time: (p3d.camera((0, 0, time), (0, 0, 0)), []))
    assert views_at(app, 1e9, (10, 10))[0].camera.eye.z == 1e9


def test_a_picture_keeps_the_shapes_of_a_generator_and_can_be_pickled():
    app = pickle.loads(pickle.dumps(p3d.picture3d(CAMERA, (CUBE.move_x(x) for x in range(3)))))
    assert [len(views_at(app, at, (10, 10))[0].shapes) for at in (0, 1)] == [3, 3]


def test_a_split_screen_may_change_its_number_of_views():
    app = p3d.split3d(lambda computer, n: (p3d.View(CAMERA, a, CUBE) for a in p3d.split(4)[:n]), update, 0)
    assert [len(views_at(app, steps / 60, (10, 10))) for steps in (0, 1, 4)] == [0, 1, 4]


def test_an_app_keeps_its_title_size_and_rendering():
    wires = p3d.Rendering(wireframe=True)
    app = p3d.picture3d(CAMERA, CUBE, title="Hi", size=[3, 4], rendering=wires)
    assert (app.title, app.size, app.rendering) == ("Hi", (3, 4), wires)
    assert p3d.game3d(view, update, 0).size == (1000, 700)


@pytest.mark.parametrize(
    ("result", "fix"),
    [
        (None, "got None: is `return` missing"),
        ([CUBE, CUBE], r"view must return \(camera, shapes\), got a list: add a camera"),
        (CUBE, "add a camera"),
        ((CUBE, CAMERA), "put the camera first"),
        (CAMERA, "add the shapes"),
        ((CAMERA, CUBE, CUBE), "put the shapes in one list"),
        ([p3d.View(CAMERA, p3d.whole, CUBE)], "use split3d"),
        (5, "view and update swapped"),
        ((CAMERA, [p3d.circle(p3d.red, 5)]), "hud"),
    ],
)
def test_a_wrong_result_of_view_is_explained(result, fix):
    with pytest.raises(TypeError, match=fix):
        views_at(p3d.game3d(lambda computer, model: result, update, 0), 0, (10, 10))


@pytest.mark.parametrize(("result", "fix"), [((CAMERA, CUBE), "or use game3d"), (None, "`return` missing")])
def test_a_wrong_result_of_a_split_view_is_explained(result, fix):
    with pytest.raises(TypeError, match=f"must return a list of View.*{fix}"):
        views_at(p3d.split3d(lambda computer, model: result, update, 0), 0, (10, 10))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (
            lambda: p3d.simulate(p3d.game3d(view, lambda c, m: None, 0), 1),
            "update must return the next model",
        ),
        (lambda: p3d.game3d(update, view, 0), "view and update are swapped"),
        (lambda: p3d.simulate(p3d.game3d(lambda c, m: m, view, 0), 1), "view and update swapped"),
        (lambda: p3d.game3d(0, view, update), "view must be a function"),
        (lambda: p3d.animation3d(view(None, 0)), "without calling it"),
        (lambda: p3d.animation3d(view), r"called as view\(time\), but it takes \(computer, model\)"),
        (lambda: p3d.game3d(view, lambda model: model, 0), r"called as update\(computer, model\)"),
        (lambda: p3d.game3d(view, lambda model, computer: model, 0), "parameters of update are swapped"),
        (
            lambda: p3d.game3d(view, update, 0, capture_mouse=True),
            r"must be a function, capture_mouse\(model\)",
        ),
        (lambda: p3d.picture3d(CUBE, CAMERA), "camera and shapes are swapped"),
        (lambda: p3d.picture3d((0, 0, 5), CUBE), "camera must be a camera"),
        (lambda: p3d.picture3d(CAMERA, CUBE, size=500), "size must be 2 numbers"),
        (lambda: p3d.picture3d(CAMERA, CUBE, rendering="flat"), "rendering must be a Rendering"),
        (lambda: p3d.simulate(view, 1), "app must be an app"),
        (lambda: p3d.simulate(p3d.game3d(view, update, 0), 1.5), "steps must be a whole number"),
        (
            lambda: p3d.simulate(p3d.game3d(view, update, 0), 1, [p3d.KeyDown("w")]),
            "must map steps to events",
        ),
        (lambda: p3d.simulate(p3d.game3d(view, update, 0), 1, {0: ["w"]}), r"events\[0\] must hold events"),
        (lambda: p3d.simulate(p3d.game3d(view, update, threading.Lock()), 0), "keep files, locks"),
    ],
)
def test_a_beginners_mistake_is_explained(mistake, message):
    with pytest.raises(TypeError, match=message):
        mistake()


def test_a_window_has_a_least_and_a_largest_size():
    with pytest.raises(ValueError, match="1 or more"):
        p3d.picture3d(CAMERA, CUBE, size=(0, 5))
    with pytest.raises(p3d.LimitExceeded, match="16,384"):
        p3d.picture3d(CAMERA, CUBE, size=(16_385, 5))


@pytest.mark.parametrize("rounds", [0, 3, -2])
def test_waves_take_their_values_at_each_eighth_of_a_period(rounds):
    times = [8 * rounds + eighth for eighth in range(8)]
    r = math.sqrt(0.5)
    assert [p3d.spin(8, t) for t in times] == [0, 45, 90, 135, 180, 225, 270, 315]
    assert [p3d.zigzag(1, 5, 8, t) for t in times] == [5, 4, 3, 2, 1, 2, 3, 4]
    assert [p3d.wave(-1, 1, 8, t) for t in times] == pytest.approx([1, r, 0, -r, -1, -r, 0, r])


def test_a_period_of_zero_hints_at_swapped_arguments():
    with pytest.raises(ValueError, match=r"spin: period must not be 0.*comes before time"):
        p3d.spin(0.0, 4)


def test_a_constant_in_place_of_a_function_gets_a_lambda():
    with pytest.raises(TypeError, match="lambda model: True"):
        p3d.game3d(lambda c, m: None, lambda c, m: m, 0, capture_mouse=True)


@pytest.mark.parametrize(
    "call",
    [
        lambda app, folder: p3d.render(app, at=1e308),
        lambda app, folder: p3d.save(folder / "a.svg", app, at=1e308),
        lambda app, folder: p3d.record(folder / "a.gif", app, seconds=1e308),
        lambda app, folder: p3d.big_bang3d(0, frame_delay=1e308),
    ],
)
def test_a_time_too_long_to_count_is_refused(call, tmp_path):
    with pytest.raises(ValueError, match=r"at most 1e\+12, got 1e\+308"):
        call(p3d.picture3d(p3d.camera((0, 0, 1), (0, 0, 0)), []), tmp_path)
