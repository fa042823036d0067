"""How the hero runs and jumps, and how much of each pose that calls for."""

import math
from dataclasses import dataclass, replace

import p3d
from p3d import Vec3
from p3d_apps.platformer._bodies import HERO_MASS
from p3d_apps.platformer._controls import Controls
from p3d_apps.platformer._parts import yaw_of
from p3d_physics import Physics

SPEED, JUMP = 6.5, 10
_PUSHING_SPEED = 3
# Metres a second that are lost in a second: on top of gravity, by a jump whose button was let go.
_JUMP_CUT = 40
_STILL = Vec3(0, 0, 0)
_STRIDE = 2.6
"""Metres for two steps."""


@dataclass(frozen=True)
class Hero:
    velocity: Vec3 = _STILL
    """What its legs do, without the ground's own motion."""
    yaw: float = 0
    strides: float = 0
    jumping: bool = False
    """Whether it is on the way up from a jump of its own, which may be cut short."""
    airborne: float = 0
    rising: float = 0
    pushing: float = 0
    squash: float = 0
    """This and the three before go smoothly between 0 and 1."""


def steered(hero: Hero, world: Physics, controls: Controls, dt: float) -> tuple[Hero, Physics]:
    """Before the world's step."""
    body, way, yaw = world["hero"], controls.way, hero.yaw
    ahead = world.cast(p3d.Ray(body.position + Vec3(0, 0.6, 0), way), 0.75) if any(way) else None
    pushes = body.on_ground and ahead is not None and ahead.tag is not None and ahead.tag[0] == "crate"
    wish = way * (_PUSHING_SPEED if pushes else SPEED)
    velocity = hero.velocity.lerp(wish, _share(16 if body.on_ground else 8, dt))
    if any(way):
        yaw += math.remainder(yaw_of(way) - yaw, 360) * _share(16, dt)
    jumping = hero.jumping and body.velocity.y > 0
    if jumping and not controls.holds_jump:
        world = world.pushed("hero", (0, -_JUMP_CUT * dt * HERO_MASS, 0))
    hero = Hero(
        velocity,
        yaw,
        hero.strides + velocity.length() * dt / _STRIDE * body.on_ground * (1 + hero.pushing / 2),
        jumping,
        hero.airborne + ((not body.on_ground) - hero.airborne) * _share(18, dt),
        hero.rising + ((body.velocity.y > 1) - hero.rising) * _share(12, dt),
        hero.pushing + (pushes - hero.pushing) * _share(12, dt),
        hero.squash * (1 - _share(10, dt)),
    )
    return hero, world.steered("hero", velocity, jump=JUMP * controls.jumps)


def felt(hero: Hero, before: Physics, after: Physics) -> tuple[Hero, str | None]:
    """After the world's step, with what happened in it: a jump, a landing, a step or nothing."""
    old, new = before["hero"], after["hero"]
    if not new.on_ground and new.velocity.y > max(old.velocity.y + 1, 0.9 * JUMP):
        return replace(hero, jumping=True), "jump"
    if new.on_ground and not old.on_ground and old.velocity.y < -4:
        return replace(hero, squash=min(-old.velocity.y / 14, 1)), "land"
    if hero.strides >= 1:
        return replace(hero, strides=hero.strides - 1), "step"
    return hero, None


def launched(world: Physics, velocity: Vec3) -> Physics:
    """With the hero thrown up at that speed, however fast it was falling."""
    return world.pushed("hero", (velocity - Vec3(0, world["hero"].velocity.y, 0)) * HERO_MASS)


def _share(rate: float, dt: float) -> float:
    """How much of the way to its goal a value goes in a step."""
    return 1 - math.exp(-rate * dt)
