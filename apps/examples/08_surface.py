"""A mesh from arrays: the graph of sin(r) / r, coloured by height."""

import numpy as np

import p3d

N = 120
x, z = np.meshgrid(np.linspace(-4, 4, N), np.linspace(-4, 4, N))
y = 2.5 * np.sinc(np.hypot(x, z))
vertices = np.stack([x, y, z], axis=-1).reshape(-1, 3)

# The four corners of each cell, counter-clockwise from above.
index = np.arange(N * N).reshape(N, N)
faces = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1).reshape(-1, 4)

ramp = np.array([(60, 60, 200), (70, 190, 220), (250, 230, 90), (240, 70, 50)])
colors = np.stack([np.interp(y.ravel(), (-0.5, 0, 0.8, 2.5), channel) for channel in ramp.T], axis=1)
surface = p3d.mesh(p3d.white, vertices, faces, colors=colors).material(two_sided=True, specular=0.2)

app = p3d.picture3d(p3d.camera(eye=(6, 6, 9), target=(0, -0.2, 0), fov=42), surface, title="A surface")

if __name__ == "__main__":
    p3d.run_app3d(app)
