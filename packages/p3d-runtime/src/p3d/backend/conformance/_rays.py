"""The reference ray caster, in float64. It shares no code with the renderers, and says what they should draw."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

import p3d
from p3d_core._geometry.arrays import Array

Size = tuple[int, int]
SIZE = (96, 72)
# In pixels from a centre: how far rounding may move an edge, and how far smoothing may spread one.
_ROUNDING = list(product((-0.02, 0.02), repeat=2))
_SMOOTHING = [shift for shift in product((-0.75, 0, 0.75), repeat=2) if any(shift)]


def unit(vectors: Any) -> Array:
    result: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)
    return result


def face_normals(triangles: Array) -> Array:
    return unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))


def expect(pixels: Array, colors: Any, tolerance: float = 1, where: Any = True) -> None:
    """Compare RGBA pixels with RGBA colours, or with RGB colours that must be opaque."""
    __tracebackhide__ = True
    colors = np.asarray(colors, float)
    if colors.shape[-1] == 3:
        colors = np.concatenate([colors, np.full((*colors.shape[:-1], 1), 255)], axis=-1)
    colors, where = np.broadcast_to(colors, pixels.shape), np.broadcast_to(where, pixels.shape[:2])
    assert where.any(), "no pixel is compared"
    errors = np.where(where, np.abs(pixels - colors).max(axis=-1), 0)
    if not errors.max() <= tolerance:
        y, x = np.unravel_index(errors.argmax(), errors.shape)
        raise AssertionError(
            f"{(errors > tolerance).sum()} of {where.sum()} pixels are off by more than {tolerance}: "
            f"row {y}, column {x} is {pixels[y, x].tolist()}, not {colors[y, x].round(1).tolist()}"
        )


def rays(camera: p3d.Camera, size: Size, shift: tuple[float, ...] = (0, 0)) -> tuple[Array, Array]:
    """Origins and directions (height, width, 3) of pixel centres. A direction goes one unit forward."""
    eye = np.array(camera.eye)
    forward = unit(np.array(camera.target) - eye)
    sides = (np.cross(forward, up) for up in (camera.up, (0, 0, -1), (0, 1, 0)))
    right = unit(next(side for side in sides if side.any()))
    x, y = np.meshgrid(
        *((np.arange(n) + 0.5 + d - n / 2) / size[1] for n, d in zip(size, shift, strict=True))
    )
    aside = x[..., None] * right - y[..., None] * np.cross(right, forward)
    if camera.ortho:
        return eye + aside * camera.ortho, forward + 0 * aside
    return eye + 0 * aside, forward + aside * 2 * np.tan(np.radians(camera.fov / 2))


class Hits(NamedTuple):
    face: Array
    """−1 where nothing is hit."""
    weights: Array
    to_eye: Array
    sure: Array
    """False where the pixel is so near an edge that either side may show."""
    point: Array

    def mix(self, per_corner: Any) -> Array:
        result: Array = np.einsum("yxk,yxkc->yxc", self.weights, np.asarray(per_corner, float)[self.face])
        return result

    def check(
        self, pixels: Array, colors: Any, tolerance: float = 1, background: Any = 255, where: Any = True
    ) -> None:
        __tracebackhide__ = True
        assert ((self.face >= 0) & self.sure & where).sum() > 20, "the scene is out of sight"
        assert self.sure.mean() > 0.6
        expected = np.where(self.face[..., None] >= 0, colors, background) + np.zeros(3)
        expect(pixels, expected, tolerance, self.sure & where)


def cast(
    triangles: Any, camera: p3d.Camera, size: Size = SIZE, cull: bool = True, sharp: bool = True
) -> Hits:
    triangles = np.asarray(triangles, float)

    def through(shift: tuple[float, ...]) -> tuple[Array, Array]:
        return nearest(triangles, *rays(camera, size, shift), camera.near or 0, camera.far or np.inf, cull)

    face, weights = through((0, 0))
    sure = np.all([through(shift)[0] == face for shift in (_ROUNDING if sharp else _SMOOTHING)], axis=0)
    point = np.einsum("yxk,yxkc->yxc", weights, triangles[face])
    return Hits(face, weights, -unit(rays(camera, size)[1]), sure, point)


def nearest(
    triangles: Array, origins: Array, directions: Array, near: float, far: Any, cull: bool
) -> tuple[Array, Array]:
    """The first face along each ray, or −1, and the barycentric weights of the hit."""
    shape = origins.shape
    origins, directions = origins.reshape(-1, 3), directions.reshape(-1, 3)
    face, weights = np.full(len(origins), -1), np.zeros(origins.shape)
    best = np.zeros(len(origins)) + np.ravel(far)
    a, ab, ac = triangles[:, 0], triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    normals = np.cross(ab, ac)
    with np.errstate(all="ignore"):
        squares = (normals**2).sum(axis=1, keepdims=True)
        # Rows that take a point, from the first corner, to its height over the face and two of its weights.
        frames = np.stack([normals, np.cross(ac, normals) / squares, np.cross(normals, ab) / squares], axis=1)
        starts, along = (origins - origins[0]).T, directions.T
        for k, frame in enumerate(frames):
            start, step = frame @ starts + (frame @ (origins[0] - a[k]))[:, None], frame @ along
            distance = -start[0] / step[0]
            s, t = start[1:] + distance * step[1:]
            hit = (s >= 0) & (t >= 0) & (s + t <= 1) & (distance >= near) & (distance < best)
            found = np.flatnonzero(hit & (step[0] < 0) if cull else hit)
            face[found], best[found] = k, distance[found]
            weights[found, 1], weights[found, 2] = s[found], t[found]
    weights[:, 0] = (face >= 0) - weights[:, 1] - weights[:, 2]
    return face.reshape(shape[:-1]), weights.reshape(shape)


def inside(labels: Any, pixels: int) -> Array:
    """A mask of where a (height, width) array is constant for this many pixels in every direction."""
    side = 2 * pixels + 1
    around = np.lib.stride_tricks.sliding_window_view(np.pad(labels, pixels, "edge"), (side, side))
    result: Array = (around == labels[..., None, None]).all(axis=(2, 3))
    return result
