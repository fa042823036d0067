"""A first-person game: hit every target before the time is up. WASD walks, the mouse aims, Escape pauses."""

from dataclasses import dataclass, field

import p3d
from p3d_kits import Box, BoxWorld, Character, Particles, crosshair

SECONDS = 30
YARD = BoxWorld(
    [
        Box((-9, -1, -12), (9, 0, 8), (196, 168, 124)),
        Box((-9, 0, -12.5), (9, 5.5, -12), (58, 84, 110)),
        Box((-9, 0, 8), (9, 3, 8.5), (176, 104, 80)),
        *(Box((x, 0, -12.5), (x * 1.05, 3, 8.5), (176, 104, 80)) for x in (-9, 9)),
        Box((-4, 0, 0), (4, 0.7, 0.6), (150, 100, 60)),
        Box((-7, 0, -5), (-5.8, 1.2, -3.8), p3d.light_brown),
        Box((5, 0, -4), (6.5, 1.5, -2.5), p3d.light_brown),
    ]
)
RINGS = [(p3d.red, 0.55), (p3d.white, 0.38), (p3d.red, 0.2)]
TARGET = p3d.cached3d(
    p3d.cylinder(color, radius, 0.08 + 0.04 * k, segments=20).rotate(90, 0, 0)
    for k, (color, radius) in enumerate(RINGS)
)
# The middle of each target's path.
PLACES = [
    (-3, 1.4, -6),
    (2.5, 1.4, -7),
    (-5, 2.8, -9),
    (0, 2.8, -9.5),
    (5, 2.8, -9),
    (-2.5, 4.3, -11),
    (2.5, 4.3, -11),
]
SKY = [p3d.background("peachpuff", top="steelblue"), p3d.sun((0.6, 1, 0.8)), p3d.ambient(0.45)]


@dataclass
class Game:
    player: Character = field(default_factory=lambda: Character(p3d.Vec3(0, 0, 3.5), pitch=4))
    sparks: Particles = field(
        default_factory=lambda: Particles(600, color="orange", lifetime=0.7, size=(0.3, 0.05), gravity=-7)
    )
    standing: set[int] = field(default_factory=lambda: set(range(len(PLACES))))
    clock: float = 0
    score: int = 0
    paused: bool = False

    @property
    def over(self) -> bool:
        return not self.standing or self.clock >= SECONDS


def place(game: Game, k: int) -> p3d.Vec3:
    return p3d.Vec3(p3d.wave(-1.2, 1.2, 3 + k / 2, game.clock + k), 0, 0) + PLACES[k]


def targets(game: Game) -> list[p3d.Shape3d]:
    return [TARGET.move(*place(game, k)).tag(k) for k in sorted(game.standing)]


def shoot(game: Game) -> None:
    hit = p3d.cast(game.player.ray(), [YARD.shape(), *targets(game)])
    if hit and hit.tag is not None:
        game.standing.remove(hit.tag)
        game.score += 100 + (0 if game.standing else round(10 * (SECONDS - game.clock)))
        game.sparks.burst(hit.point, 90, 4)
    else:
        game.score = max(game.score - 25, 0)
        if hit:
            game.sparks.burst(hit.point + hit.normal * 0.1, 15, 1.5)


def update(computer: p3d.Computer, game: Game) -> Game:
    if game.over and "enter" in computer.keyboard.pressed:
        return Game()
    if "escape" in computer.keyboard.pressed or (game.paused and computer.mouse.click):
        game.paused = not game.paused
    elif not game.paused:
        game.sparks.update(computer.dt)
        if not game.over:
            game.player = game.player.steered(computer, YARD)
            if computer.mouse.click:
                shoot(game)
            game.clock += computer.dt
    return game


def view(computer: p3d.Computer, game: Game) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    spots = [place(game, k) for k in game.standing]
    poles = [p3d.box(p3d.charcoal, 0.08, y, 0.08).move(x, y / 2, z - 0.1) for x, y, z in spots]
    text = f"Score {game.score}     Targets {len(spots)}     Seconds {max(SECONDS - game.clock, 0):.0f}"
    hud = [banner(text).move_y(computer.screen.top - 36), crosshair()]
    if game.over:
        hud[1] = banner(("Time is up." if game.standing else "You won!") + " Enter plays again")
    elif game.paused:
        hud[1] = banner("Paused. Click to go on")
    shapes = [*SKY, YARD.shape(), *poles, *targets(game), game.sparks.shape(), p3d.hud(p3d.group(hud))]
    return game.player.camera(fov=60), shapes


def banner(text: str) -> p3d.Shape2d:
    return p3d.group([p3d.rectangle(p3d.black, 520, 44).fade(0.6), p3d.words(p3d.white, text, size=24)])


app = p3d.game3d(
    view, update, Game(), title="Shooting gallery", capture_mouse=lambda game: not (game.paused or game.over)
)

if __name__ == "__main__":
    p3d.run_app3d(app)
