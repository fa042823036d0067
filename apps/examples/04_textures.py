"""Textures. These two are made in code; a file name or an address does as well."""

import numpy as np

import p3d

CAMERA = p3d.camera(eye=(0, 2.2, 4.5), target=(0, 0.8, 0), fov=50)
TILES = p3d.checker(p3d.white, p3d.light_blue, squares=16)
FLOOR = p3d.textured_quad(TILES, (-6, 0, -6), (6, 0, -6), (6, 0, 6), (-6, 0, 6))

y, x = np.mgrid[-1:1:256j, -1:1:256j]
in_ring = np.sin(16 * np.hypot(x, y))[..., None] > 0
TARGET = p3d.texture(np.where(in_ring, (230, 60, 40), (255, 235, 190)).astype(np.uint8))


def view(time: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    crate = p3d.textured_cube(TARGET, 1.6).rotate(0, 30 + p3d.spin(10, time), 0).move_y(0.8)
    return CAMERA, [p3d.background("white", top="skyblue"), FLOOR, crate.material(ambient=2)]


app = p3d.animation3d(view, title="Textures")

if __name__ == "__main__":
    p3d.run_app3d(app)
