"""Points and lines: a galaxy of 200,000 stars, made once, inside a grid. Point at a bright star to name it."""

import numpy as np

import p3d

COUNT = 200_000
random = np.random.default_rng(1)
radius = random.gamma(2, 1.4, COUNT) % 7
angle = np.pi * random.integers(0, 2, COUNT) + 3.8 * np.log1p(radius) + random.normal(0, 0.55, COUNT)
height = random.normal(0, 0.05 + 0.35 * np.exp(-radius))
places = np.stack([radius * np.cos(angle), height, radius * np.sin(angle)], axis=1)
colors = (255, 190, 110) + np.minimum(radius / 4, 1)[:, None] * (-160, -50, 145)

DUST = p3d.point_cloud(p3d.white, places, size=2, colors=colors).fade(0.07).material(additive=True)
STARS = p3d.point_cloud(p3d.white, places[radius > 2][:60], size=5)

turn = np.linspace(0, 2 * np.pi, 97)
ring = np.stack([np.cos(turn), 0 * turn, np.sin(turn)], axis=1)
circle = p3d.line_segments("#27305a", np.stack([ring[:-1], ring[1:]], axis=1))
spokes = p3d.line_segments("#27305a", [(2 * tip, 8 * tip) for tip in ring[:-1:8]])
GRID = p3d.cached3d([spokes, p3d.instances(circle, np.zeros((4, 3)), scales=[2, 4, 6, 8])]).move_y(-0.4)

CAMERA = p3d.camera(eye=(0, 8, 12), target=(0, -1, 0), fov=45)


def view(computer: p3d.Computer, _: None) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    dust, stars = (each.rotate_y(p3d.spin(60, computer.time)) for each in (DUST, STARS))
    shapes = [p3d.background("#05060f"), GRID, dust, stars]
    if hit := p3d.pick(CAMERA, computer.screen, stars, computer.mouse.x, computer.mouse.y):
        shapes.append(p3d.point_cloud(p3d.yellow, [hit.point], size=11))
        shapes.append(p3d.label3d(p3d.yellow, f"Star {hit.face + 1}", 0.4).move(hit.point).move(y=0.6))
    return CAMERA, shapes


app = p3d.game3d(view, lambda computer, model: model, None, title="Points and lines")

if __name__ == "__main__":
    p3d.run_app3d(app)
