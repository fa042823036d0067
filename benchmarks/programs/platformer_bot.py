"""A player of the platformer, for its benchmark and its tests. It sees the model, and has only a gamepad."""

import math
from collections.abc import Callable, Iterator
from typing import TypeAlias

import p3d
from p3d.backend import Event
from p3d_apps.platformer._game import Game
from p3d_apps.platformer._run import Run
from p3d_core._app.simulation import AppState

Moves: TypeAlias = Iterator[list[Event]]
"""The events before each step."""

_PATIENCE = 900


class Bot:
    """Its moves take places as X and Z. It never turns the camera. A `greedy` one leaves the way for cogs."""

    def __init__(self, state: AppState[Game], *, greedy: bool = False) -> None:
        self.state, self.greedy = state, greedy

    @property
    def run(self) -> Run:
        return self.state.model.run

    def play(self, moves: Moves) -> Iterator[AppState[Game]]:
        for events in moves:
            self.state = self.state.step(events)
            yield self.state

    def wait(self, done: Callable[[], object]) -> Moves:
        return self._until(done, lambda: self.run.feet[::2])

    def go(self, x: float, z: float) -> Moves:
        """It jumps at a beetle that is in the way."""

        def there() -> bool:
            return self.run.finished is not None or (
                self._stands() and math.dist(self.run.feet[::2], (x, z)) < 0.3
            )

        for events in self._until(there, lambda: (x, z)):
            run = self.run
            alive = [each for k, each in enumerate(run.level.beetles) if k not in run.squashed]
            if self._stands() and any(each.at(run.clock).distance(run.feet) < 2.2 for each in alive):
                events += _JUMP
            yield events

    def detour(self, *places: tuple[float, float]) -> Moves:
        for place in places if self.greedy else ():
            yield from self.go(*place)

    def jump(self, x: float, z: float) -> Moves:
        return self._jump(lambda: (x, z))

    def board(self, number: int, end: int) -> Moves:
        """Jump onto a platform as it arrives at its start (0) or end (1), and ride it to the other."""
        platform = self.run.level.platforms[number]
        here, there = (platform.end, platform.start) if end else (platform.start, platform.end)
        yield from self.wait(lambda: platform.at(self.run.clock + 0.7).distance(here) < 0.05)
        yield from self._jump(lambda: self.run.world["platform", number].position[::2])
        yield from self.wait(lambda: platform.at(self.run.clock).distance(there) < 0.6)

    def push(self, number: int, x: float, z: float) -> Moves:
        """A crate that is ahead, from behind its middle, until it is at a place."""

        def crate() -> p3d.Vec3:
            return self.run.world["crate", number].position._replace(y=0.0)

        way = (p3d.Vec3(x, 0, z) - crate()).normalized()
        yield from self.go(*(crate() - way * 1.5)[::2])
        yield from self._until(lambda: (crate() - (x, 0, z)).dot(way) > -0.35, lambda: crate()[::2])

    def _jump(self, goal: Callable[[], tuple[float, ...]]) -> Moves:
        yield [*self._stick(goal()), *_JUMP]
        yield from self._until(self._stands, goal)

    def _stands(self) -> bool:
        return self.run.world["hero"].on_ground

    def _until(self, done: Callable[[], object], goal: Callable[[], tuple[float, ...]]) -> Moves:
        for _ in range(_PATIENCE):
            if done():
                return
            yield self._stick(goal())
        raise RuntimeError(f"stuck at {self.run.feet}, on the way to {goal()}")

    def _stick(self, goal: tuple[float, ...]) -> list[Event]:
        x, _, z = (p3d.Vec3(goal[0], 0, goal[1]) - self.run.feet - self.run.hero.velocity * 0.06) * 2
        length = max(math.hypot(x, z), 1)
        return [p3d.PadAxis(0, "left_x", x / length), p3d.PadAxis(0, "left_y", -z / length)]


_JUMP: list[Event] = [p3d.PadUp(0, "a"), p3d.PadDown(0, "a")]


def _first_steps(bot: Bot) -> Moves:
    for start, end in [((0, -21.5), (0, -25.5)), ((1.5, -28.2), (3.5, -32)), ((3.5, -34.7), (4, -38.7))]:
        yield from bot.go(*start)
        yield from bot.jump(*end)
    if bot.greedy:
        yield from bot.go(-1.5, -41.5)
        yield from bot.jump(-5.4, -41.8)
        yield from bot.detour((-6.5, -42), (-6.5, -44), (-5, -41.5))
        yield from bot.jump(-1, -41)
    yield from bot.go(4, -45.3)
    for start, end in [((4, -50), (4, -53)), ((3.3, -73.5), (3, -77.5)), ((2, -79.4), (-0.6, -82.8))]:
        yield from bot.go(*start)
        yield from bot.jump(*end)
    yield from bot.go(-1, -85)
    yield from bot.jump(-1, -89)


def _drifting_decks(bot: Bot) -> Moves:
    yield from bot.go(0, -4.3)
    yield from bot.board(0, 1)
    yield from bot.jump(0, -19.5)
    yield from bot.go(0, -24.4)
    yield from bot.board(1, 1)
    yield from bot.board(2, 0)
    yield from bot.jump(12, -36)
    yield from bot.go(12, -41.5)
    yield from bot.board(3, 0)
    yield from bot.jump(12, -47.5)
    yield from bot.go(12, -52.5)
    turntable = bot.run.level.platforms[4]

    def turned_to(angle: float) -> Moves:
        return bot.wait(lambda: abs(turntable.spin * bot.run.clock % 180 - angle) < 2)

    yield from turned_to(155)
    yield from bot.jump(12, -56.3)
    yield from bot.go(12, -59)
    if bot.greedy:
        yield from turned_to(62)
        yield from bot.jump(16.2, -59)
        yield from bot.jump(20.3, -59)
        yield from bot.detour((21, -58), (21, -60), (19.5, -59))
        yield from turned_to(62)
        yield from bot.jump(15.6, -59)
        yield from bot.go(12, -59)
    yield from turned_to(155)
    yield from bot.jump(12, -62.8)
    yield from bot.jump(12, -66.3)
    yield from bot.go(12, -71.5)
    yield from bot.board(5, 0)
    yield from bot.jump(5, -85.5)


def _heavy_lifting(bot: Bot) -> Moves:
    yield from bot.detour((-4, -4), (4, -4), (2, 0))
    yield from bot.push(0, 0, -7.3)
    yield from bot.jump(0, -7.2)
    yield from bot.jump(0, -9.5)
    yield from bot.push(1, -3, -17)
    yield from bot.go(2, -18.5)
    yield from bot.wait(lambda: bot.run.raised[0] == 1)
    yield from bot.go(2, -31)
    yield from bot.push(2, 6, -39.5)
    yield from bot.go(-1.5, -33)
    yield from bot.go(-7, -33.5)
    yield from bot.detour((-10.5, -33.5), (-10.5, -38.5))
    yield from bot.go(-8.6, -35)
    yield from bot.push(3, -4.4, -37)
    yield from bot.go(-1.5, -39.5)
    yield from bot.go(2.5, -42)
    yield from bot.wait(lambda: bot.run.raised[1] == 1)


def _tipping_point(bot: Bot) -> Moves:
    route = [
        ((), (0, -14), (0, -17.5)),
        ((), (0, -22.5), (0, -26)),
        (((-2, -26.6), (2, -26.6)), (0.6, -28.2), (3, -32)),
        (((1, -33), (5, -33)), (3, -34.7), (3, -38.6)),
    ]
    for cogs, start, end in route:
        yield from bot.detour(*cogs)
        yield from bot.go(*start)
        yield from bot.jump(*end)
    yield from bot.go(3, -47.2)
    yield from bot.wait(lambda: bot.run.world["seesaw", 3].rotation.x > 14)
    yield from bot.go(3, -57.2)
    yield from bot.jump(3, -60)
    yield from bot.go(3, -65.1)
    yield from bot.board(0, 0)
    yield from bot.jump(-4, -78.3)


def to_the_gate(bot: Bot) -> Moves:
    """Through the level that the bot is at the start of."""
    yield from (_first_steps, _drifting_decks, _heavy_lifting, _tipping_point)[bot.run.number](bot)
    yield from bot.go(*bot.run.level.gate[::2])
