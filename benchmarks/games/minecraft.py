"""Whole frames of TinyMinecraft in software: beside llvmpipe, at their worst, and over a long walk."""

import contextlib
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import p3d
from benchmarks.games.scaling import resident_megabytes
from benchmarks.peers.chunks_gl import ChunksGL
from benchmarks.scenes import Array
from benchmarks.timing import SIZE, agreement, print_table
from p3d._assets.loading import LoadedAssets
from p3d_apps.minecraft._app import app_of
from p3d_apps.minecraft._blocks import HOTBAR, LAMP
from p3d_apps.minecraft._game import DAY, DISTANCE, Game, new_game
from p3d_apps.minecraft._terrain import HEIGHT
from p3d_core._app.events import Event
from p3d_core._app.simulation import start_on_copy
from p3d_core._frame.compiler import FrameCompiler
from p3d_kits import heading

# This walk passes hills, woods and water.
SEED = 5


class Walk:
    """A sprint along a straight line, which is lifted over cliffs and trees."""

    def __init__(self, canvas: p3d.Canvas, pitch: float, speed: float = 7) -> None:
        game = new_game(SEED, DISTANCE)
        game.player = replace(game.player, yaw=30, pitch=pitch, sprint_speed=speed)
        self._canvas, self._start = canvas, game.player.position
        self.moment = start_on_copy(app_of(game), SIZE).step(
            [p3d.KeyDown(k) for k in ("w", "shift", "space")]
        )
        self.frame()

    def frame(self, *events: Event) -> float:
        """The milliseconds of one update, view and drawing."""
        self._lift()
        start = time.perf_counter()
        self.moment = self.moment.step(events)
        self.views = self.moment.views()
        self.pixels: Array = self._canvas.draw(self.views)
        return 1000 * (time.perf_counter() - start)

    @property
    def blocks(self) -> int:
        """How far it has come."""
        return round((self.moment.model.player.position - self._start).length())

    def _lift(self) -> None:
        game = self.moment.model
        (x, _, z), velocity = game.player.position, game.player.velocity
        if not (velocity.x and velocity.z):
            boxes = game.land.voxels.boxes_in((x - 0.5, 0, z - 0.5), (x + 0.5, HEIGHT, z + 0.5))
            above = p3d.Vec3(x, max(high[1] for _, high in boxes) + 0.3, z)
            game.player = replace(game.player, position=above, velocity=heading(game.player.yaw) * 4)


def _beside_llvmpipe() -> None:
    ours, theirs, triangles, pictures = [], [], [], []
    compiler = FrameCompiler(LoadedAssets())
    with p3d.Canvas(SIZE, "software") as canvas, contextlib.closing(ChunksGL()) as peer:
        walk = Walk(canvas, pitch=-8)
        for turn in range(40):
            ours += [walk.frame() for _ in range(15)]
            triangles.append(canvas.stats.triangles)
            peer.load(compiler.compile(walk.views, SIZE, walk.moment.app.rendering).views)
            # The first drawing of a turn warms the peer's caches, and is not counted.
            pixels = peer.draw()
            for _ in range(2):
                start = time.perf_counter()
                peer.draw()
                theirs.append(1000 * (time.perf_counter() - start))
            if turn % 8 == 0:
                pictures.append((walk.pixels, pixels.copy()))
    a, b = float(np.median(ours)), float(np.median(theirs))
    alike = agreement(*(np.vstack(each) for each in zip(*pictures, strict=True)))
    print_table(
        [
            "Blocks walked",
            "Triangles",
            "Whole frame, ms",
            "llvmpipe, ms",
            "Frame / llvmpipe",
            "Pixels within 2/255",
        ],
        [(walk.blocks, f"{np.median(triangles):,.0f}", a, b, a / b, alike)],
    )


def clicks(frame: int) -> list[Event]:
    """Four a second, which break and build in turn."""
    if frame % 15:
        return []
    return (
        [p3d.MouseDown("right"), p3d.MouseUp("right")]
        if frame % 30
        else [p3d.MouseDown(), p3d.MouseUp("left")]
    )


def _while_editing(lamps: int) -> tuple[float, ...]:
    """With lamps the sun is setting, so that their chunks are meshed again, and what is built is lamps too."""
    with p3d.Canvas(SIZE, "software") as canvas:
        walk = Walk(canvas, pitch=-30)
        if lamps:
            _scatter_lamps(walk.moment.model, lamps)
            walk.frame()
        times = [walk.frame(*clicks(frame)) for frame in range(900)]
    median, high, most = np.percentile(times, (50, 99, 100)).tolist()
    edits = sum(map(len, walk.moment.model.land.edits.values()))
    return lamps, walk.blocks, edits - lamps, median, high, most, high / median


def _scatter_lamps(game: Game, count: int) -> None:
    game.clock, game.slot = DAY / 2 - 8, HOTBAR.index(LAMP)
    middle = np.array((game.player.position + heading(game.player.yaw) * 45)[::2], int)
    for x, z in (middle + np.random.default_rng(1).integers(-50, 50, (count, 2))).tolist():
        top = np.flatnonzero(game.land.voxels.read((x, 0, z), (x + 1, HEIGHT, z + 1)))[-1]
        game.land.put((x, int(top) + 1, z), LAMP)


def _memory() -> None:
    rows = []
    # What is held does not depend on the size of the picture, and a small one allows a longer walk.
    with p3d.Canvas((160, 90), "software") as canvas:
        walk = Walk(canvas, pitch=-8, speed=50)
        for _ in range(6):
            for _ in range(1400):
                walk.frame()
            rows.append((walk.blocks, round(resident_megabytes())))
    print_table(["Blocks walked", "MB in memory"], rows)


def main() -> None:
    # First, so that it cannot hide growth in what the others have freed.
    if Path("/proc/self/statm").exists():
        _memory()
        print()
    _beside_llvmpipe()
    print()
    times = ["Median, ms", "99th percentile, ms", "Longest, ms", "99th / median"]
    print_table(["Lamps", "Blocks walked", "Blocks changed", *times], [_while_editing(n) for n in (0, 100)])
