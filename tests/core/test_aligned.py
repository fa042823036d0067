"""Many instances that are not turned are kept as places and sizes, and stand where matrices would put them."""

import pickle

import numpy as np
import pytest

import p3d
from p3d._assets.loading import LoadedAssets
from p3d_core._frame.compiler import FrameCompiler
from support.frames import view_of

COUNT = 600
FAR_AWAY = p3d.camera((30, 40, 120), (0, 0, 0))
GLASS = np.full((2, 2, 4), 128, np.uint8)


def places_and_scales(width=None):
    chance = np.random.default_rng(0)
    return chance.uniform(-9, 9, (COUNT, 3)), chance.uniform(-2, 2, (COUNT, width) if width else COUNT)


@pytest.mark.parametrize("width", [None, 3])
@pytest.mark.parametrize(
    "shape", [p3d.box("red", 1, 2, 3), p3d.cube("red", 1).rotate(0, 30, 0).move(1, 0, 0)]
)
def test_they_equal_instances_that_are_turned_by_zero(shape, width):
    places, scales = places_and_scales(width)
    plain, turned = (
        p3d.instances(shape, places, scales=scales, rotations=each).move(1, 2, 3)
        for each in (None, 0 * places)
    )
    [ours], [theirs] = (view_of([each], FAR_AWAY).batches for each in (plain, turned))
    assert pickle.loads(pickle.dumps(ours)).matrices() == pytest.approx(theirs.matrices())
    centre, half = np.frombuffer(ours._box).reshape(2, 3)
    assert (np.abs(turned.triangles() - centre) <= half + 1e-9).all()
    assert np.array(pickle.loads(pickle.dumps(plain)).bounds()) == pytest.approx(np.array(turned.bounds()))


def test_the_arrays_are_copied():
    places, scales = np.asfortranarray(places_and_scales()[0]), np.ones(COUNT)
    shape, before = p3d.instances(p3d.cube("red", 1), places, scales=scales), places.copy()
    places[:], scales[:] = 0, 0
    matrices = view_of([shape], FAR_AWAY).batches[0].matrices()
    assert (matrices[..., 3] == before).all()
    assert (matrices[..., :3] == np.eye(3)).all()


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("column", [0, 1])
def test_one_that_is_not_finite_is_left_out(bad, column):
    arrays = places_and_scales()
    arrays[column][7] = bad
    with pytest.warns(p3d.P3dWarning, match="NaN"):
        [batch] = view_of([p3d.instances(p3d.cube("red", 1), arrays[0], scales=arrays[1])], FAR_AWAY).batches
    assert (batch.matrices()[..., 3] == np.delete(arrays[0], 7, axis=0)).all()


def test_translucent_billboards_of_one_look_are_one_batch_from_far_to_near():
    (places, scales), image = places_and_scales(), p3d.texture(GLASS)
    lone = p3d.billboard(image, 5, 7).move(1, 2, 3)
    [batch] = view_of(
        [p3d.instances(p3d.billboard(image, 2, 3), places, scales=scales), lone], FAR_AWAY
    ).batches
    places, sizes = np.vstack([places, (1, 2, 3)]), np.vstack([np.abs(scales)[:, None] * (2, 3), (5, 7)])
    order, matrices = np.argsort(places @ FAR_AWAY.eye), batch.matrices()
    assert (matrices[..., 3] == places[order]).all()
    assert np.linalg.norm(matrices[..., :2], axis=1) == pytest.approx(sizes[order])
    assert np.array(FAR_AWAY.eye) @ matrices[..., :2] == pytest.approx(0, abs=1e-9)


def test_a_ray_tracer_gets_them_as_one_mesh():
    views = [p3d.View(FAR_AWAY, p3d.whole, p3d.instances(p3d.billboard(GLASS, 2, 3), places_and_scales()[0]))]
    [traced], [rasterized] = (
        FrameCompiler(LoadedAssets(), features).compile(views, (40, 30), p3d.Rendering()).views[0].batches
        for features in ({"pixel_order", "crowds"}, {"pixel_order"})
    )
    [matrix] = traced.matrices()
    centres = traced.mesh.positions.reshape(COUNT, 4, 3).mean(axis=1) + matrix[:, 3]
    assert centres == pytest.approx(rasterized.matrices()[..., 3], abs=1e-5)


def test_billboards_at_one_distance_keep_their_order():
    places = np.column_stack([places_and_scales()[0][:, :2], np.zeros(COUNT)])
    shape = p3d.instances(p3d.billboard(GLASS, 1, 1), places)
    [batch] = view_of([shape], p3d.camera((0, 0, 99), (0, 0, 0))).batches
    assert (batch.matrices()[..., 3] == places).all()


def test_physically_based_billboards_are_sorted_for_a_backend_that_has_none():
    sprite = p3d.billboard(GLASS, 1, 1).material(metallic=0, glow=0)
    view = view_of([p3d.instances(sprite, places_and_scales()[0])], FAR_AWAY)
    assert view.is_sorted
    assert sum(batch.triangle_count for batch in view.batches) == 2 * COUNT
