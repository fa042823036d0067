"""The rules of one run through a level."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from p3d import Vec3
from p3d_apps.platformer._bodies import bridge_at, cliffs_of, crate_at, world_of
from p3d_apps.platformer._controls import Controls
from p3d_apps.platformer._hero import Hero, felt, launched, steered
from p3d_apps.platformer._levels import LEVELS
from p3d_apps.platformer._parts import Hint, Level, Point
from p3d_kits import Orbit
from p3d_physics import Physics

HEARTS = 3
SAFE_TIME, FADE_TIME = 1.5, 0.45
"""Seconds for which nothing bites after a bite, and in which the picture fades after a fall."""
UP = Vec3(0, 1, 0)
_SPRING, _BOUNCE = 17.5, 11
_ABYSS, _LOWEST_GROUND = -7, -2
"""A fall ends at the first height, or on anything below the second, such as a bridge that is down."""
_AIM, _LAG = UP * 1.5, 0.2
_EVENT_TIME = 3


class Event(NamedTuple):
    """Something that the view shows and sounds for a moment."""

    kind: str
    time: float
    """On the clock of `computer.time`."""
    at: Vec3


@dataclass(frozen=True)
class Run:
    number: int
    world: Physics
    orbit: Orbit
    checkpoint: Point
    raised: tuple[float, ...]
    """How far up each bridge is, from 0 to 1."""
    hero: Hero = field(default_factory=Hero)
    clock: float = 0
    """Seconds of play. It stops in a pause."""
    hearts: int = HEARTS
    cogs: frozenset[int] = frozenset()
    flags: frozenset[int] = frozenset()
    squashed: frozenset[int] = frozenset()
    pressed: frozenset[Point] = frozenset()
    hint: Hint | None = None
    hinted: float = -math.inf
    bitten: float = -math.inf
    lost: float = -math.inf
    finished: float | None = None
    """These four are moments on the clock: the last near a hint, of a bite and of a fall, and that at the gate."""
    events: tuple[Event, ...] = ()

    @property
    def level(self) -> Level:
        return LEVELS[self.number]

    @property
    def feet(self) -> Vec3:
        return self.world["hero"].position

    @property
    def is_lost(self) -> bool:
        """Whether the hero is waiting to come back at the checkpoint."""
        return self.hearts == 0


def new_run(number: int) -> Run:
    level = LEVELS[number]
    orbit = Orbit(elevation=19, distance=8.5, vertical_lag=_LAG).after(_AIM + level.start, 0)
    return Run(number, world_of(level), orbit, level.start, (0,) * len(level.bridges))


def stepped(run: Run, controls: Controls, now: float, dt: float) -> Run:
    recent = tuple(event for event in run.events if now - event.time < _EVENT_TIME)
    run = _with_machines(replace(run, clock=run.clock + dt, events=recent), now, dt)
    playing = run.finished is None and not run.is_lost
    hero, world = steered(run.hero, run.world, controls if playing else Controls(), dt)
    world = world.after(dt)
    hero, happened = felt(hero, run.world, world)
    run = replace(run, hero=hero, world=world)
    if happened:
        run = _noting(run, happened, now, run.feet)
    if playing:
        for rule in (_with_hints, _with_cogs, _with_flags, _with_springs, _with_beetles, _with_ending):
            run = rule(run, now)
    elif run.is_lost and run.clock > run.lost + FADE_TIME:
        run = _at_checkpoint(run, now)
    return _with_camera(run, controls, dt)


def _noting(run: Run, kind: str, now: float, at: Point) -> Run:
    return replace(run, events=(*run.events, Event(kind, now, Vec3(*at))))


def _is_near(point: Vec3, place: Point, reach: float, low: float, high: float) -> bool:
    """Whether a point is in an upright cylinder, from `low` to `high` above a place."""
    return low <= point.y - place[1] <= high and math.hypot(point.x - place[0], point.z - place[2]) < reach


def _with_machines(run: Run, now: float, dt: float) -> Run:
    level, world = run.level, run.world
    for k, platform in enumerate(level.platforms):
        world = world.placed(("platform", k), platform.at(run.clock), (0, platform.spin * run.clock, 0))
    loads = [run.feet]
    for k, (home, drop) in enumerate(level.crates):
        crate = world["crate", k]
        loads.append(crate.position)
        # One that lands on another crate has not fallen far, but can't be pushed up again.
        depth = 0.5 if crate.velocity.length() < 0.1 else 1.8
        if crate.position.y < home[1] - drop - depth and not _is_near(run.feet, home, 1.4, -2, 4):
            world = world.placed(("crate", k), crate_at(home, 2), (0, 0, 0))
            run = _noting(run, "return", now, crate_at(home, 2))
    plates = [plate for bridge in level.bridges for plate in bridge.plates]
    pressed = frozenset(at for at in plates if any(_is_near(load, at, 1.25, -0.1, 0.8) for load in loads))
    for plate in pressed ^ run.pressed:
        run = _noting(run, "press" if plate in pressed else "release", now, plate)
    raised = []
    for k, (bridge, share) in enumerate(zip(level.bridges, run.raised, strict=True)):
        raised.append(min(max(share + (dt if pressed.issuperset(bridge.plates) else -dt), 0), 1))
        world = world.placed(("bridge", k), bridge_at(bridge, raised[k]))
    return replace(run, world=world, pressed=pressed, raised=tuple(raised))


def _with_hints(run: Run, now: float) -> Run:
    feet = run.feet
    near = [hint for hint in run.level.hints if feet.distance(hint.at) < hint.reach]
    return replace(run, hint=near[0], hinted=run.clock) if near else run


def _with_cogs(run: Run, now: float) -> Run:
    feet = run.feet
    for k, cog in enumerate(run.level.cogs):
        if k not in run.cogs and _is_near(feet, cog, 0.95, -1.1, 1.3):
            run = _noting(replace(run, cogs=run.cogs | {k}), "cog", now, UP * 0.8 + cog)
    return run


def _with_flags(run: Run, now: float) -> Run:
    """A flag is reached from anywhere level with it or just past it, so that none is missed."""
    hero = run.world["hero"]
    for k, flag in enumerate(run.level.flags):
        passed = hero.position.z < flag[2] + 1.5 and _is_near(hero.position, flag, 10, -0.1, 0.1)
        if k not in run.flags and hero.on_ground and passed:
            run = replace(run, flags=run.flags | {k}, checkpoint=Vec3(-1.6, 0, 0) + flag, hearts=HEARTS)
            run = _noting(run, "flag", now, UP * 2 + flag)
    return run


def _with_springs(run: Run, now: float) -> Run:
    for spring in run.level.springs:
        if _is_near(run.feet, spring, 1, -0.1, 0.4) and run.world["hero"].velocity.y < _SPRING / 1.5:
            run = _noting(_thrown(run, UP * _SPRING), "spring", now, spring)
    return run


def _with_beetles(run: Run, now: float) -> Run:
    for k, beetle in enumerate(run.level.beetles):
        place = beetle.at(run.clock)
        if k in run.squashed or not _is_near(run.feet, place, 1.05, -0.5, 0.85):
            continue
        if run.feet.y > place.y + 0.2 and run.world["hero"].velocity.y < 0:
            run = replace(_thrown(run, UP * _BOUNCE), squashed=run.squashed | {k})
            run = _noting(run, "squash", now, place + UP * 0.4)
        elif run.clock > run.bitten + SAFE_TIME and _is_near(run.feet, place, 0.85, -0.5, 0.5):
            away = (run.feet - place)._replace(y=0.0).normalized()
            run = replace(_thrown(run, away * 2.5 + UP * 7), hearts=run.hearts - 1, bitten=run.clock)
            run = replace(run, hero=replace(run.hero, velocity=away * 4))
            run = _noting(run, "bite", now, run.feet + UP)
    return run


def _thrown(run: Run, velocity: Vec3) -> Run:
    return replace(run, world=launched(run.world, velocity), hero=replace(run.hero, jumping=False))


def _with_ending(run: Run, now: float) -> Run:
    hero = run.world["hero"]
    if run.is_lost or run.feet.y < (_LOWEST_GROUND if hero.on_ground else _ABYSS) or hero.squeezed:
        return _noting(replace(run, hearts=0, lost=run.clock), "fall", now, run.feet)
    if _is_near(run.feet, run.level.gate, 1.3, -0.1, 3):
        return _noting(replace(run, finished=run.clock), "finish", now, UP * 2 + run.level.gate)
    return run


def _at_checkpoint(run: Run, now: float) -> Run:
    """From a little above, so that the hero lands on a crate that was left there."""
    world = run.world.placed("hero", UP * 1.5 + run.checkpoint)
    orbit = Orbit(run.orbit.yaw, run.orbit.elevation, run.orbit.distance, vertical_lag=_LAG)
    run = replace(run, world=world, orbit=orbit, hero=Hero(), hearts=HEARTS)
    return _noting(run, "return", now, UP * 2 + run.checkpoint)


def _with_camera(run: Run, controls: Controls, dt: float) -> Run:
    orbit, aim = run.orbit.turned(controls.turn, controls.tilt), run.feet + _AIM
    if controls.zoom:
        orbit = replace(orbit, distance=min(max(orbit.distance * 0.9**controls.zoom, 4), 14))
    if aim.y < 0:
        # It watches a fall from above.
        return replace(run, orbit=orbit.after(aim._replace(y=0.0), dt))
    return replace(run, orbit=orbit.after(aim, dt, cliffs_of(run.level)))
