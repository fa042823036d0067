"""`instances`: 3,600 columns, placed and coloured by numpy with no Python loop."""

import numpy as np

import p3d

CAMERA = p3d.camera(eye=(46, 42, 62), target=(0, -4, 0), fov=45)
x, z = np.mgrid[-30:30, -30:30].reshape(2, -1)


def view(time: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    level = (1 + np.cos(np.hypot(x, z) / 2.5 - 2 * time)) / 2
    columns = p3d.instances(
        p3d.box(p3d.white, 0.9, 3, 0.9),
        np.stack([x, 4 * level, z], axis=1),
        colors=(40, 90, 220) + level[:, None] * (215, 110, -90),
    )
    return CAMERA, [p3d.background("#10142c"), columns]


app = p3d.animation3d(view, title="Instances")

if __name__ == "__main__":
    p3d.run_app3d(app)
