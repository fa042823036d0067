"""An animation is a function from the time to a picture. Moving and then turning makes an orbit."""

import p3d

CAMERA = p3d.camera(eye=(0, 4, 9), target=(0, -0.4, 0), fov=45)


def view(time: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    sun = p3d.sphere(p3d.light_yellow, p3d.wave(1, 1.05, 2, time)).glowing()
    moon = p3d.sphere(p3d.gray, 0.15).move_x(0.8).rotate(0, p3d.spin(2, time), 0)
    earth = p3d.group3d([p3d.sphere(p3d.light_blue, 0.45), moon]).move_x(3.5).rotate(0, p3d.spin(12, time), 0)
    path = p3d.torus(p3d.charcoal, 3.5, 0.012, segments=96).glowing()
    return CAMERA, [p3d.background("#0b1026"), sun, earth, path]


app = p3d.animation3d(view, title="Sun, earth and moon")

if __name__ == "__main__":
    p3d.run_app3d(app)
