"""Picking: point at a block to see it light up, and click to build on the face under the mouse."""

import p3d

Blocks = tuple[p3d.Vec3, ...]

CAMERA = p3d.camera(eye=(6, 6, 9), target=(0, 0.5, 0), fov=40)
COLORS = [p3d.light_green, p3d.light_orange, p3d.light_blue, p3d.light_purple]


def world(blocks: Blocks) -> list[p3d.Shape3d]:
    return [p3d.cube(COLORS[round(at.y) % 4], 0.96).move(*at).tag(at) for at in blocks]


def under_mouse(computer: p3d.Computer, blocks: Blocks) -> p3d.Hit | None:
    return p3d.pick(CAMERA, computer.screen, world(blocks), computer.mouse.x, computer.mouse.y)


def view(computer: p3d.Computer, blocks: Blocks) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    shapes = world(blocks)
    if hit := under_mouse(computer, blocks):
        shapes.append(p3d.cube(p3d.yellow, 1).glowing().move(*hit.tag))
    return CAMERA, shapes


def update(computer: p3d.Computer, blocks: Blocks) -> Blocks:
    if computer.mouse.click and (hit := under_mouse(computer, blocks)):
        return (*blocks, hit.tag + hit.normal)
    return blocks


floor = tuple(p3d.Vec3(x, 0, z) for x in range(-2, 3) for z in range(-2, 3))
app = p3d.game3d(view, update, floor, title="Picking")

if __name__ == "__main__":
    p3d.run_app3d(app)
