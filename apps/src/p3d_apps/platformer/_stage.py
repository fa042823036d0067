"""What moves in a level, as shapes."""

import math

import numpy as np

import p3d
from p3d import Vec3
from p3d_apps.platformer import _models as models
from p3d_apps.platformer._parts import eased, yaw_of
from p3d_apps.platformer._robot import cheering, pose_of, robot
from p3d_apps.platformer._run import SAFE_TIME, UP, Run

# Small things that are farther from the hero than this are too small to see move.
_SIGHT = 60


def hero(run: Run, time: float, facing: float | None) -> list[p3d.Shape3d]:
    """With its shadow, which lies straight below it. `facing` is for a hero that has turned to the camera."""
    body, state = run.world["hero"], run.hero
    pose, yaw = pose_of(state, body.velocity.y, time), state.yaw if facing is None else facing
    if run.finished is not None:
        pose = pose.towards(cheering(time), eased(2 * (run.clock - run.finished)))
    stretch = 1 - 0.3 * state.squash + 0.008 * abs(body.velocity.y) * state.airborne
    figure = robot(pose, time).scale(stretch**-0.5, stretch, stretch**-0.5).rotate_y(yaw).move(body.position)
    blinks = run.clock < run.bitten + SAFE_TIME and (run.clock - run.bitten) % 0.2 < 0.1
    shapes = [figure.tint((255, 120, 110)) if blinks and run.bitten > run.lost + 1 else figure]
    if hit := run.world.cast(p3d.Ray(body.position + UP * 0.3, -UP), 20):
        ahead = hit.normal.cross((1, 0, 0))
        right = ahead.cross(hit.normal)
        axes = np.column_stack([right, hit.normal, -ahead, hit.point + hit.normal * 0.03])
        shapes.append(models.SHADOW.scale(0.7 + 0.3 / (1 + hit.distance / 3)).transform(axes).fade(0.42))
    return shapes


def machines(run: Run, time: float) -> list[p3d.Shape3d]:
    level, world = run.level, run.world
    shapes = [models.CRATE_MODEL.transform(world["crate", k].matrix) for k in range(len(level.crates))]
    for k, platform in enumerate(level.platforms):
        shapes.append(models.hover_deck(platform.size).transform(world["platform", k].matrix))
    for k, seesaw in enumerate(level.seesaws):
        shapes.append(models.seesaw_plank(seesaw.size).transform(world["seesaw", k].matrix))
    for k, bridge in enumerate(level.bridges):
        light = models.GREEN if run.pressed.issuperset(bridge.plates) else models.AMBER
        shapes.append(models.hover_deck(bridge.size, light).move(world["bridge", k].position))
        for plate in bridge.plates:
            ring = models.PLATE_RING.tint(models.GREEN if plate in run.pressed else models.AMBER)
            shapes += [models.PLATE.move(plate), ring.move(plate)]
    for spring in level.springs:
        age = min((time - each.time for each in run.events if each.kind == "spring"), default=9)
        shapes.append(
            models.SPRING.scale(1, 1 + 1.6 * math.exp(-5 * age) * abs(math.sin(14 * age)), 1).move(spring)
        )
    return shapes


def beetles(run: Run) -> list[p3d.Shape3d]:
    shapes = []
    for k, beetle in enumerate(run.level.beetles):
        place = beetle.at(run.clock)
        if k not in run.squashed and place.distance(run.feet) < _SIGHT:
            # It faces the hero's side as it turns round.
            way = (beetle.at(run.clock + 0.1) - beetle.at(run.clock - 0.1)) + Vec3(0, 0, 0.12)
            scuttle = math.sin(16 * run.clock)
            parts = [models.BEETLE.rotate_z(3 * scuttle), models.BEETLE_LEGS.rotate_y(14 * scuttle)]
            shapes.append(p3d.group3d(parts).rotate_y(yaw_of(way)).move(place))
    return shapes


def goals(run: Run, time: float) -> list[p3d.Shape3d]:
    """The cogs, the flags and the gate."""
    level, feet = run.level, run.feet
    gate = [models.GATE.rotate_z(-14 * time), models.halo((40, 170, 220), p3d.wave(4.6, 5.2, 2, time))]
    shapes = [p3d.group3d(gate).move(Vec3(0, 1.75, -0.6) + level.gate)]
    for k, flag in enumerate(level.flags):
        reached = k in run.flags
        pennant = (
            models.PENNANT.tint(models.GREEN).glowing() if reached else models.PENNANT.tint((236, 90, 80))
        )
        pennant = pennant.rotate_y(18 * math.sin(4 * time + k)).move_y(2.1 if reached else 0.9)
        shapes += [models.FLAGPOLE.move(flag), pennant.move(flag)]
    cogs = np.array(
        [at for k, at in enumerate(level.cogs) if k not in run.cogs and feet.distance(at) < _SIGHT]
    )
    if len(cogs):
        places = cogs + np.outer(0.8 + 0.08 * np.sin(3 * time + cogs[:, 2]), UP)
        turns = np.outer(140 * time + 12 * cogs[:, 2], UP)
        shapes.append(p3d.instances(models.COG, places, rotations=turns))
    return shapes
