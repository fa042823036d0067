"""The picture of a game."""

import math
from collections.abc import Iterator

import p3d
from p3d_apps.isometric import _level as level
from p3d_apps.isometric import _models as models
from p3d_apps.isometric._hud import hud
from p3d_apps.isometric._rules import Game, camera, eased, pointed, way_to
from p3d_apps.isometric._sounds import speakers
from p3d_kits import drop_shadow, heading

GROUND = level.EVERYWHERE
_DOT = p3d.cylinder(p3d.white, 0.08, 0.02, segments=8).glowing().move_y(0.02)
_SPARK = p3d.cube(models.GOLD, 0.12).rotate(45, 0, 35).glowing()
_PUFF = p3d.sphere(p3d.white, 1, segments=12)
_CLOUD = p3d.cached3d(
    [_PUFF.scale(r).move(x, r * 0.6, -x) for x, r in ((-0.45, 0.36), (0, 0.6), (0.48, 0.42))]
).material(ambient=1.45, diffuse=0.3)
_STREAK = p3d.box("#e4f9ff", 0.06, 0.3, 0.02).material(ambient=1.3)
_SHADOWS = {cell: drop_shadow(GROUND.top(cell), 0.2, GROUND, alpha=0.24) for cell in level.LIGHTS}


def view(computer: p3d.Computer, game: Game) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    time = computer.time
    dusk = 0 if game.won_at is None else min(1, (time - game.won_at) / 1.5)
    return camera(computer.screen, game), [
        *_sky(game, time, dusk),
        models.SCENERY,
        models.BRIDGE.rotate(0, 90 * eased(game.bridge_turns), 0).move(*GROUND.top(level.PIVOT)),
        *_waterfall(time),
        *_lights(game, time),
        *_keeper(game, time),
        *(_marks(computer, game) if game.won_at is None and game.menu is None else ()),
        *speakers(game, time),
        hud(computer, game),
    ]


def _sky(game: Game, time: float, dusk: float) -> Iterator[p3d.Shape3d]:
    def shade(day: tuple[int, int, int], night: tuple[int, int, int]) -> list[float]:
        return [a + (b - a) * dusk for a, b in zip(day, night, strict=True)]

    yield p3d.background(shade((255, 226, 208), (226, 134, 146)), top=shade((140, 200, 240), (38, 36, 92)))
    # The sun turns with the view, so that the two sides of a cliff always differ.
    towards = heading(190 + 90 * eased(game.view_turns), 52)
    yield p3d.sun(towards, shade((255, 244, 220), (255, 170, 130)), 0.55 - 0.2 * dusk, shadows=False)
    yield p3d.ambient(0.62 - 0.1 * dusk, shade((236, 236, 255), (180, 180, 255)))
    for k in range(6):
        at = p3d.Vec3(7, -1 + k % 2, 6) + heading(61 * k + 20 + 1.5 * time) * (9.3 + k % 3 * 0.3)
        yield _CLOUD.rotate(0, 90 * eased(game.view_turns), 0).move(*at)


def _waterfall(time: float) -> Iterator[p3d.Shape3d]:
    for top, bottom in ((GROUND.top((4, 4)), 0.6), (GROUND.top((4, 11)), -2.2)):
        for k in range(7):
            fallen = (time * 0.6 + k * 0.38) % 1
            yield _STREAK.move(
                top.x - 0.39 + 0.13 * k, top.y - 0.15 + (bottom - top.y) * fallen, top.z + 0.52
            )


def _sparks(at: p3d.Vec3, age: float, reach: float) -> Iterator[p3d.Shape3d]:
    """A burst that is over when `age` is 1."""
    if 0 <= age < 1:
        for k in range(12):
            flown = heading(30 * k, 15 + 25 * (k % 3)) * reach * math.sqrt(age)
            yield _SPARK.scale(reach * (1 - age)).move(*(at + flown))


def _lights(game: Game, time: float) -> Iterator[p3d.Shape3d]:
    for cell in game.lights:
        at = GROUND.top(cell) + p3d.Vec3(0, p3d.wave(0.48, 0.62, 2, time + cell[0] * 0.3), 0)
        yield models.LIGHT.rotate(0, 20 + p3d.spin(4, time), 0).move(*at)
        yield _SHADOWS[cell]
    for cell, when in game.found:
        yield from _sparks(GROUND.top(cell) + p3d.Vec3(0, 0.6, 0), (time - when) / 0.7, 1.2)
    tower = GROUND.top(level.LIGHTHOUSE)
    if game.won_at is None:
        yield models.LAMP.move(*tower)
    else:
        yield p3d.group3d([models.LIT_LAMP, models.BEAMS.rotate(0, p3d.spin(7, time), 0)]).move(*tower)
        yield from _sparks(tower + p3d.Vec3(0, 2.3, 0), (time - game.won_at) % 2 / 1.4, 2)


def _keeper(game: Game, time: float) -> Iterator[p3d.Shape3d]:
    here, there = GROUND.top(game.cell), GROUND.top(game.landing)
    hop = (0.12 + 0.7 * abs(there.y - here.y)) * math.sin(math.pi * game.stride)
    if game.won_at is not None:
        hop = 0.35 * abs(math.sin(5 * (time - game.won_at)))
    at = here + (there - here) * game.stride + p3d.Vec3(0, hop, 0)
    refused = time - game.refused_at
    shake = 35 * math.sin(25 * refused) if refused < 0.5 else 0
    yield (
        models.KEEPER.scale(1, p3d.wave(0.97, 1.02, 1.6, time), 1).rotate(0, game.facing + shake, 0).move(*at)
    )
    yield drop_shadow(at, 0.36, GROUND)
    if game.won_at is None:
        for k in range(len(game.found)):
            circling = heading(p3d.spin(3, time) + 360 * k / len(game.found)) * 0.45
            yield models.LIGHT.scale(0.35).move_y(0.7).move(*(at + circling))


def _marks(computer: p3d.Computer, game: Game) -> Iterator[p3d.Shape3d]:
    """The way ahead, and a frame round the tile under the mouse: red if there is no way to it."""
    for cell in game.route:
        yield _DOT.move(*GROUND.top(cell))
    # Until the mouse is first moved, it reads as the very middle.
    if (computer.mouse.x or computer.mouse.y) and (goal := pointed(computer, game)):
        edge = p3d.box(p3d.white if way_to(game, goal) else models.CORAL, 0.92, 0.03, 0.06).move(
            0, 0.02, 0.43
        )
        yield p3d.group3d(edge.rotate(0, 90 * k, 0) for k in range(4)).glowing().move(*GROUND.top(goal))
