"""An isometric map from text: point at a tile to see the way there, click to go, and turn with the arrows."""

from dataclasses import dataclass

import p3d
from p3d_kits import Tile, TileMap, drop_shadow, isometric_camera

PLAN = """
    ccbaaa
    cc~aaa
    aa~~a.
    aaaaaa
    .aaabb
"""
GRASS = {name: Tile(k / 2, p3d.light_green, side=p3d.light_brown) for k, name in enumerate("abc")}
GROUND = TileMap(PLAN, GRASS | {"~": Tile(-0.2, p3d.light_blue, blocked=True)})


@dataclass(frozen=True)
class Game:
    cell: tuple[int, int] = (1, 3)
    turns: float = 0
    way: tuple[tuple[int, int], ...] = ()


def camera(game: Game) -> p3d.Camera:
    return isometric_camera((2.5, 0, 2), 7, game.turns)


def view(computer: p3d.Computer, game: Game) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    at = GROUND.top(game.cell) + p3d.Vec3(0, p3d.wave(0.3, 0.7, 1, computer.time), 0)
    dots = [p3d.sphere(p3d.white, 0.1).move(*GROUND.top(cell)) for cell in game.way]
    ball = p3d.sphere(p3d.red, 0.3).move(*at)
    return camera(game), [GROUND.shape(), ball, drop_shadow(at, 0.3, GROUND), *dots]


def update(computer: p3d.Computer, game: Game) -> Game:
    hit = GROUND.pick(camera(game), computer.screen, computer.mouse.x, computer.mouse.y)
    way = GROUND.path(game.cell, hit.tag, diagonals=True) if hit else None
    cell = way[-1] if way and computer.mouse.click else game.cell
    return Game(cell, game.turns + computer.keyboard.x * computer.dt, tuple(way or ()))


app = p3d.game3d(view, update, Game(), title="Isometric")

if __name__ == "__main__":
    p3d.run_app3d(app)
