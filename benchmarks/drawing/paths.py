"""The path tracer beside Mitsuba and Cycles, in rooms of 36 to a million triangles."""

import contextlib
import shutil
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from statistics import geometric_mean, median

import numpy as np

import p3d
import p3d_raytrace
from benchmarks import scenes
from benchmarks.peers.cycles import cycles
from benchmarks.scenes import Array
from benchmarks.timing import available, print_table
from benchmarks.traced_scenes import (
    BOX_CAMERA,
    DARK,
    Job,
    Room,
    cornell_box,
    courtyard,
    furnished_room,
    sculpture_room,
)

Tracer = Callable[[int], tuple[float, Array]]
"""From a seed to the seconds and the linear light."""

_JOB, _TURNS = Job(), 4


def rooms() -> Iterator[tuple[str, Room]]:
    yield "Cornell box", cornell_box()
    yield "Scattered boxes", furnished_room(7, 0)
    yield "Boxes and balls", furnished_room(16, 8)
    if available(scenes.BUNNY.exists(), f"the bunny at {scenes.BUNNY} (P3D_BUNNY)"):
        yield "The bunny", cornell_box(scenes.bunny())
    yield "Four knots", sculpture_room()
    yield "Maps and a panorama", courtyard()


def tracer(room: Room, job: Job) -> Tracer:
    """Every call builds the scene and its trees anew, and is timed with them."""
    light = DARK if room.panorama is None else p3d.environment(room.panorama)
    shapes = [light, p3d.cached3d(part.shape(linear=True) for part in room.parts)]

    def trace(seed: int, samples: int = job.samples) -> tuple[float, Array]:
        start, size = time.perf_counter(), (job.side, job.side)
        image = p3d_raytrace.radiance(
            shapes,
            BOX_CAMERA,
            size=size,
            samples=samples,
            bounces=job.bounces,
            seed=seed,
            threads=job.threads,
        )
        return time.perf_counter() - start, image

    trace(0, samples=1)
    return trace


def main() -> None:
    has_mitsuba = available(find_spec("mitsuba"), "the package mitsuba")
    has_cycles = available(shutil.which("blender"), "the program blender")
    rows: list[tuple[object, ...]] = []
    ratios: dict[str, list[float]] = {}
    for name, room in rooms():
        rivals, loading = {"p3d": tracer(room, _JOB)}, {}
        if has_mitsuba:
            from benchmarks.peers.mitsuba import Mitsuba

            for sampler in ("independent", "multijitter"):
                key, peer = f"Mitsuba, {sampler}", Mitsuba(room, _JOB, sampler)
                rivals[key], loading[key] = peer.trace, peer.loading
        with contextlib.ExitStack() as stack:
            if has_cycles:
                rivals["Cycles"] = stack.enter_context(cycles(room, _JOB))
            seconds, noise, means = _race(rivals)
        ours = seconds.pop("p3d")
        for key, theirs in seconds.items():
            ratios.setdefault(key, []).append(theirs / ours)
            times = round(1000 * theirs), round(1000 * ours), theirs / ours
            loaded = (theirs + loading[key]) / ours if key in loading else ""
            quality = noise["p3d"] / noise[key], f"{_difference(means['p3d'], means[key]):.1%}"
            rows.append((name, f"{room.triangles:,}", key, *times, loaded, *quality))
    rows += [
        ("Geometric mean", "", key, "", "", geometric_mean(own), "", "", "") for key, own in ratios.items()
    ]
    speed = ["Peer, ms", "p3d, ms", "× as fast", "With the peer's loading"]
    print_table(["Room", "Triangles", "Peer", *speed, "Noise, × the peer's", "Blocks differ by"], rows)


def _race(rivals: dict[str, Tracer]) -> tuple[dict[str, float], dict[str, float], dict[str, Array]]:
    """Each one's median seconds, its noise, and its mean picture."""
    turns = [{key: rival(seed) for key, rival in rivals.items()} for seed in range(_TURNS)]
    images = {key: np.array([turn[key][1] for turn in turns], float) for key in rivals}
    means = {key: own.mean(axis=0) for key, own in images.items()}
    # Relative to the light, so that the lamp's edge does not outweigh the room.
    scale = np.mean(list(means.values()), axis=0) ** 2 + 0.01
    noise = {key: float((own.var(axis=0, ddof=1) / scale).mean()) for key, own in images.items()}
    return {key: median(turn[key][0] for turn in turns) for key in rivals}, noise, means


def _difference(ours: Array, theirs: Array) -> float:
    """The root mean square of the relative differences between blocks of 16×16 pixels."""
    blocks = len(ours) // 16
    a, b = (image.reshape(blocks, 16, blocks, 16, 3).mean(axis=(1, 3)) for image in (ours, theirs))
    return float(np.sqrt(np.mean(((a - b) / (b + 0.01)) ** 2)))
