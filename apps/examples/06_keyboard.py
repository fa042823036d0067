"""A game: `update` makes the next model, and `view` shows it. Collect the coins with the arrows or WASD."""

from dataclasses import dataclass

import p3d

CAMERA = p3d.camera(eye=(0, 9, 11), target=(0, -0.5, 0), fov=50)
FLOOR = p3d.box(p3d.dark_green, 11, 0.4, 11).move_y(-0.2)
COIN = p3d.cylinder(p3d.light_yellow, 0.4, 0.1).rotate(90, 0, 0).material(ambient=2.5)
SPEED = 5


@dataclass(frozen=True)
class Game:
    x: float = 0
    z: float = 0
    coins: tuple[tuple[int, int], ...] = ((4, 0), (4, -4), (-4, -4), (-4, 4), (2, 4))


def view(computer: p3d.Computer, game: Game) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    coins = [COIN.rotate(0, p3d.spin(2, computer.time), 0).move(x, 0.6, z) for x, z in game.coins]
    player = p3d.sphere(p3d.light_red, 0.5).move(game.x, 0.5, game.z)
    text = f"Coins left: {len(coins)}. Use the arrows" if coins else "You won! Space plays again"
    score = p3d.words(p3d.black, text, size=28).move_y(computer.screen.top - 40)
    return CAMERA, [p3d.background("white", top="skyblue"), FLOOR, player, *coins, p3d.hud(score)]


def update(computer: p3d.Computer, game: Game) -> Game:
    if "space" in computer.keyboard.pressed:
        return Game()
    x = min(max(game.x + SPEED * computer.keyboard.x * computer.dt, -5), 5)
    z = min(max(game.z - SPEED * computer.keyboard.y * computer.dt, -5), 5)
    return Game(x, z, tuple((a, b) for a, b in game.coins if (a - x) ** 2 + (b - z) ** 2 > 0.8**2))


app = p3d.game3d(view, update, Game(), title="Coins")

if __name__ == "__main__":
    p3d.run_app3d(app)
