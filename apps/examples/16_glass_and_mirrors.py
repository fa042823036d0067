"""Glass and mirrors, which only the ray tracer shows. Press F7 in the window, or:

p3d render 16_glass_and_mirrors.py -o glass.png --backend raytrace
"""

import p3d

CAMERA = p3d.camera(eye=(0, 3.7, 8), target=(0, 0.85, 0), fov=34)
HAZE = (255, 232, 208)
SKY = [p3d.background(HAZE, top=(130, 180, 240)), p3d.fog(HAZE, 10, 40)]
LIGHTS = [p3d.sun((-1, 1.3, 0.7), (255, 240, 215), 0.85), p3d.ambient(0.45, (215, 225, 255))]

# Texture coordinates beyond 0..1 repeat the image.
CORNERS = [((300 * u, 0, 300 * v), (40 * u, 40 * v)) for u, v in ((-1, -1), (-1, 1), (1, 1), (1, -1))]
FLOOR = p3d.textured_polygon3d(p3d.checker((245, 238, 225), (44, 72, 96)), CORNERS).rotate(0, 30, 0)


def ball(color: tuple[int, int, int], radius: float, x: float, z: float) -> p3d.Shape3d:
    sphere = p3d.sphere(color, radius, segments=96).material(specular=0.7, roughness=0.1)
    return sphere.move(x, radius + 0.002, z)


BALLS = [
    ball((235, 238, 245), 1.4, -1.2, -1.2).shiny(0.9),
    ball((240, 252, 255), 1, 1.15, 1).glassy(1.5),
    ball((255, 176, 30), 0.7, 2.9, -1.5).shiny(0.3),
    ball((235, 45, 35), 0.55, -2.3, 1.3).shiny(0.15),
    ball((150, 250, 205), 0.38, -0.75, 2.2).glassy(1.5),
    ball((60, 110, 230), 0.28, 2.3, 2.2).shiny(0.25),
]

app = p3d.picture3d(CAMERA, [SKY, LIGHTS, FLOOR.shiny(0.12), BALLS], title="Glass and mirrors")

if __name__ == "__main__":
    p3d.run_app3d(app)
