"""Billboards and labels face the camera wherever it goes: here a halo, the stars and the names."""

import numpy as np

import p3d

# White, and ever more transparent towards the rim.
y, x = np.mgrid[-1:1:128j, -1:1:128j]
pixels = np.full((128, 128, 4), 255, np.uint8)
pixels[..., 3] = 255 * (1 - np.hypot(x, y)).clip(0) ** 2
GLOW = p3d.billboard(pixels, 1, 1).material(additive=True)

directions = np.random.default_rng(1).normal(size=(2500, 3))
STARS = p3d.instances(GLOW.scale(0.5), 60 * directions / np.linalg.norm(directions, axis=1, keepdims=True))
HALO = p3d.instances(GLOW.scale(7), [(0, 0, 0)], colors=[(255, 150, 50)])
SPACE = p3d.cached3d(
    [
        [p3d.background((8, 10, 28)), STARS],
        [p3d.sun(strength=0), p3d.ambient(0.45), p3d.point_light(p3d.white, 12)],
        [p3d.sphere((255, 226, 140), 0.9).glowing(), HALO],
    ]
)
PLANETS = [
    ("Venus", "wheat", 0.36, 2.9, 11),
    ("Earth", "dodgerblue", 0.4, 4.2, 18),
    ("Mars", "tomato", 0.3, 5.6, 34),
]


def view(time: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    shapes = [SPACE]
    for name, color, radius, distance, year in PLANETS:
        planet = p3d.group3d([p3d.sphere(color, radius), p3d.label3d(p3d.white, name, 0.4).move_y(0.8)])
        shapes.append(planet.move_x(distance).rotate(0, p3d.spin(year, time + 28), 0))
        shapes.append(p3d.torus((60, 70, 110), distance, 0.012, segments=64).glowing())
    return p3d.camera(eye=(0, p3d.wave(3, 6, 16, time), 12), target=(0, -0.4, 0), fov=45), shapes


app = p3d.animation3d(view, title="Billboards and labels")

if __name__ == "__main__":
    p3d.run_app3d(app)
