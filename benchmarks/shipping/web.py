"""What the browser backend sends for a frame, and what making that costs beside drawing it in software."""

import contextlib
import statistics
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import p3d
from benchmarks.scenes import BUNNY
from benchmarks.timing import SIZE, interleaved, print_table
from p3d._assets.loading import LoadedAssets
from p3d._plugins.selection import open_renderer
from p3d_apps import minecraft
from p3d_apps.kart._app import app_of
from p3d_core._app.simulation import start_on_copy
from p3d_core._frame.compiler import FrameCompiler
from p3d_web._encoder import Encoder

_FRAMES = 120


def _chunks(speed: float) -> p3d.App[Any]:
    ball = p3d.sphere(p3d.green, 1, segments=12)
    world = [
        p3d.cached3d(ball.scale(1, 1 + x * z % 7 / 4, 1).move(3 * x, 0, 3 * z))
        for x in range(20)
        for z in range(20)
    ]
    return p3d.animation3d(lambda time: (p3d.camera((speed * time, 9, 0), (30, 0, 30)), world))


def _row(name: str, app: p3d.App[Any], skipped: int) -> tuple[object, ...]:
    moment, compiler, frames = start_on_copy(app, SIZE), FrameCompiler(LoadedAssets()), []
    for step in range(skipped + _FRAMES):
        moment = moment.step([])
        if step >= skipped:
            frames.append(compiler.compile(moment.views(), SIZE, app.rendering))
    encoder = Encoder()
    first, *sizes = (len(encoder.message(frame)) for frame in frames)
    with (
        contextlib.closing(open_renderer("software", {})[0]) as software,
        contextlib.closing(open_renderer("web", {})[0]) as browser,
    ):
        encoding, drawing = interleaved(
            lambda k: encoder.message(frames[k % _FRAMES]),
            lambda k: software.render(frames[k % _FRAMES]),
            seconds=2,
        )
        apart = np.abs(browser.render(frames[-1]).astype(int) - software.render(frames[-1])).max(axis=2)
    return (
        name,
        first / 1e6,
        round(statistics.median(sizes)),
        encoding,
        encoding / drawing,
        f"{(apart <= 3).mean():.2%}",
    )


def main() -> None:
    rows = [
        _row("400 cached shapes, still", _chunks(0), 0),
        _row("The same, under a moving camera", _chunks(5), 0),
        _row("TinyMinecraft, standing", minecraft.app, 120),
        _row("The kart race, four views", app_of(4, autopilot=True), 720),
    ]
    header = [
        "Scene",
        "First frame, MB",
        "Later frames, bytes",
        "Encoding, ms",
        "Encoding / drawing",
        "Pixels within 3/255",
    ]
    print_table(header, rows)
    if not BUNNY.exists():
        print(
            f"\nThe bunny's page is left out. Set P3D_BUNNY to its bun_zipper.ply, which is not at {BUNNY}."
        )
        return
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "bunny.html")
        p3d.save(page, p3d.load_model(BUNNY))
        print(f"\nThe Stanford bunny's page: {page.stat().st_size / 1e6:.2f} MB.")
