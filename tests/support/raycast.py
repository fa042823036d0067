"""A plain ray caster in doubles, which shares no code with p3d, to say what a rasterizer should draw."""

from typing import NamedTuple

import numpy as np

import p3d

UNLIT = p3d.Rendering(p3d.Shading.NO_LIGHTING)
BOTH_SIDES = p3d.Rendering(p3d.Shading.NO_LIGHTING, backface_culling=False)


def draw(shapes, camera=None, size=(96, 72), rendering=UNLIT, **options):
    with p3d.Canvas(size, "software", **options) as canvas:
        return canvas.draw(shapes, camera, rendering=rendering).astype(int)


def soup(triangles, color="white", **per_corner):
    """Loose triangles (N, 3, 3) as one mesh. `colors`, `normals` and `uvs` are (N, 3, ...)."""
    fields = {
        k: np.reshape(v, (3 * len(triangles), -1)) if k != "texture" else v for k, v in per_corner.items()
    }
    faces = np.arange(3 * len(triangles)).reshape(-1, 3)
    return p3d.mesh(color, np.reshape(triangles, (-1, 3)), faces, **fields)


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def face_normals(triangles):
    return unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))


def lit(color, normal, to_eye=None, ambient=1, diffuse=1, specular=0, roughness=0.3):
    """The documented formula, under the default sun."""
    sun = unit(np.array([1, 1.3, 0.6]))
    facing = np.maximum(normal @ sun, 0)[..., None]
    result = np.multiply(color, ambient * 0.25 + diffuse * 0.75 * facing)
    if specular:
        aligned = np.maximum((normal * unit(sun + to_eye)).sum(-1, keepdims=True), 0)
        result = result + (facing > 0) * 255 * specular * 0.75 * aligned ** (2 / roughness**2 - 2)
    return result.clip(0, 255)


def rays(camera, size, shift=(0, 0)):
    """Origins and directions (height, width, 3) of pixel centres. A direction goes one unit forward."""
    eye = np.array(camera.eye)
    forward = unit(np.array(camera.target) - eye)
    right = unit(np.cross(forward, camera.up))
    x, y = np.meshgrid(
        *((np.arange(n) + 0.5 + d - n / 2) / size[1] for n, d in zip(size, shift, strict=True))
    )
    aside = x[..., None] * right - y[..., None] * np.cross(right, forward)
    if camera.ortho:
        return eye + aside * camera.ortho, forward + 0 * aside
    return eye + 0 * aside, forward + aside * 2 * np.tan(np.radians(camera.fov / 2))


class Hits(NamedTuple):
    face: np.ndarray
    """−1 where nothing is hit."""
    weights: np.ndarray
    to_eye: np.ndarray
    sure: np.ndarray
    """False within a fiftieth of a pixel of an edge, where rounding may decide."""

    def mix(self, per_corner):
        return np.einsum("yxk,yxkc->yxc", self.weights, np.asarray(per_corner, float)[self.face])

    def check(self, pixels, colors, tolerance=1, background=255, where=True):
        assert (self.face >= 0).sum() > 20, "the scene is out of sight"
        assert self.sure.mean() > 0.8
        expected = np.where(self.face[..., None] >= 0, colors, background)
        wrong = (np.abs(pixels[..., :3] - expected).max(-1) > tolerance) & self.sure & where
        assert not wrong.any(), f"{wrong.sum()} wrong, such as {pixels[wrong][0]} for {expected[wrong][0]}"


def cast(triangles, camera, size=(96, 72), cull=True):
    triangles = np.asarray(triangles, float)
    face, weights = _nearest(triangles, camera, *rays(camera, size), cull)
    shifts = [(0.02, 0.02), (-0.02, 0.02), (0.02, -0.02), (-0.02, -0.02)]
    around = [_nearest(triangles, camera, *rays(camera, size, shift), cull)[0] for shift in shifts]
    return Hits(face, weights, -unit(rays(camera, size)[1]), (np.array(around) == face).all(axis=0))


def _nearest(triangles, camera, origins, directions, cull):
    face, weights = np.full(origins.shape[:2], -1), np.zeros(origins.shape)
    nearest = np.full(face.shape, float(camera.far))
    for k, (a, b, c) in enumerate(triangles):
        normal = np.cross(b - a, c - a)
        slope = directions @ normal
        with np.errstate(all="ignore"):
            distance = (a - origins) @ normal / slope
            point = origins + distance[..., None] * directions - a
            s = point @ np.cross(c - a, normal) / (normal @ normal)
            t = point @ np.cross(normal, b - a) / (normal @ normal)
            hit = (s >= 0) & (t >= 0) & (s + t <= 1) & (distance >= camera.near) & (distance < nearest)
        hit &= (slope < 0) | (not cull)
        face[hit], nearest[hit] = k, distance[hit]
        weights[hit] = np.stack([1 - s[hit] - t[hit], s[hit], t[hit]], axis=-1)
    return face, weights
