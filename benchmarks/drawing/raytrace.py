"""The ray tracer beside POV-Ray and Embree; and the memory that instances take."""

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

import p3d
from benchmarks import scenes
from benchmarks.peers.povray import PovRay
from benchmarks.processes import run_program
from benchmarks.timing import agreement, available, print_table
from benchmarks.traced_scenes import DARK, on_a_floor

T = TypeVar("T")
Row = tuple[object, ...]

THREADS, TURNS = 2, 4


def main() -> None:
    if not available(scenes.BUNNY.exists(), f"the bunny at {scenes.BUNNY} (P3D_BUNNY)"):
        return
    bunny, rows = scenes.bunny(), []
    if available(shutil.which("povray"), "the program povray"):
        rows.append(_rays(bunny))
    if available(find_spec("embreex"), "the package embreex"):
        rows.append(_tree(bunny))
    print_table(["Work", "Peer", "Peer, ms", "p3d, ms", "× as fast", "Pixels within 2/255"], rows)
    peak = run_program("bunnies", environment=dict(os.environ))
    print(f"\n10,000 instanced bunnies at 1000×1000: a peak of {peak:.0f} MB.")


def _timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def _times(theirs: list[float], ours: list[float]) -> Row:
    return round(1000 * median(theirs)), round(1000 * median(ours)), median(theirs) / median(ours)


def _rays(bunny: scenes.Scene, side: int = 1000) -> Row:
    parts, place, strength = on_a_floor(bunny), (0.3, 0.5, -0.4), 0.4
    lamp = p3d.point_light(p3d.white, strength, shadows=True).move(*place)
    shapes = [*DARK, lamp, p3d.cached3d(part.shape() for part in parts)]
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
    return "Bunny on a floor", "POV-Ray", *_times(theirs, ours), agreement(pixels[..., :3], picture)


def _tree(bunny: scenes.Scene) -> Row:
    from benchmarks.peers.embree import tree_seconds

    ours, theirs = [], []
    for _ in range(3 * TURNS):
        shape = bunny.shape()
        with p3d.Canvas((8, 8), "raytrace", threads=THREADS) as canvas:
            first, later = (_timed(partial(canvas.draw, shape, bunny.camera_at(k)))[0] for k in range(2))
        ours.append(first - later)
        theirs.append(tree_seconds(bunny.positions, bunny.faces))
    return "The bunny's tree", "embreex", *_times(theirs, ours), ""
