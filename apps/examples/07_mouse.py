"""The mouse: drag to turn the ring, roll the wheel to zoom, and right-click for another colour."""

from dataclasses import dataclass

import p3d

COLORS = [p3d.orange, p3d.light_blue, p3d.green]


@dataclass
class Ring:
    yaw: float = 0
    pitch: float = 40
    distance: float = 4
    color: int = 0


def view(computer: p3d.Computer, ring: Ring) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    torus = p3d.torus(COLORS[ring.color], 1, 0.4, segments=64).material(specular=0.6)
    hint = p3d.words(p3d.charcoal, "Drag, roll the wheel, or right-click").move_y(computer.screen.bottom + 30)
    camera = p3d.camera(eye=(0, 0, ring.distance), target=(0, 0, 0))
    return camera, [torus.rotate(ring.pitch, ring.yaw, 0), p3d.hud(hint)]


def update(computer: p3d.Computer, ring: Ring) -> Ring:
    mouse = computer.mouse
    if mouse.down:
        ring.yaw += mouse.dx / 2
        ring.pitch -= mouse.dy / 2
    if mouse.right_click:
        ring.color = (ring.color + 1) % len(COLORS)
    ring.distance = min(max(ring.distance * 0.9**mouse.wheel, 2), 20)
    return ring


app = p3d.game3d(view, update, Ring(), title="Mouse")

if __name__ == "__main__":
    p3d.run_app3d(app)
