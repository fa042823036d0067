"""The flags that save, replay and rewind a player's input."""

import argparse
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

from p3d._devtools.rng_state import RngState, seed_generators
from p3d._formats.replays import SEEDS, Replay, check_new, read_replay
from p3d._runner.headless import self_playing
from p3d._runner.timeline import ReplayOptions
from p3d._system.atomic import check_writable
from p3d_core._app.apps import App
from p3d_core._app.program import Program


def load_for_window(
    arguments: argparse.Namespace, load: Callable[[], Program]
) -> tuple[Program, ReplayOptions]:
    """The random generators are seeded before the script runs, since its first model may be random."""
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
    return load(), ReplayOptions(path, replay, rewind, seed, RngState.capture())


def load_headless(path: Path | None, load: Callable[[], Program], at: float | None) -> tuple[App[Any], float]:
    """An app that plays the replay at `path`, if there is one, and the replay's seconds."""
    if path is None:
        program = load()
        if isinstance(program, App):
            return program, 0.0
        return self_playing(program, Replay(program.size, 0, 0, {}, "big-bang"))
    replay = read_replay(path)
    seed_generators(replay.seed)
    return self_playing(load(), replay, at)
