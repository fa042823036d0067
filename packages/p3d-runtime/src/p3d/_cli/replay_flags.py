"""The flags that save, replay and rewind a player's input."""

import argparse
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

from p3d._devtools.rng_state import RngState, seed_generators
from p3d._formats.replays import SEEDS, check_new, read_replay
from p3d._runner.replaying import replaying
from p3d._runner.timeline import ReplayOptions
from p3d._system.atomic import check_writable
from p3d_core._app.apps import App
from p3d_core._app.computer import STEPS_PER_SECOND


def load_for_window(
    arguments: argparse.Namespace, load: Callable[[], App[Any]]
) -> tuple[App[Any], ReplayOptions]:
    """An app for a window. The generators are seeded first, since a script may deal its first model."""
    path, rewind = arguments.save_input, arguments.rewind
    if not (path or arguments.replay):
        return load(), ReplayOptions(rewind=rewind)
    if path:
        check_writable("--save-input", path)
        check_new(path)
        # The script may change the working folder.
        path = path.absolute()
    replay = read_replay(arguments.replay) if arguments.replay else None
    seed = replay.seed if replay else secrets.randbelow(SEEDS)
    seed_generators(seed)
    app = load()
    return app, ReplayOptions(path, replay, rewind, seed, RngState.capture())


def load_headless(
    path: Path | None, load: Callable[[], App[Any]], at: float | None
) -> tuple[App[Any], float]:
    """An app that plays the file, in the size that the window had `at` a time or the end, and its seconds."""
    if path is None:
        return load(), 0.0
    replay = read_replay(path)
    seed_generators(replay.seed)
    steps = replay.steps if at is None else round(at * STEPS_PER_SECOND)
    return replaying(load(), replay, steps), replay.steps / STEPS_PER_SECOND
