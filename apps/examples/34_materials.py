"""Metal, glaze and stone under an evening sky. `metallic` makes a material physically based."""

import numpy as np

import p3d

SKY = p3d.sky((-1, 0.24, 0.05), disc=False)
LIGHT = [p3d.environment(SKY), p3d.sun(SKY.sun_direction, SKY.sun_color, 1.3 * SKY.sun_strength)]
HAZE = p3d.fog((232, 217, 205), 9, 50)


def normal_map(heights: np.ndarray) -> p3d.Texture:
    """Red tilts the surface to the image's right, and green to its top."""
    down, across = np.gradient(heights)
    normals = np.dstack([-across, down, np.ones_like(heights)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    return p3d.texture(np.rint(127.5 + 127.5 * normals).astype(np.uint8))


Y, X = np.mgrid[:256, :512] * (2 * np.pi / 512)
DIMPLES = normal_map(0.8 * (np.cos(32 * X) + 2 * np.cos(16 * X) * np.cos(28 * Y)) * np.sin(Y))
RIBS = normal_map(2.2 * np.sin(20 * X + 12 * Y) * np.sin(Y))

# Slabs of polished stone. The map has their roughness in green, and the joints between them are dull.
Y, X = np.abs(np.mgrid[:128, :128] - 63.5)
FACE = np.clip((63 - np.maximum(X, Y)) / 1.5, 0, 1)[..., None]
STONE = ((100, 84, 66) + FACE * (80, 76, 62)).astype(np.uint8)
POLISH = (255 - FACE * (0, 150, 0)).astype(np.uint8)
CORNERS = [((400 * u, 0, 400 * v), (235 * u, 235 * v)) for u, v in ((-1, -1), (-1, 1), (1, 1), (1, -1))]
FLOOR = p3d.textured_polygon3d(STONE, CORNERS).material(metallic=0, roughness=1, metal_rough_map=POLISH)


def ball(color: tuple[int, int, int], radius: float, x: float, z: float) -> p3d.Shape3d:
    return p3d.sphere(color, radius, segments=96).move(x, radius, z)


BALLS = [
    ball((245, 245, 240), 1.25, 0.1, -1).material(metallic=1, roughness=0.04),
    ball((255, 196, 115), 0.85, -2.1, 0.2).material(metallic=1, roughness=0.3, normal_map=DIMPLES),
    ball((245, 175, 145), 0.8, 2.25, -0.1).material(metallic=1, roughness=0.28, normal_map=RIBS),
    ball((200, 30, 35), 0.48, 1.05, 1.6).material(metallic=0, roughness=0.1),
    ball((240, 235, 225), 0.36, -0.95, 2).material(metallic=0, roughness=0.9),
    ball((30, 140, 160), 0.27, 2.2, 2.1).material(metallic=0, roughness=0.25),
    ball((0, 0, 0), 0.16, 0.05, 2.7).material(metallic=0, emission=(255, 170, 70), emission_strength=3),
]
EMBER = p3d.point_light((255, 170, 70), 0.35).move(0.05, 0.16, 2.7)


def view(time: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    angle = 0.5 * np.sin(time / 4)
    camera = p3d.camera((8 * np.sin(angle), 1.9, 8 * np.cos(angle)), (0, 0.9, 0), fov=34)
    return camera, [*LIGHT, HAZE, FLOOR, *BALLS, EMBER]


app = p3d.animation3d(view, title="Materials", rendering=p3d.Rendering(exposure=1.2))

if __name__ == "__main__":
    p3d.run_app3d(app)
