"""Boxes that fall into a pile, beside bare Rapier and two Bullets; and a minute of rewind. All in CPU time."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import psutil

import p3d
from benchmarks.peers import engines
from benchmarks.timing import print_table
from p3d._runner.timeline import ReplayOptions, Timeline
from p3d_core._app.simulation import AppState
from p3d_physics import Body, Physics

STEPS, TURN = 180, 10
CUBE = p3d.cube(p3d.red, 1)


def main() -> None:
    rewind()
    print()
    pile()


def heap(rows: int) -> engines.Places:
    """Ten layers of ten by `rows`, each layer shifted against the one below."""
    x, y, z = np.indices((10, 10, rows)).reshape(3, -1)
    jitter = np.random.default_rng(1).uniform(-0.14, 0.14, (2, len(x))) + y % 2 * 0.6
    places = np.column_stack([1.3 * (x - 5) + jitter[0], 1 + 1.4 * y, 1.3 * (z - rows / 2) + jitter[1]])
    return [(a, b, c) for a, b, c in places.tolist()]


def ours(places: engines.Places) -> Callable[[], object]:
    floor = Body(p3d.box(p3d.gray, 400, 2, 400), engines.FLOOR_AT, fixed=True)
    world = Physics([floor, [Body(p3d.cube(p3d.red, 1), at) for at in places]])

    def frame() -> object:
        nonlocal world
        world = world.after(engines.DT)
        return world.shape()

    return frame


def milliseconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


def pile() -> None:
    rivals = {
        "p3d, `after` and `shape()`": ours(heap(10)),
        "Bare Rapier": engines.rapier(heap(10)),
        "Panda3D's Bullet": engines.panda3d(heap(10)),
        "pybullet": engines.pybullet(heap(10)),
        "p3d, with 10,000 boxes": ours(heap(100)),
    }
    means = dict.fromkeys(rivals, 0.0)
    for frame in rivals.values():
        frame()  # The first step builds the world.
    for _ in range(STEPS // TURN):
        for name, frame in rivals.items():
            means[name] += sum(milliseconds(frame) for _ in range(TURN)) / STEPS
    rows = [(name, mean, mean / means["Bare Rapier"]) for name, mean in means.items()]
    print_table(["1,000 boxes", "ms a step", "Against bare Rapier"], rows)


def rewind() -> None:
    """A paddle stirs the boxes in a bowl, so that they never fall asleep."""
    x, z = np.meshgrid(*[np.linspace(-40, 40, 225)] * 2, indexing="ij")
    a = (np.arange(224)[:, None] * 225 + np.arange(224)).ravel()
    points = np.stack([x, 0.01 * (x * x + z * z) - 1, z], -1).reshape(-1, 3)
    level = Body(p3d.mesh(p3d.gray, points, np.stack([a, a + 1, a + 226, a + 225], -1)), fixed=True)
    paddle = Body(p3d.box(p3d.blue, 8, 1, 0.5), (0, -0.4, 0), fixed=True, tag="paddle")

    def update(computer: p3d.Computer, world: Physics) -> Physics:
        return world.placed("paddle", (0, -0.4, 0), (0, 30 * computer.time, 0)).after(computer.dt)

    world = Physics([level, paddle, [Body(CUBE, at) for at in heap(10)]])
    app = p3d.game3d(lambda c, world: (p3d.camera((0, 9, 9), (0, 0, 0)), world.shape()), update, world)
    # Loading a level and running it are not the cost of rewinding.
    running = world.after(3)
    process = psutil.Process()
    before, peak = process.memory_info().rss, 0
    del running
    state = AppState(app, p3d.Computer(p3d.Screen(8, 8)), world)
    timeline = Timeline(state, ReplayOptions(rewind=True), time, 0)
    played = [milliseconds(partial(timeline.step, 0)) for _ in range(3600)]
    first_steps, held = [], []
    for start in (3600, 2000, 700):
        timeline.go_to(start)
        first_steps.append(milliseconds(partial(timeline.go_to, start - 1)))
        held += [milliseconds(partial(timeline.go_to, start - back)) for back in range(2, 150)]
        peak = max(peak, process.memory_info().rss - before)
    rows = [
        ("Seconds kept", (timeline.last - timeline.first) / 60),
        ("Memory, MB", peak / 1e6),
        ("A step of play, median ms", float(np.median(played))),
        ("A step of play, 99.9th percentile", float(np.percentile(played, 99.9))),
        ("The first step back, worst of three, ms", max(first_steps)),
        ("Holding Left, median ms", float(np.median(held))),
        ("Holding Left, worst ms", max(held)),
    ]
    print_table(["Rewind: 1,000 boxes on 100,000 triangles", "Measured"], rows)
