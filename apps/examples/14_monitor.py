"""A monitor: `view_texture` turns what a second camera sees into a texture."""

import p3d

CAMERA = p3d.camera(eye=(1.5, 3.6, 9), target=(0, 1.7, 0), fov=45)
OVERHEAD = p3d.camera(eye=(0, 7, 1), target=(0, 0, 1), up=(0, 0, -1), fov=40)
STAGE = p3d.cached3d(
    [
        [p3d.background("lightblue"), p3d.sun((-0.8, 1.3, 0.9)), p3d.ambient(0.45)],
        [p3d.plane((226, 220, 208), 200, 200), p3d.fog("lightblue", 12, 40)],
        p3d.cone(p3d.orange, 0.6, 1.2).move(0, 0.6, 1),
    ]
)
STAND = p3d.group3d(
    [
        p3d.box(p3d.dark_charcoal, 5, 3.2, 0.16).move(0, 2.6, -0.1),
        p3d.box(p3d.charcoal, 0.4, 1, 0.12).move(0, 0.5, -0.1),
        p3d.cylinder(p3d.charcoal, 0.8, 0.1).move_y(0.05),
    ]
)


def view(time: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    toys = p3d.group3d(
        [p3d.cube(p3d.red, 0.7).move(1.7, 0.35, 0), p3d.sphere(p3d.blue, 0.4).move(-1.7, 0.4, 0)]
    )
    world = [STAGE, toys.rotate(0, p3d.spin(8, time) - 25, 0).move_z(1)]
    seen = p3d.view_texture(OVERHEAD, world, (480, 300))
    screen = p3d.textured_quad(seen, (-2.4, 4.1, 0), (2.4, 4.1, 0), (2.4, 1.1, 0), (-2.4, 1.1, 0))
    return CAMERA, [*world, p3d.group3d([STAND, screen.glowing()]).move_z(-2.5)]


app = p3d.animation3d(view, title="A monitor")

if __name__ == "__main__":
    p3d.run_app3d(app)
