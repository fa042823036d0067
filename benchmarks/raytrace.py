"""The ray tracer beside POV-Ray, Mitsuba and Embree; and the memory that instances take."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import TypeVar

import numpy as np

import p3d
import p3d_raytrace
from benchmarks import scenes
from benchmarks.peers.povray import PovRay
from benchmarks.processes import run_program
from benchmarks.scenes import Array
from benchmarks.timing import agreement, print_table
from benchmarks.traced_scenes import BOX_CAMERA, Surface, cornell_box, furnished_room, on_a_floor

T = TypeVar("T")
Row = tuple[object, ...]

THREADS, TURNS = 2, 4
SIDE, SAMPLES, BOUNCES = 128, 64, 8
"""Of the path-traced pictures."""
_DARK = [p3d.sun(strength=0), p3d.ambient(0), p3d.background(p3d.black)]


def main() -> None:
    bunny = (
        scenes.bunny() if _has(scenes.BUNNY.exists(), f"the bunny at {scenes.BUNNY} (P3D_BUNNY)") else None
    )
    rows = []
    if bunny and _has(shutil.which("povray"), "the program povray"):
        rows.append(_rays(bunny))
    if _has(find_spec("mitsuba"), "the package mitsuba"):
        rows += _paths("Cornell box", cornell_box())
        for room in (furnished_room(7, 0), furnished_room(16, 8)):
            rows += _paths(f"Room of {sum(len(part.triangles) for part in room):,} triangles", room)
        if bunny:
            rows += _paths("Bunny in the box", cornell_box(bunny))
    if bunny and _has(find_spec("embreex"), "the package embreex"):
        rows.append(_tree(bunny))
    print_table(
        ["Work", "Peer", "Peer, ms", "p3d, ms", "× as fast", "Noise, × the peer's", "Agreement"], rows
    )
    if bunny:
        peak = run_program("bunnies", environment=dict(os.environ))
        print(f"\n10,000 instanced bunnies at 1000×1000: a peak of {peak:.0f} MB.")


def _has(found: object, what: str) -> bool:
    if not found:
        print(f"Left out: the rows that need {what}, which is missing.\n")
    return bool(found)


def _timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def _times(theirs: list[float], ours: list[float]) -> Row:
    return round(1000 * median(theirs)), round(1000 * median(ours)), median(theirs) / median(ours)


def _rays(bunny: scenes.Scene, side: int = 1000) -> Row:
    parts, place, strength = on_a_floor(bunny), (0.3, 0.5, -0.4), 0.4
    lamp = p3d.point_light(p3d.white, strength, shadows=True).move(*place)
    shapes = [*_DARK, lamp, p3d.cached3d(part.shape() for part in parts)]
    # POV-Ray sees both sides of a face.
    rendering = p3d.Rendering(backface_culling=False)
    ours, theirs = [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        p3d.Canvas((side, side), "raytrace", samples=1, threads=THREADS) as canvas,
    ):
        peer = PovRay(Path(folder), parts, place, strength)
        canvas.draw(shapes, bunny.camera_at(-1), rendering=rendering)
        for turn in range(TURNS):
            for frame in range(5 * turn, 5 * turn + 5):
                camera = bunny.camera_at(frame)
                seconds, pixels = _timed(partial(canvas.draw, shapes, camera, rendering=rendering))
                ours.append(seconds)
            seconds, picture = peer.trace(camera, side, THREADS)
            theirs.append(seconds)
    alike = f"{agreement(pixels[..., :3], picture)} of pixels within 2/255"
    return "Bunny on a floor", "POV-Ray", *_times(theirs, ours), "", alike


def _paths(name: str, parts: list[Surface]) -> list[Row]:
    from benchmarks.peers.mitsuba import tracer

    shapes = [_DARK, p3d.cached3d(part.shape(linear=True) for part in parts)]

    def ours(seed: int, samples: int = SAMPLES) -> Array:
        return p3d_raytrace.radiance(
            shapes,
            BOX_CAMERA,
            size=(SIDE, SIDE),
            samples=samples,
            bounces=BOUNCES,
            seed=seed,
            threads=THREADS,
        )

    ours(0, samples=1)
    samplers = ("independent", "multijitter")
    rivals: dict[str, Callable[[int], Array]] = {"p3d": ours}
    rivals |= {each: tracer(parts, BOX_CAMERA, each, SIDE, SAMPLES, BOUNCES, THREADS) for each in samplers}
    times: dict[str, list[float]] = {key: [] for key in rivals}
    images: dict[str, list[Array]] = {key: [] for key in rivals}
    for seed in range(TURNS):
        for key, rival in rivals.items():
            seconds, image = _timed(partial(rival, seed))
            times[key].append(seconds)
            images[key].append(image)
    means = {key: np.mean(own, axis=0, dtype=float) for key, own in images.items()}
    # Relative to the light, so that the lamp's edge does not outweigh the room.
    scale = np.mean(list(means.values()), axis=0) ** 2 + 0.01
    noise = {key: float((np.var(own, axis=0, ddof=1) / scale).mean()) for key, own in images.items()}
    return [
        (
            name,
            f"Mitsuba, {key}",
            *_times(times[key], times["p3d"]),
            noise["p3d"] / noise[key],
            f"blocks differ by {_difference(means['p3d'], means[key]):.2%}",
        )
        for key in samplers
    ]


def _difference(ours: Array, theirs: Array) -> float:
    """The root mean square of the relative differences between blocks of 16×16 pixels."""
    a, b = (image.reshape(SIDE // 16, 16, SIDE // 16, 16, 3).mean(axis=(1, 3)) for image in (ours, theirs))
    return float(np.sqrt(np.mean(((a - b) / (b + 0.01)) ** 2)))


def _tree(bunny: scenes.Scene) -> Row:
    from benchmarks.peers.embree import tree_seconds

    ours, theirs = [], []
    for _ in range(3 * TURNS):
        shape = bunny.shape()
        with p3d.Canvas((8, 8), "raytrace", threads=THREADS) as canvas:
            first, later = (_timed(partial(canvas.draw, shape, bunny.camera_at(k)))[0] for k in range(2))
        ours.append(first - later)
        theirs.append(tree_seconds(bunny.positions, bunny.faces))
    return "The bunny's tree", "embreex", *_times(theirs, ours), "", ""
