"""Blender's path tracer, Cycles, on the processor."""

import contextlib
import pickle
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.scenes import Array
from benchmarks.traced_scenes import BOX_CAMERA, Job, Room

_SCRIPT = Path(__file__).with_name("cycles_script.py")


@contextlib.contextmanager
def cycles(room: Room, job: Job) -> Iterator[Callable[[int], tuple[float, Array]]]:
    """From a seed to the seconds and the linear light. Blender stays open meanwhile, and keeps its tree."""
    with tempfile.TemporaryDirectory() as name:
        folder, camera = Path(name), BOX_CAMERA
        view = {"eye": tuple(camera.eye), "target": tuple(camera.target), "fov": camera.fov}
        (folder / "scene").write_bytes(pickle.dumps(_stored(asdict(room), folder) | asdict(job) | view))
        command = ["blender", "-b", "--factory-startup", "--python-exit-code", "1", "-P", str(_SCRIPT)]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True) as blender:

            def trace(seed: int) -> tuple[float, Array]:
                assert blender.stdout is not None
                print(seed, file=blender.stdin, flush=True)
                for line in blender.stdout:
                    if line.startswith("seconds "):
                        return float(line.split()[1]), np.load(folder / "light.npy")
                raise SystemExit("blender failed")

            try:
                yield trace
            finally:
                blender.communicate()


def _stored(value: Any, folder: Path) -> Any:
    """With each array in a file, whose name stands for it: Blender's numpy may not read this one's pickles."""
    if isinstance(value, np.ndarray):
        name = f"{len(list(folder.iterdir()))}.npy"
        np.save(folder / name, value)
        return name
    if isinstance(value, dict):
        return {key: _stored(each, folder) for key, each in value.items()}
    return [_stored(each, folder) for each in value] if isinstance(value, list) else value
