"""A third-person platformer: gather the gems. WASD or a stick walks, Space jumps, and Q, E or a drag turns the view."""

import math
from dataclasses import dataclass

import p3d
from p3d_kits import orbit_camera, steering
from p3d_physics import Body, Hinge, Physics, Walker

SPEED, JUMP, START = 6, 9, (0, 0, 7)
GRASS, STONE, WOOD = (112, 176, 92), (206, 196, 178), (190, 134, 78)
GEMS = [(-7, 3.4, -6), (0, 5.6, -12), (8, 3.4, -6), (14.5, 1, 3), (-6, 2.2, 3)]


def block(color: str | tuple[int, int, int], size: tuple[float, float, float]) -> p3d.Shape3d:
    """A box whose top is at the origin."""
    return p3d.box(color, *size).move_y(-size[1] / 2)


LEVEL = [
    block(GRASS, (20, 0.3, 20)),
    block((134, 100, 72), (19.6, 2, 19.6)).move_y(-0.3),
    block(STONE, (18, 2.4, 4)).move(0, 2.4, -6),
    *(block(STONE, (3, 0.3 * k, 0.5)).move(-5, 0.3 * k, -0.25 - 0.5 * k) for k in range(1, 8)),
    block(STONE, (3, 0.3, 5.37)).move_z(2.685).rotate_x(26.6).move(5, 2.4, -4),
    block(GRASS, (4, 0.6, 3)).move(0, 4.6, -12.5),
]
HERO = p3d.cached3d(
    [
        p3d.cylinder("tomato", 0.3, 0.9).move_y(0.45),
        p3d.sphere("peachpuff", 0.3).move_y(1.15),
        p3d.cone("tomato", 0.32, 0.35).move_y(1.48),
        [p3d.sphere(p3d.black, 0.05).move(x, 1.2, -0.27) for x in (-0.1, 0.1)],
    ]
)
GEM = p3d.sphere("gold", 0.3).material(ambient=1.6)
WORLD = Physics(
    [
        Body(p3d.group3d(LEVEL), fixed=True),
        Body(block("steelblue", (2.4, 0.3, 2.4)), (0, 2.4, -9.5), fixed=True, tag="lift"),
        Body(block("orchid", (7, 0.3, 2)), (13.7, 0, 3), fixed=True, tag="turntable"),
        Body(p3d.cone(STONE, 0.5, 0.6), (-6, 0.3, 3), fixed=True, tag="pivot"),
        Body(p3d.box(WOOD, 1.4, 0.14, 6), (-6, 0.7, 3), mass=30, tag="plank"),
        *(Body(p3d.cube(WOOD, 0.9), at, mass=15) for at in [(2, 0.45, 3), (3, 0.45, 3.2), (2.5, 1.35, 3.1)]),
        *(Body(GEM, at, fixed=True, sensor=True, tag=at) for at in GEMS),
        Walker(START, tag="hero", height=1.5, shape=HERO),
    ],
    gravity=-24,
).joined(Hinge("plank", "pivot", (-6, 0.7, 3), axis=(1, 0, 0)))
SKY = [p3d.background("aliceblue", top="cornflowerblue"), p3d.sun((0.5, 1, 0.6)), p3d.ambient(0.45)]


@dataclass
class Game:
    world: Physics = WORLD
    yaw: float = 0
    facing: float = 0


def camera(game: Game) -> p3d.Camera:
    chest = game.world["hero"].position + p3d.Vec3(0, 1.1, 0)
    return orbit_camera(chest, game.yaw, 22, 7.5, game.world)


def update(computer: p3d.Computer, game: Game) -> Game:
    keys, mouse, pad, time = computer.keyboard, computer.mouse, computer.gamepads[0], computer.time
    turn = ("q" in keys) - ("e" in keys) - pad.right_stick.x
    yaw = game.yaw + 150 * turn * computer.dt - 0.3 * mouse.dx * mouse.down
    way, facing = steering(camera(game), computer), game.facing
    if any(way):
        facing += math.remainder(math.degrees(math.atan2(-way.x, -way.z)) - facing, 360) * 15 * computer.dt
    jumps = "space" in keys.pressed or "a" in pad.pressed
    world = (
        game.world.steered("hero", way * SPEED, jump=JUMP * jumps, yaw=facing)
        .placed("lift", (0, 3.5 - 1.1 * math.cos(time), -9.5))
        .placed("turntable", (13.7, 0, 3), (0, 30 * time, 0))
        .after(computer.dt)
    )
    for gem in GEMS:
        if gem in world.touching("hero"):
            world = world.removed(gem)
    if world["hero"].position.y < -15:
        world = world.placed("hero", START)
    return Game(world, yaw, facing)


def view(computer: p3d.Computer, game: Game) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    left = sum(gem in game.world for gem in GEMS)
    text = f"Gems left: {left}. WASD walks, Space jumps, Q and E turn" if left else "You found them all!"
    label = p3d.group([p3d.rectangle(p3d.white, 560, 36, corner=9).fade(0.8), p3d.words(p3d.black, text)])
    return camera(game), [*SKY, game.world.shape(), p3d.hud(label.move_y(computer.screen.top - 36))]


app = p3d.game3d(view, update, Game(), title="Walker")

if __name__ == "__main__":
    p3d.run_app3d(app)
