"""Walking, turning, gathering, winning and pausing."""

import math
from dataclasses import dataclass, replace

import p3d
from p3d_apps._music import VOLUME, volume_slider, was_used
from p3d_apps.isometric import _level as level
from p3d_apps.isometric._level import ARMS, Cell
from p3d_apps.isometric._models import CORAL, CREAM, INK
from p3d_kits import Button, Label, Panel, Style, TileMap, isometric_camera

TILES_A_SECOND, TURNS_A_SECOND = 4.5, 2.0
# Clicks just after the win are meant for the ground, not for a new game.
CHEER_SECONDS = 1.0
STYLE = Style(CREAM, text=INK, accent=CORAL, corner=14)


@dataclass(frozen=True)
class Game:
    cell: Cell = level.START
    route: tuple[Cell, ...] = ()
    stride: float = 0
    """How far from `cell` to the first of the route, from 0 to 1."""
    facing: float = 45
    turns: int = 0
    view_turns: float = 0
    bridge_turns: float = 0
    """The view and the bridge both swing towards `turns`, but the bridge waits for the keeper."""
    found: tuple[tuple[Cell, float], ...] = ()
    """Each light that was gathered, and when."""
    steps: int = 0
    refused_at: float = -math.inf
    stepped_at: float = -math.inf
    turned_at: float = -math.inf
    clicked_at: float = -math.inf
    won_at: float | None = None
    volume: float = VOLUME
    menu: Panel | None = None
    """While the game is paused."""
    quit: bool = False

    @property
    def ground(self) -> TileMap:
        return level.WAYS[self.turns % 2]

    @property
    def lights(self) -> list[Cell]:
        return [cell for cell in level.LIGHTS if cell not in dict(self.found)]

    @property
    def landing(self) -> Cell:
        """Where the keeper can next change course."""
        return self.route[0] if self.stride else self.cell


def eased(turns: float) -> float:
    return turns - math.sin(math.tau * turns) / math.tau


def camera(screen: p3d.Screen, game: Game) -> p3d.Camera:
    height = max(15.2, 19.5 * screen.height / screen.width)
    return isometric_camera((7, 0.55, 6), height, eased(game.view_turns))


def buttons(screen: p3d.Screen) -> dict[int, tuple[float, float]]:
    """The middle of the button that turns each way. The other corner is for a phone's pause button."""
    return {-1: (screen.right - 124, screen.bottom + 52), 1: (screen.right - 52, screen.bottom + 52)}


def pointed(computer: p3d.Computer, game: Game) -> Cell | None:
    """The cell under the mouse. A light counts as its tile, and the lighthouse as its door."""
    screen, x, y = computer.screen, computer.mouse.x, computer.mouse.y
    eye = camera(screen, game)
    targets = [p3d.cube(p3d.white, 0.55).move_y(0.55).move(*level.LAND.top(c)).tag(c) for c in game.lights]
    targets += [
        p3d.box(p3d.white, 0.8, 3, 0.8).move_y(1.5).move(*level.LAND.top(level.LIGHTHOUSE)).tag(level.DOOR)
    ]
    hits = [hit for hit in (game.ground.pick(eye, screen, x, y), p3d.pick(eye, screen, targets, x, y)) if hit]
    return min(hits, key=lambda hit: hit.distance).tag if hits else None


def way_to(game: Game, goal: Cell) -> list[Cell] | None:
    if game.landing not in game.ground:
        return None
    return game.ground.path(game.landing, goal, climb=level.STEP, avoid=level.BLOCKED)


def update(computer: p3d.Computer, game: Game) -> Game:
    if "escape" in computer.keyboard.pressed or any(
        not pad.pressed.isdisjoint(("back", "start")) for pad in computer.gamepads
    ):
        controls = [Label("Paused"), Button("Resume"), volume_slider(game.volume), Button("Quit")]
        menu = None if game.menu else Panel(controls, style=STYLE)
        return replace(game, menu=menu, clicked_at=computer.time)
    return _play(computer, game) if game.menu is None else _pause(computer, game, game.menu)


def _pause(computer: p3d.Computer, game: Game, before: Panel) -> Game:
    menu = before.after(computer)
    return replace(
        game,
        menu=None if menu["Resume"] else menu,
        volume=menu["Volume"],
        quit=menu["Quit"],
        clicked_at=computer.time if was_used(before, menu) else game.clicked_at,
    )


def _play(computer: p3d.Computer, game: Game) -> Game:
    # A phone would get a button for each key that is asked of the keyboard itself, and the game has its own.
    keys, mouse = set(computer.keyboard.pressed), computer.mouse
    way = bool(keys & {"e", "right"} or mouse.right_click) - bool(keys & {"q", "left"})
    pressed = [to for to, at in buttons(computer.screen).items() if math.dist(at, (mouse.x, mouse.y)) < 32]
    if mouse.click and pressed:
        way = pressed[0]
    elif game.won_at is not None:
        if (mouse.click or "space" in keys) and computer.time > game.won_at + CHEER_SECONDS:
            return Game(volume=game.volume)
    elif mouse.click and (goal := pointed(computer, game)):
        path = way_to(game, goal)
        game = _follow(game, path) if path else replace(game, refused_at=computer.time)
    if way:
        game = replace(_turn(game, way), turned_at=computer.time)
    return _gather(_walk(_swing(game, computer.dt), computer.dt, computer.time), computer.time)


def _follow(game: Game, path: list[Cell]) -> Game:
    return replace(game, route=tuple(path if game.stride else path[1:]))


def _turn(game: Game, way: int) -> Game:
    """The islands turn counter-clockwise for 1. A keeper on the bridge makes for its middle, or stops short."""
    if game.landing in ARMS:
        game = _follow(game, [game.landing, level.PIVOT])
    else:
        safe = next((k for k, cell in enumerate(game.route) if cell in ARMS), None)
        game = replace(game, route=game.route[:safe])
    return replace(game, turns=game.turns - way)


def _swing(game: Game, dt: float) -> Game:
    def nearer(turns: float) -> float:
        most = TURNS_A_SECOND * dt * max(1, abs(game.turns - turns))
        return min(max(game.turns, turns - most), turns + most)

    held = game.cell in ARMS or game.landing in ARMS
    bridge_turns = game.bridge_turns if held else nearer(game.bridge_turns)
    return replace(game, view_turns=nearer(game.view_turns), bridge_turns=bridge_turns)


def _walk(game: Game, dt: float, time: float) -> Game:
    if not game.route or (game.route[0] in ARMS and not game.stride and game.bridge_turns != game.turns):
        return game
    to, stride = game.route[0], game.stride + TILES_A_SECOND * dt
    heading = math.degrees(math.atan2(to[0] - game.cell[0], to[1] - game.cell[1]))
    game = replace(game, facing=game.facing + math.remainder(heading - game.facing, 360) * 18 * dt)
    if stride < 1:
        return replace(game, stride=stride)
    return replace(game, cell=to, route=game.route[1:], stride=0, steps=game.steps + 1, stepped_at=time)


def _gather(game: Game, time: float) -> Game:
    if game.cell in game.lights:
        return replace(game, found=(*game.found, (game.cell, time)))
    if game.cell == level.DOOR and not game.lights and game.won_at is None:
        return replace(game, won_at=time, route=(), stride=0)
    return game
