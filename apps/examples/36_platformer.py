"""A whole game: hop up to the star within a minute. It has a menu, sound, physics and a kept score."""

import math
from dataclasses import dataclass, field

import p3d
from p3d_kits import Button, Label, Panel, Toggle, orbit_camera, steering
from p3d_physics import Body, Physics, Walker

NOTES = [p3d.tone(note, 0.16, wave="triangle") for note in ("C4", "E4", "G4", "C5", "A4", "G4", "E4")]
TUNE = sum([*NOTES, *NOTES[:4], *NOTES[::-2]], p3d.tone(0, 0.16))
SOUNDS = {"jump": p3d.tone(260, 0.15, to=620), "coin": p3d.tone("B5", 0.06) + p3d.tone("E6", 0.2)}
SOUNDS |= {"fall": p3d.tone(600, 0.5, to=90), "star": sum(NOTES[:3], p3d.tone("G3", 0.16)) + NOTES[3]}

UP = p3d.Vec3(0, 1, 0)
PLACES = [p3d.Vec3(0, 0.7 * k, 11).rotate(0, 23 * k, 0) for k in range(25)]  # A spiral round the tower.
ROCK = p3d.cone("peru", 1.4, 1.6).rotate_x(180).move_y(-0.95)
ISLAND = p3d.group3d([p3d.cylinder("yellowgreen", 1.5, 0.3), ROCK])
RAFT, BEAM = p3d.cylinder("gold", 1.3, 0.3, segments=6), p3d.box("orchid", 4.2, 0.3, 1.5)
LOOKS = [ISLAND, ISLAND, RAFT, ISLAND, ISLAND, BEAM] * 4 + [ISLAND]
COIN = p3d.torus("gold", 0.28, 0.1).rotate_x(90).material(ambient=1.5, specular=1)
STAR = p3d.group3d(p3d.cone("yellow", 0.3, 0.9).move_y(0.45).rotate_z(72 * k) for k in range(5)).glowing()
PRIZES = [(COIN, PLACES[k].lerp(PLACES[k + 1], 0.5) + 2 * UP) for k in range(24)]
PRIZES += [(STAR, PLACES[24] + 1.6 * UP)]
EYES = [p3d.sphere("black", 0.07).move(x, 0.65, 0.4) for x in (-0.16, 0.16)]
HAT = p3d.cone("white", 0.25, 0.45).move_y(1.05)
HERO = p3d.group3d([p3d.sphere("dodgerblue", 0.45).move_y(0.45), EYES, HAT])
TOWER = [p3d.cylinder(("snow", "tomato")[k % 2], 3.6 - 0.15 * k, 3).move_y(3 * k - 4) for k in range(9)]
SKY = [p3d.background("lightcyan", top="skyblue"), p3d.fog("powderblue", 20, 130), p3d.ambient(0.65)]
STAGE = p3d.group3d([TOWER, p3d.plane("lightseagreen", 400, 400).move_y(-4), p3d.sun((1, 7, 2), "snow", 0.4)])

BODIES = [Body(LOOKS[k], place, fixed=True, tag=k) for k, place in enumerate(PLACES)]
BODIES += [Body(p3d.cube("burlywood", 0.6), place + UP / 2, mass=3) for place in PLACES[4::6]]
WORLD = Physics([BODIES, Walker((0, 0.2, 11), tag="hero", height=1, radius=0.4, shape=HERO)], gravity=-26)
HELP = Label("Reach the star within a minute.\nThe arrows run, and Space jumps.", key="news")
MENU = Panel([Label("Star Hop"), HELP, Button("Play"), Toggle("Music", True)], anchor="left")


@dataclass
class Game:
    menu: Panel = MENU
    best: int = 0
    seconds: float = 0  # What is left of the round. At 0, the menu shows.
    world: Physics = WORLD
    island: int = 0  # Where the hero comes back after a fall.
    taken: set[int] = field(default_factory=set)
    heard: dict[str, float] = field(default_factory=dict)  # When each sound last began.


def camera(game: Game) -> p3d.Camera:
    x, y, z = game.world["hero"].position
    return orbit_camera((x, y + 1, z), math.degrees(math.atan2(x, z)), 20, 10)


def update(computer: p3d.Computer, game: Game) -> Game:
    if game.seconds <= 0:
        game.menu = game.menu.after(computer)
        return Game(game.menu, game.best, seconds=60) if "Play" in game.menu.clicked else game
    world, time, hero = game.world, computer.time, game.world["hero"]
    jumps = "space" in computer.keyboard.pressed or "a" in computer.gamepads[0].pressed
    for k in range(2, 24, 6):  # The rafts slide in and out, and the beams turn.
        world = world.placed(k, PLACES[k] + p3d.Vec3(0, 0, p3d.wave(-2, 2, 4, time)).rotate(0, 23 * k, 0))
        world = world.placed(k + 3, PLACES[k + 3], (0, p3d.spin(6, time), 0))
    way = steering(camera(game), computer)
    yaw = math.degrees(math.atan2(way.x, way.z)) if any(way) else None
    game.world = world.steered("hero", way * 6.5, jump=10 * jumps, yaw=yaw).after(computer.dt)
    if hero.velocity.y < 5 < game.world["hero"].velocity.y:  # The hero has just taken off.
        game.heard["jump"] = time
    for k, (look, place) in enumerate(PRIZES):
        if LOOKS[k] is ISLAND and k in world.touching("hero"):
            game.island = k
        if k not in game.taken and place.distance(hero.position + UP / 2) < 1.1:
            game.taken.add(k)
            game.heard["star" if look is STAR else "coin"] = time
    if hero.position.y < PLACES[game.island].y - 4:
        game.world, game.heard["fall"] = world.placed("hero", PLACES[game.island] + UP), time
    game.seconds -= computer.dt
    won = "star" in game.heard
    if won or game.seconds <= 0 or "escape" in computer.keyboard.pressed:
        score = 10 * len(game.taken) + (round(10 * game.seconds) if won else 0)
        news = f"You won! You scored {score}." if won else f"Game over. You scored {score}."
        game.menu, game.best, game.seconds = game.menu.with_value("news", news), max(game.best, score), 0
    return game


def view(computer: p3d.Computer, game: Game) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    left = [prize for k, prize in enumerate(PRIZES) if k not in game.taken]
    prizes = [look.rotate_y(p3d.spin(2, computer.time)).move(place) for look, place in left]
    sounds = [p3d.speaker(SOUNDS[name], since, volume=0.6) for name, since in game.heard.items()]
    music = p3d.speaker(TUNE, loop=True, volume=0.25 * game.menu["Music"])
    text = f"Score {10 * len(game.taken)}     Time {game.seconds:.0f}     Best {game.best}"
    status = p3d.words("white", text, size=30, outline="navy").move_y(computer.screen.top - 40)
    hud = p3d.hud([status, game.menu.shape(computer.screen) if game.seconds <= 0 else []])
    return camera(game), [*SKY, STAGE, game.world.shape(), *prizes, *sounds, music, hud]


app = p3d.game3d(view, update, Game(), title="Star Hop", store="p3d example: Star Hop", keep=["best"])

if __name__ == "__main__":
    p3d.run_app3d(app)
