import pickle

import numpy as np
import pytest

from p3d import Vec3


@pytest.mark.parametrize("form", [tuple, list, np.array, Vec3._make])
def test_arithmetic_agrees_with_numpy(form):
    for a, b in np.random.default_rng(1).normal(size=(10, 2, 3)):
        v, w = Vec3(*a.tolist()), form(b.tolist())
        results = [v + w, v - w, v * w, v / w, v * 2, 2 * v, v / 4, 1 / v, -v, v.cross(w), v.normalized()]
        unit = a / np.linalg.norm(a)
        assert np.allclose(
            results, [a + b, a - b, a * b, a / b, a * 2, a * 2, a / 4, 1 / a, -a, np.cross(a, b), unit]
        )
        assert {type(result) for result in results} == {Vec3}
        assert np.allclose([w + v, w - v, w * v, w / v], [b + a, b - a, b * a, b / a])
        assert (v.dot(w), v.length()) == pytest.approx((a @ b, np.linalg.norm(a)))


def test_it_is_an_immutable_tuple():
    v = Vec3(1, 2, 3)
    assert v == (v.x, v.y, v.z) == (1, 2, 3)
    assert type(pickle.loads(pickle.dumps(v))) is Vec3
    with pytest.raises(AttributeError):
        v.x = 0


def test_a_numpy_number_times_a_vector_is_a_vector():
    assert type(np.float64(2) * Vec3(1, 2, 3)) is Vec3


def test_an_array_is_changed_in_place_and_compares_by_element():
    position = alias = np.zeros(3)
    position += Vec3(1, 2, 3)
    assert position is alias
    assert (position == Vec3(1, 0, 3)).tolist() == [True, False, True]


def test_it_broadcasts_over_many_points():
    v, many = Vec3(2, 4, 6), np.full((5, 3), 2.0)
    for result, row in [
        (v + many, (4, 6, 8)),
        (v - many, (0, 2, 4)),
        (v * many, (4, 8, 12)),
        (v / many, (1, 2, 3)),
    ]:
        assert result.tolist() == [list(row)] * 5


def test_points_can_be_summed():
    assert sum([Vec3(1, 0, 0), Vec3(3, 2, 0)]) / 2 == (2, 1, 0)


def test_zero_stays_zero_when_normalized():
    assert Vec3(0, 0, 0).normalized() == (0, 0, 0)


def test_rotate_takes_a_point_or_keywords_as_a_shape_does():
    ahead = Vec3(0, 0, -1)
    assert ahead.rotate(y=90) == ahead.rotate((0, 90, 0)) == pytest.approx((-1, 0, 0))
    assert ahead.rotate(x=90, z=90) == pytest.approx((-1, 0, 0))
    with pytest.raises(TypeError, match=r"rotate\(y="):
        ahead.rotate(90)
