"""Compiling shapes with no backend, and reading the triangles back out of a frame."""

import numpy as np

import p3d
from p3d._assets.loading import LoadedAssets
from p3d_core._frame.bitmap import Bitmap
from p3d_core._frame.compiler import FrameCompiler

CAMERA = p3d.camera((3, 4, 20), (0, 0, 0))


class ArrayAssets:
    """Knows only textures that were made from pixels, and draws no HUD."""

    def bitmap(self, texture):
        return Bitmap.of(texture._source.pixels)

    def sprites(self, hud, size, scale, smooth):
        return ()


class Film:
    """Compiles whole frames, one after another, as a window's loop does."""

    def __init__(self, camera=CAMERA):
        self._camera, self._compiler = camera, FrameCompiler(LoadedAssets())

    def frame(self, shapes, camera=None, players=1):
        views = [p3d.View(camera or self._camera, area, shapes) for area in p3d.split(players)]
        return self._compiler.compile(views, (400, 300), p3d.default_rendering)


def new_compiler():
    return FrameCompiler(ArrayAssets(), {"pbr"})


def view_of(shapes, camera=CAMERA, rendering=p3d.default_rendering, compiler=None):
    views = [p3d.View(camera, p3d.whole, shapes)]
    return (compiler or new_compiler()).compile(views, (64, 48), rendering).views[0]


def drawn(view):
    """Each triangle in drawing order: (3, 3) outward-wound corners, RGBA from 0 to 1, and its batch."""
    found = []
    for batch in (*view.batches, *view.culled):
        mesh = batch.mesh
        for matrix, color in zip(batch.matrices(), batch.instances.colors, strict=True):
            points = mesh.positions @ matrix[:, :3].T + matrix[:, 3]
            for face in batch.faces()[:, :: -1 if np.linalg.det(matrix[:, :3]) < 0 else 1]:
                tint = 1 if mesh.colors is None else mesh.colors[face].mean(axis=0)
                found.append((points[face], color * tint, batch))
    return found


def area_vectors(triangles):
    a, b, c = np.asarray(triangles).reshape(-1, 3, 3).swapaxes(0, 1)
    return np.cross(b - a, c - a) / 2


def volume(triangles):
    """Positive for a closed surface that is wound outwards."""
    return float((area_vectors(triangles) * triangles[:, 0]).sum() / 3)
