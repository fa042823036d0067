import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest

import p3d
from support.frames import drawn, view_of

CUBE = p3d.cube("red", 1)


def centre(shape):
    return np.mean(shape.bounds(), axis=0)


def test_turns_follow_the_right_hand_and_go_x_then_y_then_z():
    assert centre(CUBE.move_y(1).rotate(90, 0, 0)) == pytest.approx((0, 0, 1))
    assert centre(CUBE.move_z(1).rotate(0, 90, 0)) == pytest.approx((1, 0, 0))
    assert centre(CUBE.move_x(1).rotate(0, 0, 90)) == pytest.approx((0, 1, 0))
    assert centre(CUBE.move_y(1).rotate(90, 90, 90)) == pytest.approx((0, 1, 0))


def test_point_at_turns_forward_and_keeps_y_upright():
    for direction in np.random.default_rng(4).normal(size=(10, 3)):
        assert centre(CUBE.move_z(-1).point_at(direction)) == pytest.approx(
            direction / np.linalg.norm(direction)
        )
        assert centre(CUBE.move_x(1).point_at(direction))[1] == pytest.approx(0)
        assert centre(CUBE.move_y(1).point_at(direction))[1] > 0
    assert centre(CUBE.move_z(-1).point_at((0, 3, 0))) == pytest.approx((0, 1, 0))


@pytest.mark.parametrize(
    ("function", "method", "arguments"),
    [
        *[(f"{name}3d", name, (0.5,)) for name in ("move_x", "move_y", "move_z", "scale", "fade")],
        *[(f"{name}3d", name, (10, 20, 30)) for name in ("move", "rotate")],
        *[(name, name, (0.5,)) for name in ("shiny", "glassy")],
    ],
)
def test_functions_do_what_methods_do_and_leave_the_shape_alone(function, method, arguments):
    changed = getattr(p3d, function)(*arguments, CUBE).polygons()
    assert changed == getattr(CUBE, method)(*arguments).polygons() != CUBE.polygons()


def test_fade_overwrites_and_material_leaves_other_fields():
    group = (
        p3d.group3d(CUBE.fade(0.5).shiny(0.25).material(specular=1))
        .fade(0.75)
        .material(specular=0)
        .glowing(2)
    )
    assert {(p.alpha, p.material) for p in group.polygons()} == {(0.75, p3d.Material(shiny=0.25, glow=2))}


def test_numpy_numbers_cost_no_precision():
    assert centre(CUBE.move(1e9, 0, 0).move(np.float32(0.5), np.int8(1), 0)).tolist() == [1e9 + 0.5, 1, 0]


def test_any_nest_of_iterables_is_shapes():
    assert len(p3d.group3d([CUBE, (CUBE, [[]], (CUBE for _ in range(2))), {CUBE}]).polygons()) == 30


def test_shapes_copy_as_themselves():
    assert copy.copy(CUBE) is copy.deepcopy([CUBE])[0] is CUBE


def test_a_million_moves_build_no_chain():
    shape = CUBE
    for _ in range(1_000_000):
        shape = shape.move(1.0, 0.0, 0.0)
    assert centre(shape)[0] == 1_000_000
    assert len(pickle.dumps(shape)) == len(pickle.dumps(CUBE.move(0.5, 0.5, 0.5)))


@pytest.mark.parametrize("group", [p3d.group3d, p3d.cached3d])
def test_the_deepest_nest_is_pickled_measured_and_drawn(group):
    shape = CUBE
    for _ in range(10_000):
        shape = group(shape).move_x(1)
    shape = pickle.loads(pickle.dumps(shape))
    assert shape.bounds() == ((9999.5, -0.5, -0.5), (10000.5, 0.5, 0.5))
    assert np.mean([corners for corners, _, _ in drawn(view_of(shape))], axis=(0, 1))[0] == 10_000
    with pytest.raises(p3d.LimitExceeded, match="10,000"):
        group(shape)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_arrays_are_copied_and_left_writable(dtype):
    rows, faces = np.eye(3, dtype=dtype) * 9, np.array([(0, 1, 2)], np.uint32)
    uvs, pixels, children = np.ones((3, 2), dtype), np.full((2, 2, 4), 255, np.uint8), [CUBE]
    shape = p3d.group3d(
        [
            p3d.mesh("white", rows, faces, normals=rows, uvs=uvs, colors=rows, texture=pixels),
            p3d.instances(children, rows, rotations=rows, scales=rows + 1, colors=rows),
            p3d.polygon3d("red", rows),
            p3d.line3d("red", rows, 1),
            p3d.group3d(children),
        ]
    )
    before = shape.polygons()
    for array in (rows, faces, uvs, pixels):
        array[:] = 0
    children.clear()
    assert shape.polygons() == before
    assert before[0].texture._source.pixels.min() == 255


def test_importing_loads_nothing_heavy():
    code = "import sys, p3d; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "numpy" in loaded
    assert not loaded & {"PIL", "numba", "llvmlite", "pygame", "mapbox_earcut", "p3d_software", "ssl"}


def test_the_public_names_are_exactly_those_listed():
    assert sorted(p3d.__all__) == sorted({name for name in vars(p3d) if name[0] != "_"} - {"backend"})
