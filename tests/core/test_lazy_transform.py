"""However a solid's transform is kept, it is the product of its steps."""

import gc
import subprocess
import sys

import numpy as np
import pytest

import p3d
from p3d._runner.gc_pause import gc_paused
from support.frames import view_of

EVERYTHING = p3d.camera((0, 0, 1e4), (0, 0, 0), far=1e5)


def step_matrix(verb, numbers):
    if verb == "scale":
        return np.diag([*numbers, 1])
    result = np.eye(4)
    if verb == "move":
        result[:3, 3] = numbers
        return result
    for axis, angle in enumerate(np.radians(numbers)):
        cross = np.cross(np.eye(3), np.eye(3)[axis])
        result[:3, :3] = (np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross) @ result[
            :3, :3
        ]
    return result


def posed(chance, verbs):
    sizes = chance.uniform(0.5, 2, 3)
    shape, matrix = p3d.box(p3d.red, *sizes), np.diag([*sizes, 1])
    for verb in verbs:
        numbers = chance.uniform(-2, 2, 3) if verb == "scale" else chance.integers(-3, 4, 3) * 33
        shape, matrix = getattr(shape, verb)(*numbers.tolist()), step_matrix(verb, numbers) @ matrix
    return shape, matrix[:3]


@pytest.mark.parametrize("count", [5, 200])
@pytest.mark.parametrize("verbs", [(), ("rotate",), ("move",), ("scale", "rotate", "move", "move"), None])
def test_few_or_many_solids_are_drawn_and_measured_where_their_steps_put_them(count, verbs):
    chance = np.random.default_rng(count)
    each = [
        chance.choice(["move", "rotate", "scale"], k % 5) if verbs is None else verbs for k in range(count)
    ]
    shapes, matrices = zip(*(posed(chance, steps) for steps in each), strict=True)
    [batch] = view_of(shapes, EVERYTHING).batches
    assert batch.matrices() == pytest.approx(np.array(matrices), abs=1e-9)
    for shape, matrix in zip(shapes[:10], matrices, strict=False):
        assert shape.bounds()[1] == pytest.approx(matrix[:, 3] + np.abs(matrix[:, :3]).sum(axis=1) / 2)


@pytest.mark.parametrize("count", [1, 200])
@pytest.mark.parametrize("bad", [np.inf, np.nan])
def test_a_solid_with_an_angle_that_is_not_finite_is_left_out(count, bad):
    cube = p3d.cube(p3d.red, 1)
    with pytest.warns(p3d.P3dWarning, match="NaN"):
        [batch] = view_of([cube.rotate(0, bad, 0), *[cube.rotate(0, 1, 0)] * count]).batches
    assert len(batch.matrices()) == count


def test_a_solid_is_described_with_no_negative_zero_and_says_if_it_is_not_finite():
    cube = p3d.cube(p3d.red, 1)
    assert repr(cube.move(1, -0.0, 0)).endswith(" at (1, 0, 0)>")
    for broken in (cube.rotate(0, np.nan, 0), cube.scale(np.inf), p3d.group3d(cube).rotate(np.inf, 0, 0)):
        assert repr(broken).endswith(" not finite>")


@pytest.mark.parametrize("verb", ["move", "rotate"])
def test_any_real_number_will_do_and_nothing_else(verb):
    for shape in (cube := p3d.cube(p3d.red, 1), cube.rotate(1, 2, 3), cube.move(1, 2, 3), p3d.group3d(cube)):
        step = getattr(shape, verb)
        assert step(np.float32(2), np.int64(3), True).bounds() == step(2.0, 3.0, 1.0).bounds()
        with pytest.raises(TypeError, match=f"{verb}: z must be a number"):
            step(1, 2, "3")
        with pytest.raises(ValueError, match="too large"):
            step(10**400, 0, 0)


def test_a_complex_number_is_refused():
    # In a process of its own, since pytest replaces the filters of warnings.
    program = """if True:
        import numpy as np, p3d, pytest
        cube = p3d.cube("red", 1)
        for step in (cube.move, cube.rotate, lambda *sides: p3d.box("red", *sides)):
            with pytest.raises(TypeError, match="must be a number"):
                step(1, 1, np.complex128(2 + 1j))
    """
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)


def test_each_cube_is_a_shape_of_its_own():
    names = {p3d.cube(p3d.red, 1): name for name in ("crate", "die", "brick")}
    assert list(names.values()) == ["crate", "die", "brick"]


def test_a_cube_has_its_own_size_and_colour_whatever_came_before():
    size = np.array(1.0)
    assert p3d.cube(p3d.red, size).bounds()[1].x == 0.5
    size[()] = 4
    assert [p3d.cube(p3d.red, each).bounds()[1].x for each in (size, 1, 1, 6, 1)] == [2, 0.5, 0.5, 3, 0.5]
    colors = [p3d.cube(each, 1).polygons()[0].color for each in ((255, 0, 0), (0.0, 0.5, 0.0), "blue")]
    assert [tuple(map(round, each)) for each in colors] == [(255, 0, 0), (0, 128, 0), (0, 0, 255)]


def test_frames_of_two_threads_that_overlap_leave_the_collector_running(monkeypatch):
    first = gc_paused()
    first.__enter__()
    # The first frame ends just after the second has found the collector stopped.
    with monkeypatch.context() as patch:
        patch.setattr(gc, "isenabled", lambda: bool(first.__exit__(None, None, None)))
        with gc_paused():
            pass
    running = gc.isenabled()
    gc.enable()
    assert running


@pytest.mark.parametrize("running", [True, False])
def test_a_frame_leaves_the_collector_as_it_found_it_even_if_it_fails(running):
    (gc.enable if running else gc.disable)()
    try:
        with pytest.raises(KeyError), gc_paused():
            raise KeyError(gc.isenabled())
        assert gc.isenabled() == running
    finally:
        gc.enable()
