"""A sun casts shadows. This one crosses the sky over a ring of stones."""

import p3d

CAMERA = p3d.camera(eye=(3, 7.5, 13), target=(0.6, 0.2, 0), fov=42)
STONE, GRASS = (236, 224, 204), (132, 178, 96)
GATE = p3d.group3d(
    [
        [p3d.box(STONE, 0.6, 2.2, 0.5).move(x, 1.1, 0) for x in (-0.75, 0.75)],
        p3d.box(STONE, 2.5, 0.45, 0.65).move_y(2.42),
    ]
)
CIRCLE = p3d.cached3d(
    [
        p3d.plane(GRASS, 200, 200),
        [GATE.move_z(4.6).rotate(0, angle, 0) for angle in range(-13, 340, 51)],
        p3d.cylinder(STONE, 1.1, 0.3).move_y(0.15),
        p3d.sphere("coral", 0.8).move_y(1.1).material(specular=0.4),
    ]
)


def view(time: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    # A light is a shape, so it turns like one.
    sun = p3d.sun((-1, 0.75, 0.4), color=(255, 236, 200), strength=0.9).rotate(0, p3d.spin(24, time), 0)
    return CAMERA, [sun, p3d.ambient(0.55, (190, 208, 255)), CIRCLE]


app = p3d.animation3d(view, title="Sun and shadows")

if __name__ == "__main__":
    p3d.run_app3d(app)
