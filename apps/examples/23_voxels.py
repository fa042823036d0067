"""An island of blocks from a numpy array. Click to dig, right-click to build, and turn it with the arrows."""

from dataclasses import dataclass

import numpy as np

import p3d
from p3d_kits import Block, Voxels, orbit_camera

GRASS, SAND, WATER, WOOD, LEAVES, BRICK = range(1, 7)
BLOCKS = [
    Block((150, 108, 72), top=(120, 190, 80)),
    Block((236, 218, 160)),
    Block((60, 150, 220), alpha=0.6, solid=False),
    Block((110, 78, 48)),
    Block((60, 140, 66)),
    Block((200, 90, 70)),
]
SKY = [p3d.background("aliceblue", top="lightskyblue"), p3d.sun(strength=0.55), p3d.ambient(0.6)]


def island() -> Voxels:
    x, y, z = np.mgrid[-10:10, 0:8, -10:10]
    height = 1.2 + 5.5 * np.exp(-(x * x + z * z) / 40) * (1 + 0.25 * np.sin(x / 2) * np.cos(z / 3))
    world = Voxels(BLOCKS)
    world.paste((-10, 0, -10), np.select([y >= height, height < 3], [WATER * (y < 3), SAND], GRASS))
    world.fill((-3, 9, -2), (2, 11, 3), LEAVES)
    world.fill((-2, 11, -1), (1, 12, 2), LEAVES)
    world.fill((-1, 5, 0), (0, 10, 1), WOOD)
    return world


@dataclass
class Game:
    world: Voxels
    yaw: float = 30

    def camera(self) -> p3d.Camera:
        return orbit_camera((0, 3, 0), self.yaw, 27, 38, fov=38)


def mouse_ray(computer: p3d.Computer, game: Game) -> p3d.Ray:
    return p3d.ray_at(game.camera(), computer.screen, computer.mouse.x, computer.mouse.y)


def view(computer: p3d.Computer, game: Game) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    text = p3d.words(p3d.black, "Click digs, right-click builds, the arrows turn")
    shapes = [*SKY, game.world.shape(), p3d.hud(text.move_y(computer.screen.top - 30))]
    if hit := game.world.cast(mouse_ray(computer, game)):
        shapes.append(p3d.cube(p3d.white, 1.06).glowing().fade(0.4).move(0.5, 0.5, 0.5).move(*hit.cell))
    return game.camera(), shapes


def update(computer: p3d.Computer, game: Game) -> Game:
    game.yaw += 90 * computer.keyboard.x * computer.dt
    if hit := game.world.cast(mouse_ray(computer, game)):
        if computer.mouse.click:
            game.world[hit.cell] = 0
        elif computer.mouse.right_click:
            game.world[hit.normal + hit.cell] = BRICK
    return game


app = p3d.game3d(view, update, Game(island()), title="Voxels")

if __name__ == "__main__":
    p3d.run_app3d(app)
