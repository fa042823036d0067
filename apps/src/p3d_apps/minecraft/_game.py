"""The rules: what one step does to the world and the player."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

import p3d
from p3d_apps.minecraft import _terrain
from p3d_apps.minecraft._blocks import AIR, BEDROCK, BLOCKS, HOTBAR, WATER
from p3d_apps.minecraft._land import Cell, Edits, Land
from p3d_apps.minecraft._landing import landing
from p3d_kits import Character, Particles, VoxelHit

DAY = 600
"""Seconds from one sunrise to the next."""
REACH = 6
_REPEAT, _DOUBLE_TAP = 0.25, 0.3
_SIDES_AND_TOP = ((1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1), (0, 1, 0))


def _debris() -> Particles:
    return Particles(
        240, lifetime=0.55, size=(0.16, 0.05), gravity=-16, additive=False, sprite=p3d.cube(p3d.white, 1)
    )


@dataclass
class Game:
    land: Land
    player: Character
    clock: float = 0.1 * DAY
    """Seconds since the first sunrise."""
    slot: int = 0
    wheel: float = 0
    """The part of a notch that has been turned since the slot last changed."""
    paused: bool = False
    over: bool = False
    notice: str = ""
    """Shown to the player for as long as it is set."""
    debris: Particles = field(default_factory=_debris)
    cooldown: float = 0
    last_jump: float = -math.inf

    def target(self) -> VoxelHit | None:
        return self.land.voxels.cast(self.player.ray(), REACH)


def new_game(
    seed: int, distance: int = 96, edits: Edits | None = None, player: Character | None = None
) -> Game:
    player = player or landing(seed)
    land = Land(seed, edits or {}, distance)
    land.stream(player.position, math.inf)
    return Game(land, player)


def update(computer: p3d.Computer, game: Game) -> Game:
    keys, mouse = computer.keyboard.pressed, computer.mouse
    if "escape" in keys or "start" in computer.gamepads[0].pressed or (game.paused and mouse.click):
        # The click that ends a pause breaks no block.
        game.paused, game.cooldown = not game.paused, 2 * _REPEAT
        return game
    if game.paused:
        game.over = "q" in keys
        return game
    game.clock += computer.dt
    _choose(computer, game)
    _move(computer, game)
    edited = _use(computer, game)
    game.debris.update(computer.dt)
    # An edit remeshes a chunk, so this step loads no others.
    game.land.stream(game.player.position, 0 if edited else 1)
    return game


def _choose(computer: p3d.Computer, game: Game) -> None:
    pad, wheel = computer.gamepads[0].pressed, computer.mouse.wheel
    # A touchpad turns by parts of a notch, which add up while they go the same way.
    turned = round(wheel + (game.wheel if game.wheel * wheel >= 0 else 0), 6)
    game.wheel, notches = math.modf(turned)
    game.slot += ("right" in pad) - ("left" in pad) - int(notches)
    game.slot = next(
        (k for k in range(len(HOTBAR)) if str(k + 1) in computer.keyboard.pressed), game.slot % len(HOTBAR)
    )


def _move(computer: p3d.Computer, game: Game) -> None:
    player, voxels, pressed = game.player, game.land.voxels, computer.keyboard.pressed
    tapped_twice = "space" in pressed and game.clock - game.last_jump < _DOUBLE_TAP
    if "space" in pressed:
        game.last_jump = -math.inf if tapped_twice else game.clock
    if tapped_twice or "f" in pressed or "y" in computer.gamepads[0].pressed:
        # A small lift shows that flight has begun.
        lift = p3d.Vec3(player.velocity.x, 0 if player.flying else 8, player.velocity.z)
        player = replace(player, flying=not player.flying, velocity=lift, on_ground=False)
    elif player.flying and player.on_ground:
        player = replace(player, flying=False)
    game.player = player.steered(
        computer, voxels, swimming=voxels[player.position + p3d.Vec3(0, 0.6, 0)] == WATER
    )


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
        return _break(game, hit)
    cell = _beside(hit.cell, hit.normal)
    if not 0 <= cell[1] < _terrain.HEIGHT or game.player.overlaps(cell, _beside(cell, (1, 1, 1))):
        return False
    game.land.put(cell, HOTBAR[game.slot])
    return True


def _break(game: Game, hit: VoxelHit) -> bool:
    if hit.block == BEDROCK:
        return False
    floods = any(game.land.voxels[_beside(hit.cell, way)] == WATER for way in _SIDES_AND_TOP)
    game.land.put(hit.cell, WATER if floods else AIR)
    for row in (0, 5, 10, 15):
        color = np.asarray(BLOCKS[hit.block - 1].look)[row, 0, :3].tolist()
        game.debris.burst(p3d.Vec3(0.5, 0.8 - row / 25, 0.5) + hit.cell, 6, 2.6, color)
    return True


def _beside(cell: Cell, way: tuple[float, float, float]) -> Cell:
    return cell[0] + round(way[0]), cell[1] + round(way[1]), cell[2] + round(way[2])
