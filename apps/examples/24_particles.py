"""Fireworks from one pool of particles. Click to set off more."""

import p3d
from p3d_kits import Particles

CAMERA = p3d.camera(eye=(0, 5, 16), target=(0, 5, 0), fov=50)
COLORS = ("gold", "hotpink", "deepskyblue", "springgreen", "orangered")
SKYLINE = p3d.cached3d(
    p3d.box((70, 76, 120), 1.5, 3 + k * k * 7 % 11 * 0.4, 1.5).move(1.7 * k, -2.5, -3 - k % 2)
    for k in range(-11, 12)
)


def explode(sparks: Particles, place: p3d.Vec3, number: int) -> Particles:
    sparks.burst(place, 160, 4.5, COLORS[number % len(COLORS)])
    sparks.burst(place, 50, 2, COLORS[(number + 2) % len(COLORS)])
    return sparks


def view(computer: p3d.Computer, sparks: Particles) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    text = p3d.words(p3d.white, f"{sparks.alive} sparks. Click for more").move_y(computer.screen.top - 30)
    return CAMERA, [p3d.background((44, 28, 70), top=(2, 2, 16)), SKYLINE, sparks.shape(), p3d.hud(text)]


def update(computer: p3d.Computer, sparks: Particles) -> Particles:
    number, wait = divmod(computer.step, 32)
    if not wait:
        explode(sparks, p3d.Vec3(number * 7 % 13 - 6, 6 + number * 2 % 3, 0), number)
    if computer.mouse.click:
        origin, direction = p3d.ray_at(CAMERA, computer.screen, computer.mouse.x, computer.mouse.y)
        explode(sparks, origin + direction * 16, computer.step)
    sparks.update(computer.dt)
    return sparks


pool = Particles(4000, lifetime=2, size=(0.45, 0), gravity=-1.8, drag=0.7)
app = p3d.game3d(view, update, pool, title="Fireworks")

if __name__ == "__main__":
    p3d.run_app3d(app)
