import copy
import math
import pickle
import random

import numpy as np
import pytest

from p3d_core._errors import LimitExceeded
from p3d_core._scene.solids import cube
from p3d_core._scene2d import primitives as s
from p3d_core._scene2d.shape2d import leaves

DOT = s.square("red", 2)


def points(shape):
    return np.array(shape.polygons()[0].points)


def nested(depth):
    shape = DOT
    for _ in range(depth):
        shape = s.group([shape]).move_x(1)
    return shape


@pytest.mark.parametrize(
    ("make", "count"), [(s.triangle, 3), (s.pentagon, 5), (s.hexagon, 6), (s.octagon, 8)]
)
def test_regular_polygons_have_a_corner_at_the_top(make, count):
    corners = points(make("red", 10))
    assert len(corners) == count
    assert tuple(corners[0]) == (0, 10)
    assert np.hypot(*(corners - np.roll(corners, 1, 0)).T) == pytest.approx(20 * math.sin(math.pi / count))


def test_rotate_and_scale_act_about_the_shapes_own_position():
    corners = points(s.rectangle("red", 4, 2).move(10, 0).rotate(90).scale(3))
    assert set(map(tuple, corners)) == {(7, -6), (13, -6), (13, 6), (7, 6)}


def test_nested_places_compose_like_complex_numbers():
    rng = random.Random(1)
    for _ in range(50):
        shape, expected = DOT, np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
        for _ in range(4):
            x, y, angle, scale = (rng.uniform(-n, n) for n in (50, 50, 720, 2))
            shape = s.group(shape.move(x, y).rotate(angle).scale(scale))
            expected = complex(x, y) + expected * scale * np.exp(1j * math.radians(angle))
        assert points(shape) @ [1, 1j] == pytest.approx(expected)


def test_polygons_are_in_paint_order_and_the_last_fade_wins():
    shape = s.group([DOT.fade(0.2), [s.words("red", "hi"), (s.circle("blue", 1) for _ in range(1))]])
    assert [(p.color, p.alpha) for p in shape.polygons()] == [((255, 0, 0), 0.2), ((0, 0, 255), 1)]
    assert [p.alpha for p in shape.fade(0.1).fade(0.5).polygons()] == [0.5, 0.5]


def test_shapes_copy_as_themselves_and_keep_their_own_points():
    array = np.array([[0.0, 0], [1, 0], [0, 1]])
    shape = s.polygon("red", array)
    array[:] = 9
    assert copy.copy(shape) is shape is copy.deepcopy(shape)
    assert points(shape).tolist() == [[0, 0], [1, 0], [0, 1]]


def test_the_deepest_allowed_group_is_pickled_and_walked():
    shape = pickle.loads(pickle.dumps(nested(10_000)))
    assert points(shape).mean(axis=0).tolist() == [10_000, 0]
    with pytest.raises(LimitExceeded, match="10,000 nested"):
        s.group(shape).polygons()


def test_too_many_leaves_are_refused_at_once_and_empty_groups_are_free():
    full, empty = DOT, s.group([])
    for _ in range(80):
        full, empty = s.group([full, full]), s.group([empty, empty])
    with pytest.raises(LimitExceeded, match="20,000,000 leaves"):
        pickle.loads(pickle.dumps(full)).polygons()
    assert empty.polygons() == []


def test_a_list_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(LimitExceeded):
        s.group(loop)


def test_a_relative_font_is_resolved_when_the_shape_is_made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shape = s.words("red", "a", font="my.ttf")
    monkeypatch.undo()
    assert next(leaves(shape)).form.font == str(tmp_path / "my.ttf")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: s.circle(10, "red"), TypeError, "circle.*colour comes first"),
        (lambda: s.circle("red", -1), ValueError, "radius must be 0 or more"),
        (lambda: s.words("red", 12), TypeError, r"words: text.*str\(value\)"),
        (lambda: s.words("red", "a", align="centre"), ValueError, "'center'"),
        (lambda: s.image("a.png", 1, 2), TypeError, r"image\(w, h, src\)"),
        (lambda: s.polygon("red", [(0, 0), (1, 1)]), ValueError, "polygon needs at least 3 points, got 2"),
        (lambda: s.line("red", [(0, 0, 0), (1, 1, 1)], 1), ValueError, r"\(N, 2\)"),
        (lambda: s.group([cube("red", 1)]), TypeError, "group3d"),
        (lambda: s.group([DOT, None]), TypeError, "got None"),
        (lambda: DOT.fade(50), ValueError, "fade: alpha must be from 0 to 1"),
    ],
)
def test_errors_teach(call, error, message):
    with pytest.raises(error, match=message):
        call()
