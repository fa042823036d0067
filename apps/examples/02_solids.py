"""The solids. Each starts at the origin, and `move` puts it in its place."""

import p3d

solids = [
    p3d.cube(p3d.red, 1.2).move(-2.2, 0.6, -1.3),
    p3d.cylinder(p3d.orange, 0.6, 1.6).move(0, 0.8, -1.3),
    p3d.cone(p3d.green, 0.8, 1.8).move(2.2, 0.9, -1.3),
    p3d.sphere(p3d.light_blue, 0.7).move(-2.2, 0.7, 1.3).material(specular=0.6),
    p3d.torus(p3d.light_purple, 0.6, 0.25).move(0, 0.25, 1.3),
    p3d.box(p3d.yellow, 1.3, 0.9, 0.9).move(2.2, 0.46, 1.3).fade(0.6),
]
stage = [p3d.plane(p3d.white, 8, 6), p3d.background("white", top="skyblue")]

app = p3d.picture3d(p3d.camera(eye=(0, 5, 8.5), target=(0, 0, 0), fov=45), [stage, solids], title="Solids")

if __name__ == "__main__":
    p3d.run_app3d(app)
