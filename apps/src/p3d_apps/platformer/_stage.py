"""What moves in a level, as shapes."""

import functools
import math

import numpy as np

import p3d
from p3d import Vec3
from p3d_apps.platformer import _decks
from p3d_apps.platformer import _models as models
from p3d_apps.platformer._bodies import world_of
from p3d_apps.platformer._parts import Level, eased, yaw_of
from p3d_apps.platformer._robot import cheering, pose_of, robot
from p3d_apps.platformer._run import SAFE_TIME, UP, Run

# Small things shrink away over the last few metres before this distance from the hero.
_SIGHT = 42


def hero(run: Run, time: float, facing: float | None) -> p3d.Shape3d:
    """`facing` is for a hero that has turned to the camera."""
    body, state = run.world["hero"], run.hero
    pose, yaw = pose_of(state, time), state.yaw if facing is None else facing
    if run.finished is not None:
        pose = pose.towards(cheering(time), eased(2 * (run.clock - run.finished)))
    stretch = 1 - 0.3 * state.squash + 0.008 * abs(body.velocity.y) * state.airborne
    figure = robot(pose, time).scale(stretch**-0.5, stretch, stretch**-0.5).rotate_y(yaw).move(body.position)
    blinks = run.clock < run.bitten + SAFE_TIME and (run.clock - run.bitten) % 0.2 < 0.1
    return figure.tint((255, 120, 110)) if blinks else figure


def machines(run: Run, time: float) -> list[p3d.Shape3d]:
    level, world, theme = run.level, run.world, run.level.theme
    shapes = [models.CRATE_MODEL.transform(world["crate", k].matrix) for k in range(len(level.crates))]
    for k, platform in enumerate(level.platforms):
        shapes.append(
            _decks.hovering(platform.size, theme, models.CYAN).transform(world["platform", k].matrix)
        )
    for k, seesaw in enumerate(level.seesaws):
        shapes.append(_decks.seesaw(seesaw.size, theme).transform(world["seesaw", k].matrix))
    for k, bridge in enumerate(level.bridges):
        light = models.GREEN if run.pressed.issuperset(bridge.plates) else models.AMBER
        shapes.append(_decks.hovering(bridge.size, theme, light).move(world["bridge", k].position))
        for plate in bridge.plates:
            pressed = plate in run.pressed
            shapes.append(models.PLATE_RING.tint(models.GREEN if pressed else models.AMBER).move(plate))
            if not pressed:
                shapes.append(models.ARROW.move(UP * p3d.wave(2.2, 2.6, 1.2, time) + plate))
    for spring in level.springs:
        age = min((abs(time - event.time) for event in run.events if event.kind == "spring"), default=9)
        height = 1 + 1.6 * math.exp(-5 * age) * abs(math.sin(14 * age))
        shapes.append(models.SPRING.scale(1, height, 1).scale(_size(run, spring)).move(spring))
    return shapes


def beetles(run: Run) -> list[p3d.Shape3d]:
    """At the end they are gone, so that none walks in front of the hero's portrait."""
    shapes, scuttle = [], math.sin(16 * run.clock)
    for k, beetle in enumerate(run.level.beetles):
        place = beetle.at(run.clock)
        if k not in run.squashed and run.finished is None and (size := _size(run, place)):
            # The last term makes it turn round by way of the front, and not in an instant.
            way = beetle.at(run.clock + 0.1) - beetle.at(run.clock - 0.1) + (0, 0, 0.1)
            parts = [models.BEETLE.rotate_z(3 * scuttle), models.BEETLE_LEGS.rotate_y(14 * scuttle)]
            whole = p3d.group3d([parts, models.SHADOW.scale(0.85, 1, 0.95)])
            shapes.append(whole.scale(size).rotate_y(yaw_of(way)).move(place))
    return shapes


def goals(run: Run, time: float) -> list[p3d.Shape3d]:
    """The cogs, the flags and the gate."""
    level = run.level
    shapes = [models.GATE.rotate_z(-25 * time).move(Vec3(0, 1.75, -0.6) + level.gate)]
    for k, flag in enumerate(level.flags):
        color, height = ((255, 222, 70), 2.1) if k in run.flags else ((226, 76, 76), 0.9)
        shapes.append(
            models.PENNANT.tint(color).rotate_y(18 * math.sin(4 * time + k)).move(UP * height + flag)
        )
    for k, ((x, y, z), shadow) in enumerate(zip(level.cogs, _cog_shadows(level), strict=True)):
        if k not in run.cogs and (size := _size(run, (x, y, z))):
            cog = models.COG.scale(size).rotate_y(140 * time + 12 * z)
            shapes += [cog.move(x, y + 0.8 + 0.08 * math.sin(3 * time + z), z), *shadow]
    return shapes


def shadows(run: Run) -> list[p3d.Shape3d]:
    """They lie straight below the hero and the crates, which tells the player where a jump will end."""
    crates = [(run.world["crate", k].position, 1.2) for k in range(len(run.level.crates))]
    return [
        _shadow(hit, radius * (0.75 + 0.25 / (1 + hit.distance / 3)))
        for place, radius in [(run.feet + UP * 0.3, 0.58), *crates]
        if (hit := run.world.cast(p3d.Ray(place, -UP), 20))
    ]


def _size(run: Run, place: tuple[float, float, float]) -> float:
    return eased((_SIGHT - math.dist(run.feet, place)) / 6)


def _shadow(hit: p3d.Hit, radius: float) -> p3d.Shape3d:
    back = Vec3(1, 0, 0).cross(hit.normal).normalized() * radius
    return models.SHADOW.transform(np.column_stack([hit.normal.cross(back), hit.normal, back, hit.point]))


@functools.cache
def _cog_shadows(level: Level) -> list[list[p3d.Shape3d]]:
    """One for each cog that is just above the land."""
    hits = [world_of(level).cast(p3d.Ray(UP + cog, -UP), 1.6) for cog in level.cogs]
    return [[_shadow(hit, 0.3)] if hit and hit.tag is None else [] for hit in hits]
