"""A motor turns a crank, whose rod works a hammer that knocks balls into a tray. Up and Down set its speed."""

from typing import NamedTuple

import p3d
from p3d_physics import Body, Hinge, Physics

CAMERA = p3d.camera(eye=(3, 6, 11), target=(0.8, 1.6, 0), fov=42)
LIGHT = [p3d.background((40, 46, 70)), p3d.ambient(0.5), p3d.sun((1, 2, 2), strength=0.7, shadows=True)]
COLORS = ("tomato", "gold", "yellowgreen", "deepskyblue", "orchid")
Z, STEEL, WOOD = (0, 0, 1), (170, 180, 195), (190, 140, 90)
# The four pivots of the linkage.
AXLE, CRANK_PIN, WRIST, TOP = (-3, 2, -0.4), (-3, 2.6, 0), (0, 2.6, 0), (0, 4.2, -0.4)


def pin(x: float, y: float, z: float) -> p3d.Shape3d:
    return p3d.cylinder("dimgray", 0.09, 0.7).rotate_x(90).move(x, y, z - 0.15)


FRAME = p3d.group3d(
    [
        p3d.box((95, 105, 130), 12, 0.4, 5).move(0.8, -0.2, 0),
        [p3d.box(STEEL, 0.3, y + 0.2, 0.2).move(x, y / 2 + 0.1, -0.8) for x, y, _ in (AXLE, TOP)],
        p3d.box(WOOD, 1.8, 0.9, 1).move(1.2, 0.45, -0.2),
        [p3d.box(WOOD, 3.6, 0.6, 0.1).move(3.9, 0.3, z) for z in (-1.3, 0.9)],
        p3d.box(WOOD, 0.1, 1.4, 2.3).move(5.75, 0.7, -0.2),
    ]
)
WHEEL = [p3d.cylinder("tomato", 0.9, 0.25).rotate_x(90), pin(0, 0, -0.1), pin(0, 0.6, 0.4)]
HAMMER = [p3d.box("gold", 0.2, 2.9, 0.2).move_y(-1.3), p3d.box("gold", 0.7, 0.4, 0.7).move(0, -2.9, 0.2)]
MACHINE = Physics(
    [
        Body(FRAME, fixed=True, tag="frame"),
        Body(p3d.group3d(WHEEL), AXLE, tag="wheel"),
        Body(p3d.box("turquoise", 3.3, 0.22, 0.12), (-1.5, 2.6, 0), mass=0.3, tag="rod"),
        Body(p3d.group3d([HAMMER, pin(0, 0, 0.1), pin(0, -1.6, 0.4)]), TOP, tag="hammer"),
        Body(p3d.box(p3d.white, 3.4, 0.4, 2).fade(0), (3.9, 0.2, -0.2), fixed=True, sensor=True, tag="tray"),
        Hinge("wheel", "frame", axis=Z, motor=180, tag="motor"),
        Hinge("rod", "wheel", CRANK_PIN, Z),
        Hinge("rod", "hammer", WRIST, Z),
        Hinge("hammer", "frame", axis=Z),
    ]
)


class Game(NamedTuple):
    world: Physics = MACHINE
    speed: float = 180
    balls: int = 0


def update(computer: p3d.Computer, game: Game) -> Game:
    keys = computer.keyboard.keys
    speed = min(max(game.speed + 120 * computer.dt * (("up" in keys) - ("down" in keys)), 0), 400)
    world, balls = game.world.driven("motor", speed).after(computer.dt), game.balls
    # A new ball comes each time that the hammer swings back.
    if game.world.angle("motor") < 20 <= world.angle("motor"):
        ball = p3d.sphere(COLORS[balls % 5], 0.25)
        world = world.added(Body(ball, (0.75, 1.5, -0.2 + 0.02 * (balls % 3 - 1)), bounce=0.3, tag=balls))
        world, balls = world.removed(balls - 20) if balls >= 20 else world, balls + 1
    return Game(world, speed, balls)


def view(computer: p3d.Computer, game: Game) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    caught = len(game.world.touching("tray"))
    text = p3d.words(
        p3d.white, f"{caught} in the tray. Up and Down set the speed: {game.speed:.0f}° a second"
    )
    return CAMERA, [*LIGHT, game.world.shape(), p3d.hud(text.move_y(computer.screen.top - 30))]


app = p3d.game3d(view, update, Game(), title="Machine")

if __name__ == "__main__":
    p3d.run_app3d(app)
