"""Faces that fill a tile or a block let the rasterizer skip those behind them, and no others."""

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._rays import cast
from p3d_software import _passes

SIZE = (256, 192)


@pytest.mark.parametrize("ortho", [0, 4])
@pytest.mark.parametrize("seed", range(4))
def test_of_large_faces_that_cross_each_pixel_shows_the_nearest(seed, ortho):
    chance, camera = np.random.default_rng(seed), p3d.camera((0, 0, 6), (0, 0, 0), fov=40, ortho=ortho)
    triangles = np.array([(-7, -4, 0), (7, -4, 0), (0, 8, 0)]) + chance.uniform(-2, 2, (8, 3, 3))
    colors = chance.integers(0, 256, (8, 3))
    sheets = p3d.mesh(
        "white", triangles.reshape(-1, 3), np.arange(24).reshape(-1, 3), colors=colors.repeat(3, axis=0)
    )
    pixels = np.asarray(
        p3d.render(sheets.glowing(), camera, size=SIZE, backend="software", antialias=False), int
    )
    hits = cast(triangles, camera, SIZE, True, sharp=True)
    assert len(np.unique(hits.face)) > 1
    hits.check(pixels, colors[hits.face])


@pytest.mark.parametrize("ortho", [0, 4])
@pytest.mark.parametrize("blocks_in_a_pass", [3, 1000])
def test_in_a_deep_crowd_before_a_wall_each_pixel_shows_the_nearest(ortho, blocks_in_a_pass, monkeypatch):
    monkeypatch.setattr(_passes, "_BLOCKS_IN_A_PASS", blocks_in_a_pass)
    chance, camera = np.random.default_rng(ortho), p3d.camera((0, 0, 6), (0, 0, 0), fov=40, ortho=ortho)
    corners, size = np.array([(-7, -4, 0), (7, -4, 0), (0, 8, 0)]), (139, 70)
    crowd = corners * 0.15 + chance.uniform(-2, 2, (300, 1, 3)) + chance.uniform(-0.3, 0.3, (300, 3, 3))
    triangles, colors = np.concatenate([[corners * 9], crowd]), chance.integers(0, 256, (301, 3))
    faces = np.arange(triangles.size // 3).reshape(-1, 3)
    shape = p3d.mesh("white", triangles.reshape(-1, 3), faces, colors=colors.repeat(3, axis=0)).glowing()
    pixels = np.asarray(p3d.render(shape, camera, size=size, backend="software", antialias=False), int)
    hits = cast(triangles, camera, size, True, sharp=True)
    assert 0 in hits.face and len(np.unique(hits.face)) > 30
    hits.check(pixels, colors[hits.face])


def test_a_face_with_holes_hides_nothing_behind_them():
    corners = (-9, 9, 1), (30, 9, 1), (30, -30, 1), (-9, -30, 1)
    holes = np.zeros((2, 2, 4), np.uint8)
    holes[1, 1] = 255
    behind = p3d.textured_quad(
        np.uint8([[(250, 0, 0, 255), (0, 0, 0, 0)]]), *[(x, y, 0) for x, y, _ in corners]
    )
    shapes = p3d.group3d([p3d.textured_quad(p3d.texture(holes, smooth=False), *corners), behind]).glowing()
    picture = p3d.render(shapes, p3d.camera((-4, 0, 6), (-4, 0, 0), ortho=4), size=SIZE, backend="software")
    assert picture.getcolors() == [(SIZE[0] * SIZE[1], (250, 0, 0, 255))]
