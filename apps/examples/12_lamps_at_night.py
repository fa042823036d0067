"""Lamps in a foggy night. A light can't be seen itself, so each has a glowing bulb."""

import p3d

CAMERA = p3d.camera(eye=(1, 3.2, 9), target=(0, 1.2, 0), fov=50)
DARK, WARM = (22, 28, 56), (255, 196, 120)
NIGHT = [p3d.sun(strength=0), p3d.ambient(0.3, (120, 140, 255)), p3d.fog(DARK, 8, 40), p3d.background(DARK)]

LAMP = p3d.group3d(
    [
        p3d.cylinder(p3d.charcoal, 0.06, 2.8, segments=12).move_y(1.4),
        p3d.sphere((255, 240, 200), 0.22).glowing().move_y(3),
        p3d.point_light(WARM, strength=5).move_y(3),
    ]
)
TREE = p3d.group3d([p3d.cylinder(p3d.brown, 0.15, 1).move_y(0.5), p3d.cone("seagreen", 1.1, 3.4).move_y(2.5)])
PARK = p3d.cached3d(
    [
        p3d.plane((84, 128, 84), 200, 200),
        p3d.box((214, 204, 196), 5, 0.1, 100),
        [LAMP.move(x, 0, z) for x in (-2.9, 2.9) for z in range(-29, 0, 9)],
        [TREE.move(x, 0, z) for x in (-5.5, 5.5) for z in range(-32, 2, 5)],
        p3d.torus(p3d.white, 0.7, 0.22).rotate(90, 20, 0).move_y(0.97),
    ]
)


def view(time: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    color = (110, 220, 255)
    wisp = p3d.group3d([p3d.sphere(color, 0.08).glowing(), p3d.point_light(color, 4, shadows=True)])
    return CAMERA, [*NIGHT, PARK, wisp.move(0, 1.9, -1.7).rotate(0, p3d.spin(8, time) + 20, 0)]


app = p3d.animation3d(view, title="Lamps at night")

if __name__ == "__main__":
    p3d.run_app3d(app)
