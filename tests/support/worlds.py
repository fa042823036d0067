"""Bodies and worlds that the tests of physics share."""

import numpy as np

import p3d
from p3d_physics import Body

DT, G = 1 / 60, 9.81
CUBE, BALL = p3d.cube("red", 1), p3d.sphere("blue", 0.5)
FLOOR = Body(p3d.plane("green", 40, 40), fixed=True, tag="floor")


def history(world, steps):
    """The world after each step."""
    return [world := world.after(DT) for _ in range(steps)]


def bowl(cells=20):
    """y = 0.15 r², over a square of side 10."""
    x, z = np.meshgrid(*[np.linspace(-5, 5, cells + 1)] * 2, indexing="ij")
    points = np.stack([x, 0.15 * (x * x + z * z), z], -1).reshape(-1, 3)
    a = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).ravel()
    return p3d.mesh("gray", points, np.stack([a, a + 1, a + cells + 2, a + cells + 1], -1))


def down(x=0, z=0, y=20):
    return p3d.Ray((x, y, z), (0, -1, 0))


def fingerprint(world):
    """All that can be seen of a world's bodies with tags, to the bit."""
    bodies = [(world[t].matrix.tobytes(), world[t].velocity, world[t].spin, world.touching(t)) for t in world]
    return list(world), bodies, world.contacts
