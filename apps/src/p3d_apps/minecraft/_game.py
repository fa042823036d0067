"""The rules: what one step does to the world and the player."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

import p3d
from p3d_apps._music import VOLUME, was_used
from p3d_apps.minecraft import _sky, _terrain
from p3d_apps.minecraft._blocks import AIR, BEDROCK, BLOCKS, HOTBAR, WET
from p3d_apps.minecraft._controls import Hints
from p3d_apps.minecraft._land import Edits, Land
from p3d_apps.minecraft._landing import landing
from p3d_apps.minecraft._menu import controls_page, pause_menu
from p3d_apps.minecraft._sounds import Ambience, Cue, ambience, cued, material
from p3d_apps.minecraft._terrain import Cell
from p3d_kits import Character, Panel, Particles, VoxelHit

DAY = 600
"""Seconds from one sunrise to the next."""
DISTANCE = 112
"""How far one sees, in blocks."""
REACH = 6
_REPEAT, _DOUBLE_TAP = 0.25, 0.3
# Blocks from one footstep to the next, and the speed of a fall that is heard.
_STRIDE, _THUD = 1.8, 4
_LISTEN_EVERY = 10


def _debris() -> Particles:
    chip = p3d.cube(p3d.white, 1).glowing()
    return Particles(240, lifetime=0.55, size=(0.16, 0.05), gravity=-16, additive=False, sprite=chip)


@dataclass
class Game:
    land: Land
    player: Character
    clock: float = 0.1 * DAY
    """Seconds since the first sunrise."""
    slot: int = 0
    wheel: float = 0
    """The part of a notch that has been turned since the slot last changed."""
    menu: Panel | None = None
    over: bool = False
    notice: str = ""
    """Shown to the player for as long as it is set."""
    hints: Hints = field(default_factory=Hints)
    debris: Particles = field(default_factory=_debris)
    cooldown: float = 0
    last_jump: float = -math.inf
    volume: float = VOLUME
    cues: tuple[Cue, ...] = ()
    water: Ambience = field(default_factory=Ambience)
    stride: float = 0
    """How far the player has come since the last footstep."""

    @property
    def paused(self) -> bool:
        return self.menu is not None

    def target(self) -> VoxelHit | None:
        return self.land.voxels.cast(self.player.ray(), REACH)

    def brightness(self, point: p3d.Vec3) -> float:
        """About how bright things are there, from 0 to 1."""
        sky, lamps = self.land.voxels.light_at(point)
        return float(max((sky / 15) ** 2 * max(_sky.daylight(self.clock / DAY)) / 255, lamps / 15, 0.09))


def new_game(
    seed: int,
    distance: int = DISTANCE,
    edits: Edits | None = None,
    player: Character | None = None,
    flowing: Iterable[Cell] = (),
) -> Game:
    player = player or landing(seed)
    land = Land(seed, edits or {}, distance, flowing)
    land.stream(player.position, math.inf)
    return Game(land, player)


def update(computer: p3d.Computer, game: Game) -> Game:
    escapes = "escape" in computer.keyboard.pressed or "start" in computer.gamepads[0].pressed
    if game.menu is not None:
        _browse(computer, game, game.menu, escapes)
        return game
    game.hints = game.hints.after(computer)
    if escapes:
        game.menu = pause_menu(game.volume)
        return game
    game.clock += computer.dt
    _choose(computer, game)
    before = game.player
    _move(computer, game)
    _listen(computer, game, before)
    # An edit remeshes a chunk, and so does water that moves. So a step does only one of these, or else loads land.
    if not (_use(computer, game) or game.land.run_water()):
        game.land.stream(game.player.position)
    game.debris.update(computer.dt)
    return game


def _browse(computer: p3d.Computer, game: Game, before: Panel, escapes: bool) -> None:
    game.menu = menu = before.after(computer)
    leaves = escapes or "b" in computer.gamepads[0].pressed or (computer.mouse.click and not menu.wants_mouse)
    if was_used(before, menu):
        game.cues = cued(game.cues, "click", computer)
    if "Volume" in menu.changed:
        game.volume = menu["Volume"]
    game.over = "Quit" in menu.clicked or "q" in computer.keyboard.pressed
    if "Controls" in menu.clicked:
        game.menu = controls_page(computer.gamepads[0].connected)
    elif "Back" in menu and (leaves or menu.clicked):
        game.menu = pause_menu(game.volume).with_focus("Controls")
    elif leaves or "Resume" in menu.clicked:
        # The click that ends a pause breaks no block.
        game.menu, game.cooldown = None, 2 * _REPEAT


def _choose(computer: p3d.Computer, game: Game) -> None:
    pad, wheel, keys = computer.gamepads[0].pressed, computer.mouse.wheel, computer.keyboard.pressed
    # A touchpad turns by parts of a notch, which add up while they go the same way.
    turned = round(wheel + (game.wheel if game.wheel * wheel >= 0 else 0), 6)
    game.wheel, notches = math.modf(turned)
    game.slot += ("right" in pad) - ("left" in pad) - int(notches)
    game.slot = next((k for k in range(len(HOTBAR)) if str((k + 1) % 10) in keys), game.slot % len(HOTBAR))


def _move(computer: p3d.Computer, game: Game) -> None:
    player, pressed = game.player, computer.keyboard.pressed
    tapped_twice = "space" in pressed and game.clock - game.last_jump < _DOUBLE_TAP
    if "space" in pressed:
        game.last_jump = -math.inf if tapped_twice else game.clock
    if tapped_twice or "f" in pressed or "y" in computer.gamepads[0].pressed:
        # A small lift shows that flight has begun.
        lift = p3d.Vec3(player.velocity.x, 0 if player.flying else 8, player.velocity.z)
        player = replace(player, flying=not player.flying, velocity=lift, on_ground=False)
    elif player.flying and player.on_ground:
        player = replace(player, flying=False)
    swimming = game.land.is_under_water(player.position + p3d.Vec3(0, 0.5, 0))
    game.player = player.steered(computer, game.land.voxels, swimming=swimming)


def _listen(computer: p3d.Computer, game: Game, before: Character) -> None:
    """For footsteps, splashes and the water nearby."""
    player, voxels = game.player, game.land.voxels
    if computer.step % _LISTEN_EVERY == 0:
        game.water = ambience(voxels, player.eye)
    wet, fell = voxels[player.position] in WET, before.velocity.y < -_THUD
    if wet or player.on_ground:
        game.stride += math.dist(player.position[::2], before.position[::2])
    if wet and fell and voxels[before.position] not in WET:
        game.cues, game.stride = cued(game.cues, "splash", computer), 0
    elif game.stride > _STRIDE or (fell and player.on_ground):
        # At an edge, the block that carries the player is not the one right below.
        x, y, z = player.position
        under = (voxels[x + dx, y - 0.5, z + dz] for dx in (0, -0.3, 0.3) for dz in (0, -0.3, 0.3))
        ground = "water" if wet else material(next(filter(None, under), AIR))
        game.cues, game.stride = cued(game.cues, f"step {ground}", computer), 0


def _use(computer: p3d.Computer, game: Game) -> bool:
    """Break or build, at a click and then every so often while the button is held."""
    mouse, pad = computer.mouse, computer.gamepads[0]
    breaks = mouse.click or mouse.down or pad.right_trigger > 0.5
    builds = mouse.right_click or mouse.right_down or "x" in pad.buttons
    game.cooldown = 0 if mouse.click or mouse.right_click else game.cooldown - computer.dt
    hit = game.target() if game.cooldown <= 0 and (breaks or builds) else None
    if hit is None:
        return False
    game.cooldown = _REPEAT
    if breaks:
        return _break(computer, game, hit)
    cell, block = _beside(hit.cell, hit.normal), HOTBAR[game.slot]
    in_the_way = BLOCKS[block - 1].solid and game.player.overlaps(cell, _beside(cell, (1, 1, 1)))
    if in_the_way or cell == hit.cell or not 0 <= cell[1] < _terrain.HEIGHT:
        return False
    game.land.put(cell, block)
    game.cues = cued(game.cues, f"place {material(block)}", computer)
    return True


def _break(computer: p3d.Computer, game: Game, hit: VoxelHit) -> bool:
    if hit.block == BEDROCK:
        return False
    brightness = game.brightness(hit.point + hit.normal / 2)
    game.land.put(hit.cell, AIR)
    game.cues = cued(game.cues, f"dig {material(hit.block)}", computer)
    for row in (0, 5, 10, 15):
        color = p3d.rgb(*(np.asarray(BLOCKS[hit.block - 1].look)[row, 0, :3] * brightness).tolist())
        game.debris.burst(p3d.Vec3(0.5, 0.8 - row / 25, 0.5) + hit.cell, 6, 2.6, color)
    return True


def _beside(cell: Cell, way: tuple[float, float, float]) -> Cell:
    return cell[0] + round(way[0]), cell[1] + round(way[1]), cell[2] + round(way[2])
