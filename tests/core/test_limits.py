import math

import numpy as np
import pytest

import p3d
from support.frames import CAMERA, drawn, new_compiler, view_of

CUBE = p3d.cube("red", 1)
WIREFRAME = p3d.Rendering(wireframe=True)


def doubled(shape, times):
    for _ in range(times):
        shape = p3d.group3d([shape, shape])
    return shape


@pytest.mark.parametrize("use", [view_of, p3d.Shape3d.bounds, p3d.Shape3d.triangles, p3d.Shape3d.polygons])
def test_a_scene_past_a_limit_is_refused_before_any_work(use):
    for leaf in (CUBE, p3d.group3d([])):
        with pytest.raises(p3d.LimitExceeded, match=r"leaves.*20,000,000"):
            use(doubled(leaf, 200))
    with pytest.raises(p3d.LimitExceeded, match=r"triangles.*500,000,000"):
        use(doubled(p3d.instances(p3d.sphere("red", 1), np.zeros((1000, 3))), 10))


def test_the_limits_are_for_all_views_together():
    world = p3d.instances(p3d.sphere("red", 1, segments=256), np.zeros((3000, 3)))
    assert view_of(world).batches[0].triangle_count < 500_000_000
    views = [p3d.View(CAMERA, area, world) for area in p3d.split(4)]
    with pytest.raises(p3d.LimitExceeded, match="500,000,000"):
        new_compiler().compile(views, (8, 8), p3d.default_rendering)


def test_a_list_that_holds_itself_is_refused():
    shapes = []
    shapes.append(shapes)
    with pytest.raises(p3d.LimitExceeded, match="nested"):
        p3d.group3d(shapes)


def test_a_huge_texture_is_refused():
    with pytest.raises(p3d.LimitExceeded, match="8,192²"):
        p3d.texture(np.broadcast_to(np.uint8(0), (8193, 8192)))


SPOILT = {
    "move": lambda x: CUBE.move(x, 0, 0),
    "rotate": lambda x: CUBE.rotate(0, x, 0),
    "scale": lambda x: p3d.sphere("red", 1).scale(x),
    "size": lambda x: p3d.cube("red", x),
    "torus": lambda x: p3d.torus("red", 1, x),
    "point_at": lambda x: CUBE.point_at((x, 0, 1)),
    "cached": lambda x: p3d.cached3d(CUBE).scale(x),
    "polygon": lambda x: p3d.polygon3d("red", [(0, 0, 0), (1, 0, 0), (2, 1, 0), (1, 2, 0), (x, 1, 0)]),
    "smooth polygon": lambda x: p3d.smooth_polygon3d("red", zip(np.eye(3), np.eye(3), strict=True)).scale(x),
    "mesh": lambda x: p3d.mesh("red", [(0, 0, 0), (1, 0, 0), (x, 1, 0)], [(0, 1, 2)]),
    "line": lambda x: p3d.line3d("red", [(0, 0, 0), (x, 0, 0), (1, 1, 0)], 1),
    "width": lambda x: p3d.line3d("red", np.eye(3), x),
    "arrow": lambda x: p3d.arrow3d("red", (0, 0, 0), (x, 0, 0)),
    "axes": p3d.axes,
    "instances": lambda x: p3d.instances(CUBE, [(x, 0, 0), (0, 0, 0)], rotations=[(0, 0, 0), (x, 0, 0)]),
}


@pytest.mark.parametrize("kind", SPOILT)
@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_what_is_not_finite_is_skipped_with_one_warning(kind, bad):
    scene, compiler = p3d.group3d([SPOILT[kind](bad), CUBE]), new_compiler()
    assert (scene.bounds(), len(scene.triangles()), len(scene.polygons())) == (CUBE.bounds(), 12, 6)
    with pytest.warns(p3d.P3dWarning, match="NaN") as caught:
        views = [view_of(shape, compiler=compiler) for shape in (scene, scene.fade(0.5))]
    assert len(caught) == 1
    assert [len(drawn(view)) for view in views] == [12, 12]


@pytest.mark.parametrize("size", [0, 1e-200, 1e30, 1e200])
@pytest.mark.parametrize("rendering", [p3d.default_rendering, WIREFRAME])
def test_extreme_sizes_give_finite_arrays(size, rendering):
    shape = p3d.sphere("red", size, segments=4).fade(0.5)
    assert p3d.group3d([shape, shape]).bounds()[1] == (size, size, size)
    for batch in view_of(shape, rendering=rendering).batches:
        assert np.isfinite(batch.mesh.positions).all()
