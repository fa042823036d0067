"""Kept data: stack the slabs with Space or a click. Your best tower is still there when you come back."""

from dataclasses import dataclass, replace

import p3d

THICK = 0.4
COLORS = [
    p3d.light_red,
    p3d.light_orange,
    p3d.light_yellow,
    p3d.light_green,
    p3d.light_blue,
    p3d.light_purple,
]


@dataclass(frozen=True)
class Game:
    slabs: tuple[tuple[float, float], ...] = ((-1.5, 1.5),)
    """The left and right end of each."""
    over: bool = False
    best: int = 0


def sliding(game: Game, time: float) -> tuple[float, float]:
    left, right = game.slabs[-1]
    shift = p3d.zigzag(-2.5, 2.5, 3, time)
    return left + shift, right + shift


def view(computer: p3d.Computer, game: Game) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    slabs = game.slabs if game.over else (*game.slabs, sliding(game, computer.time))
    tower = [
        p3d.box(COLORS[level % 6], right - left, THICK, 3).move((left + right) / 2, level * THICK, 0)
        for level, (left, right) in enumerate(slabs)
    ]
    score, top = len(game.slabs) - 1, len(game.slabs) * THICK
    hint = "Missed! Space starts again" if game.over else "Space drops the slab"
    text = [
        p3d.words(p3d.white, f"Height {score}    Best {game.best}", size=40).move_y(computer.screen.top - 60),
        p3d.words(p3d.white, hint, size=22).move_y(computer.screen.top - 110),
    ]
    camera = p3d.camera(eye=(4, top + 5, 10), target=(0, top, 0), fov=45)
    base = p3d.box("slategray", 3, 8, 3).move_y(-4 - THICK / 2)
    return camera, [p3d.background("lightsteelblue", top="midnightblue"), base, *tower, p3d.hud(text)]


def update(computer: p3d.Computer, game: Game) -> Game:
    if not ("space" in computer.keyboard.pressed or computer.mouse.click):
        return game
    if game.over:
        return Game(best=game.best)
    below, above = game.slabs[-1], sliding(game, computer.time)
    left, right = max(below[0], above[0]), min(below[1], above[1])
    if left >= right:
        return replace(game, over=True)
    return Game((*game.slabs, (left, right)), best=max(game.best, len(game.slabs)))


app = p3d.game3d(view, update, Game(), title="Tower", store="p3d example: Tower", keep=["best"])

if __name__ == "__main__":
    p3d.run_app3d(app)
