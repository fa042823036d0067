"""Points and keywords in `move`, the other ways to turn, `transform`, `tint`, and a HUD that moves."""

import pickle

import numpy as np
import pytest

import p3d

CORNERS = np.array([(1.0, 0, 0), (0, 2, 0), (0, 0, 3)])
FACE = p3d.polygon3d("white", CORNERS)
BOX = p3d.box("white", 1, 2, 3)
FRONT = p3d.camera((0, 0, 5), (0, 0, 0))


def corners(shape):
    return np.array(shape.polygons()[0].points)


@pytest.mark.parametrize("shape", [FACE, BOX, BOX.rotate(9, 9, 9), BOX.move(1, 1, 1)])
@pytest.mark.parametrize("method", ["move", "rotate", "scale"])
def test_a_point_stands_for_its_three_numbers(shape, method):
    expected = corners(getattr(shape, method)(10, 20, 30))
    for point in [(10, 20, 30), [10.0, 20, 30], p3d.Vec3(10, 20, 30), np.array([10, 20, 30])]:
        assert corners(getattr(shape, method)(point)) == pytest.approx(expected)
    assert corners(getattr(shape, method)(x=10, y=20, z=30)) == pytest.approx(expected)
    assert corners(getattr(shape, method)(10, 20, z=30)) == pytest.approx(expected)


@pytest.mark.parametrize("axis", range(3))
def test_keywords_default_to_zero(axis):
    assert corners(FACE.move(**{"xyz"[axis]: 5})) == pytest.approx(CORNERS + 5 * np.eye(3)[axis])
    turned = corners(FACE.rotate(*(30 * np.eye(3)[axis])))
    assert corners(FACE.rotate(**{"xyz"[axis]: 30})) == pytest.approx(turned)
    assert corners(getattr(FACE, "rotate_" + "xyz"[axis])(30)) == pytest.approx(turned)
    assert corners(FACE.rotate_about(7 * np.eye(3)[axis], 30)) == pytest.approx(turned)


def test_a_2d_shape_moves_by_a_point_or_keywords():
    square = p3d.square("red", 2)
    for moved in (
        square.move((3, 4)),
        square.move(y=4).move(x=3),
        square.move(3, y=4),
        square.move(3.0, 4.0),
    ):
        assert moved.polygons()[0].points[0] == (2, 3)


def test_a_third_of_a_turn_about_the_diagonal_swaps_the_axes():
    assert corners(FACE.rotate_about((1, 1, 1), 120)) == pytest.approx(np.roll(CORNERS, 1, axis=1))


def test_a_matrix_multiplies_points_as_columns():
    random = np.random.default_rng(1)
    linear, shift = np.eye(3) + 0.3 * random.random((3, 3)), random.random(3)
    wide = np.column_stack([linear, shift])
    assert corners(FACE.transform(linear)) == pytest.approx(CORNERS @ linear.T)
    for matrix in (wide.tolist(), np.vstack([wide, (0, 0, 0, 1)])):
        assert corners(FACE.move_x(1).transform(matrix)) == pytest.approx(
            (CORNERS + np.eye(3)[0]) @ linear.T + shift
        )


def test_a_vector_measures_mixes_and_turns_as_a_shape_does():
    v = p3d.Vec3(1, 2, 3)
    assert v.distance((4, 6, 3)) == 5
    assert [v.lerp((5, 2, 7), t) for t in (0, 0.25, 1)] == [v, (2, 2, 4), (5, 2, 7)]
    for angles in np.random.default_rng(2).uniform(-400, 400, (20, 3)):
        assert [p3d.Vec3(*each).rotate(*angles) for each in CORNERS] == pytest.approx(
            corners(FACE.rotate(angles))
        )


BASE, HALF = (200, 100, 40), (0.5, 1.0, 0.25)
SQUARE = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
LEAVES = {
    "solid": p3d.cube(BASE, 1),
    "polygon": p3d.polygon3d(BASE, SQUARE),
    "vertex colours": p3d.mesh("white", SQUARE, [(0, 1, 2, 3)], colors=[BASE] * 4),
    "copies": p3d.instances(p3d.cube("red", 1).tint("blue"), [(0, 0, 0)], colors=[BASE]),
    "many copies": p3d.instances(p3d.cube(BASE, 1), np.zeros((200, 3))),
    "tinted group": p3d.group3d(p3d.cube("white", 1)).tint(BASE),
}
WRAPPERS = [lambda shape: shape, p3d.group3d, p3d.cached3d, lambda shape: p3d.instances(shape, [(0, 0, 0)])]


def middle(scene):
    return p3d.render(scene, FRONT, size=(9, 9)).getpixel((4, 4))[:3]


@pytest.mark.parametrize("wrap", WRAPPERS)
@pytest.mark.parametrize("leaf", LEAVES)
def test_tint_multiplies_every_colour(leaf, wrap):
    plain = wrap(LEAVES[leaf]).glowing()
    for shape in (plain.tint(HALF), p3d.group3d(plain).tint(HALF), p3d.cached3d(plain.tint(HALF))):
        assert middle([shape, plain.move_x(50)]) == pytest.approx((100, 100, 10), abs=1)
        assert pickle.loads(pickle.dumps(shape)).polygons()[0].color == pytest.approx(
            (100, 100, 10), abs=0.01
        )
    assert middle(plain) == BASE


def test_tint_reaches_textures_and_lights_and_adds_up():
    picture = p3d.billboard(np.full((2, 2, 3), BASE, np.uint8), 1, 1)
    assert middle(picture.tint(HALF).tint((1.0, 0.5, 1.0))) == pytest.approx((100, 50, 10), abs=1)
    for light in (p3d.ambient(1), p3d.sun((0, 0, 1), strength=1)):
        scene = [p3d.cube(BASE, 1), p3d.sun(strength=0), p3d.ambient(0), p3d.group3d(light).tint(HALF)]
        assert middle(scene) == pytest.approx((100, 100, 10), abs=1)


def drawn(scene):
    return np.asarray(p3d.render(scene, FRONT, size=(200, 200)))


def test_a_hud_moves_in_pixels_but_not_with_its_group():
    bar = p3d.rectangle("red", 40, 10)
    assert (drawn(p3d.hud(bar).move_y(50)) == drawn(p3d.hud(bar.move(0, 50)))).all()
    assert (drawn(p3d.hud(bar).scale(2).rotate_z(90)) == drawn(p3d.hud(bar.scale(2).rotate(90)))).all()
    assert (drawn(p3d.group3d(p3d.hud(bar)).move_y(50).rotate_y(30)) == drawn(p3d.hud(bar))).all()
    with pytest.warns(p3d.P3dWarning, match="a HUD is flat"):
        drawn(p3d.hud(bar).rotate_y(30))


def test_a_hud_takes_nested_lists():
    a, b = p3d.circle("red", 30), p3d.square("blue", 20)
    assert (drawn(p3d.hud([[a], [], [[b]]])) == drawn([p3d.hud(a), p3d.hud(b)])).all()
