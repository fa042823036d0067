"""Click to throw a ball at the tower, and press Space to build it again. With `--rewind`, F8 and Left undo a throw."""

import p3d
from p3d_physics import Body, Physics

CAMERA = p3d.camera(eye=(7, 5, 12), target=(0, 2.6, 0), fov=42)
COLORS = ("tomato", "orange", "gold", "yellowgreen", "turquoise", "deepskyblue")
BALL = p3d.sphere((60, 64, 80), 0.45).material(specular=0.6)
LIGHT = [p3d.background((205, 225, 245)), p3d.ambient(0.5), p3d.sun((-1, 2, 1.5), strength=0.7, shadows=True)]


def block(layer: int, row: int) -> Body:
    turn = 90 * (layer % 2)
    place = p3d.Vec3(0, 0.25 + 0.5 * layer, 0.8 * row).rotate(0, turn, 0)
    return Body(p3d.box(COLORS[layer % 6], 2.3, 0.5, 0.7), place, rotation=(0, turn, 0), tag=(layer, row))


BLOCKS = [block(layer, row) for layer in range(12) for row in (-1, 0, 1)]
START = Physics([Body(p3d.cylinder((225, 220, 205), 9, 1, segments=64), (0, -0.5, 0), fixed=True), BLOCKS])


def update(computer: p3d.Computer, world: Physics) -> Physics:
    if "space" in computer.keyboard.pressed:
        return START
    if computer.mouse.click:
        eye, way = p3d.ray_at(CAMERA, computer.screen, computer.mouse.x, computer.mouse.y)
        world = world.added(Body(BALL, eye + way * 2, velocity=way * 28, mass=6, tag=computer.step))
    for tag in world:
        if world[tag].position.y < -30:
            world = world.removed(tag)
    return world.after(computer.dt)


def view(computer: p3d.Computer, world: Physics) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    standing = sum(b.tag in world and world[b.tag].position.distance(b.position) < 0.5 for b in BLOCKS)
    text = p3d.words(p3d.black, f"{standing} blocks stand. Click to throw, and press Space to rebuild")
    return CAMERA, [*LIGHT, world.shape(), p3d.hud(text.move_y(computer.screen.top - 30))]


app = p3d.game3d(view, update, START, title="Tower")

if __name__ == "__main__":
    p3d.run_app3d(app)
