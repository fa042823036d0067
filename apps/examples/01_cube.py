"""A picture: a camera, and shapes for it to see."""

import p3d

camera = p3d.camera(eye=(1.6, 1.3, 2.2), target=(0, 0, 0))

app = p3d.picture3d(camera, p3d.cube(p3d.red, 1), title="A cube")

if __name__ == "__main__":
    p3d.run_app3d(app)
