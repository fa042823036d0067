"""Small scenes for the ray tracer, and its answers as numbers."""

import numpy as np

import p3d
from p3d_raytrace import radiance

NIGHT = [p3d.sun(strength=0), p3d.ambient(0)]
# One ray, down the Z axis.
PROBE = p3d.camera((0, 0, 5), (0, 0, 0), ortho=1e-3)


def srgb(linear):
    linear = np.asarray(linear, float)
    return 255 * np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)


def linear(color):
    level = np.asarray(color, float) / 255
    return np.where(level > 0.04045, ((level + 0.055) / 1.055) ** 2.4, level / 12.92)


def wall(color, z=0, size=40):
    """It faces +Z."""
    return p3d.plane(color, size, size).rotate(90, 0, 0).move_z(z)


def picture(shapes, camera=PROBE, size=(4, 4), backend="raytrace", antialias=False, **options):
    image = p3d.render(shapes, camera, size=size, backend=backend, antialias=antialias, **options)
    return np.asarray(image, int)


def light(shapes, camera=PROBE, samples=256, bounces=8, size=(8, 8), **options):
    """The mean radiance, with no light but that of the shapes."""
    found = radiance([NIGHT, shapes], camera, size=size, samples=samples, bounces=bounces, **options)
    return found.mean(axis=(0, 1), dtype=float)


def seen(mode, shapes, camera=PROBE, **options):
    """The share of white, in the numbers that the mode computes with."""
    if mode == "path":
        return light(shapes, camera, **options)
    return picture([NIGHT, shapes], camera, **options)[1, 2, :3] / 255


def grid(color, cells, size=2):
    """A square of `cells` × `cells` quads, which faces +Z."""
    steps = np.linspace(-size / 2, size / 2, cells + 1)
    points = [(x, y, 0) for y in steps for x in steps]
    first = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1)
    return p3d.mesh(color, points, first + np.array([0, 1, cells + 2, cells + 1]), smooth=False)
