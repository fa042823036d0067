"""Streams of rays find what single rays find, in a tree that any number of threads has built."""

import ctypes

import numpy as np
import pytest

import p3d
from p3d_raytrace import _bvh, _film, _scene, _stages, radiance
from p3d_raytrace._kernels import bvh_layout
from support.tracing import NIGHT, picture

# So wide that its rays are no packets.
CAMERA = p3d.camera((0.3, 2, 3), (0, 0.3, 0), fov=90)
IDLE = ctypes.CFUNCTYPE(None)(lambda: None)
FINISHES = {
    "plain": lambda shape: shape,
    "mirrors": lambda shape: shape.shiny(0.7),
    "glass": lambda shape: shape.glassy(1.4),
    "translucent": lambda shape: shape.fade(0.6),
    "mirrored": lambda shape: shape.scale(-1, 1, 1),
}


def without_streams(monkeypatch):
    """Their kernels are replaced by one that leaves every ray to the single-ray traversal."""
    idle = dict.fromkeys(["stream_hits", "stream_shadows"], ctypes.cast(IDLE, ctypes.c_void_p).value)
    monkeypatch.setattr(_film, "stage_addresses", lambda *kind: _stages.stage_addresses(*kind) | idle)


def scene(seed, finish):
    chance = np.random.default_rng(seed)
    dart = p3d.polygon3d(p3d.green, [(0, 0, 0), (1, -1, 0), (0, 1.5, 0), (-1, -1, 0)])
    bent = p3d.mesh(p3d.blue, [(0, 0, 0), (1, 0, 0), (1, 1, 0.3), (0, 1, 0)], [(0, 1, 2, 3)], smooth=False)
    crate, ring = p3d.textured_cube(p3d.checker(p3d.red, p3d.white, 2), 1), p3d.torus(p3d.orange, 0.8, 0.3)
    things = [dart, bent, crate, ring, p3d.sphere(p3d.white, 0.6).scale(1, 2, 0.5)]
    placed = [each.rotate(*chance.uniform(0, 360, 3)).move(*chance.uniform(-1.2, 1.2, 3)) for each in things]
    rugs = [p3d.plane(p3d.gray, 9, 9).move_y(-1), p3d.plane(p3d.purple, 3, 3).move_y(-1)]
    return [rugs, placed[::2], map(finish, placed[1::2]), p3d.point_light(p3d.white, 9).move(1, 3, 2)]


@pytest.mark.parametrize("finish", FINISHES)
@pytest.mark.parametrize("seed", range(3))
def test_streams_draw_the_same_picture_as_single_rays(monkeypatch, seed, finish):
    quick = picture(scene(seed, FINISHES[finish]), CAMERA, (48, 36))
    without_streams(monkeypatch)
    walked = picture(scene(seed, FINISHES[finish]), CAMERA, (48, 36))
    assert len(np.unique(walked)) > 50
    assert (np.abs(quick - walked).max(axis=-1) > 1).mean() < 0.003


def scattered(count):
    """No two triangles share a corner."""
    corners = np.random.default_rng(count).uniform(-2, 2, (3 * count, 3))
    return p3d.mesh(p3d.white, corners, np.arange(3 * count).reshape(-1, 3)).material(two_sided=True)


EXTREMES = {
    "loose triangles": lambda: scattered(64),
    "a tangle": lambda: scattered(9000),
    "tangles within each other": lambda: p3d.instances(scattered(600), np.linspace(0, (0.1, 0.2, 0.3), 40)),
    "no loose triangle": lambda: p3d.sphere(p3d.red, 1),
    "one triangle many times": lambda: p3d.mesh(p3d.red, 2 * np.eye(3), [(0, 1, 2)] * 5000),
    "triangles with no area": lambda: p3d.mesh(p3d.red, 2 * np.eye(3), [(0, 0, 0), (0, 1, 2), (0, 2, 2)]),
}


@pytest.mark.parametrize("name", EXTREMES)
def test_extreme_scenes_give_the_same_light(monkeypatch, name):
    shape = EXTREMES[name]()
    # Sides that are no multiples of four leave lanes idle.
    quick = radiance(shape, CAMERA, size=(19, 13), samples=8, bounces=3)
    without_streams(monkeypatch)
    walked = radiance(shape, CAMERA, size=(19, 13), samples=8, bounces=3)
    assert np.ptp(walked) > 0.1
    assert np.isclose(quick, walked, rtol=1e-3, atol=1e-4).mean() > 0.99


def test_a_tree_built_by_many_threads_gives_the_same_light(monkeypatch):
    shape = p3d.torus(p3d.orange, 1, 0.4, segments=128)
    alone = radiance(shape, CAMERA, size=(32, 32), samples=4, bounces=3, threads=1)
    monkeypatch.setattr(_bvh, "_FEWEST_SUPERVISED", 0)
    assert np.ptp(alone) > 0.1
    assert (radiance(shape, CAMERA, size=(32, 32), samples=4, bounces=3, threads=5) == alone).all()


@pytest.mark.parametrize("shuffled", [0, 0.2, 1])
def test_clusters_lose_no_triangle(shuffled):
    # Enough for several shares of the build, in rows that are broken here and there.
    triangles = p3d.torus(p3d.orange, 1, 0.4, segments=128).triangles()[:-1]
    chance = np.random.default_rng(0)
    moved = np.flatnonzero(chance.random(len(triangles)) < shuffled)
    triangles = triangles.astype(np.float32)
    triangles[moved] = triangles[chance.permutation(moved)]
    corners = np.arange(3 * len(triangles), dtype=np.int32).reshape(-1, 3)
    tree = _bvh.build_bvh(triangles.reshape(-1, 3), corners, 1).tree.view(np.float32)

    def faces(link, low, high):
        start = (link >> 3) * bvh_layout.LINE
        rows = tree[start : start + bvh_layout.LEAF].reshape(-1, 8)
        if link & 3 == bvh_layout.TO_NODE:
            children = zip(rows[6].view(np.int32), rows[0:6:2].T, rows[1:6:2].T, strict=True)
            return [face for child in children for face in faces(*child)]
        used = ~np.isnan(rows[0])
        points, own = rows[:9].T[used].reshape(-1, 3, 3), rows[12].view(np.int32)[used]
        assert (points == triangles[own]).all()
        assert ((low <= points) & (points <= high)).all()
        return own.tolist()

    assert len(triangles) > bvh_layout.SHARE
    assert sorted(faces(0, -np.inf, np.inf)) == list(range(len(triangles)))


def test_prefetching_does_not_change_the_light(monkeypatch):
    shapes = p3d.group3d(scene(0, FINISHES["plain"]))
    plain = radiance(shapes, CAMERA, size=(19, 13), samples=8, bounces=3)
    monkeypatch.setattr(_scene, "_LARGE", 0)
    assert np.ptp(plain) > 0.1
    assert (radiance(shapes, CAMERA, size=(19, 13), samples=8, bounces=3) == plain).all()


def test_unequal_emitters_are_sampled_the_same_without_their_table(monkeypatch):
    lamps = [
        p3d.plane(p3d.red, 1, 2).rotate(180, 0, 0).move(-1, 2, 0).glowing(3),
        p3d.box(p3d.blue, 0.2, 1, 0.5).move(1, 1, 0).glowing(8),
    ]

    def light():
        shapes = [NIGHT, lamps, p3d.plane(p3d.white, 9, 9), p3d.cube(p3d.white, 0.5).move_y(0.5)]
        return radiance(shapes, CAMERA, size=(24, 24), samples=16, bounces=2)

    quick = light()
    monkeypatch.setattr(_scene, "MOST_TABULATED", 0)
    assert quick.mean() > 0.01
    assert np.isclose(quick, light(), rtol=1e-3, atol=1e-4).mean() > 0.99
