"""POV-Ray, with one shadowed lamp, one ray for each pixel and no gamma."""

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

import p3d
from benchmarks.scenes import Array
from benchmarks.traced_scenes import Surface

# A light fades as 2 / (1 + (d / _FADE)²), which is 2 _FADE² / d² at any distance well beyond _FADE.
_FADE = 0.001


class PovRay:
    def __init__(
        self, folder: Path, parts: Sequence[Surface], lamp: Sequence[float], strength: float
    ) -> None:
        self._folder = folder
        light = f"{_vector(lamp)} rgb {strength / (2 * _FADE**2)} fade_distance {_FADE} fade_power 2"
        self._scene = "\n".join([f"light_source {{ {light} }}", *map(_mesh, parts)])

    def trace(self, camera: p3d.Camera, side: int, threads: int) -> tuple[float, Array]:
        """The seconds that it reports for tracing, without parsing or building its tree; and the picture."""
        view = f"location {_vector(camera.eye)} up y right -x angle {camera.fov}"
        (self._folder / "scene.pov").write_text(
            "#version 3.7;\nglobal_settings { assumed_gamma 1 }\n"
            f"camera {{ {view} look_at {_vector(camera.target)} }}\n{self._scene}\n"
        )
        flags = f"+Iscene.pov +Oscene.png +FN File_Gamma=1 +W{side} +H{side} +WT{threads} -A -D -V"
        done = subprocess.run(
            ["povray", *flags.split()],
            cwd=self._folder,
            env={name: value for name, value in os.environ.items() if name != "DISPLAY"},
            capture_output=True,
            text=True,
        )
        seconds = re.search(r"Trace Time:.*\(([\d.]+) seconds\)", done.stderr)
        if done.returncode or seconds is None:
            raise SystemExit(f"povray failed:\n{done.stderr}")
        with Image.open(self._folder / "scene.png") as image:
            return float(seconds[1]), np.array(image.convert("RGB"))


def _mesh(part: Surface) -> str:
    points, corners = np.unique(part.triangles.reshape(-1, 3), axis=0, return_inverse=True)
    lists = (
        f"{name} {{ {len(rows)},\n" + ",\n".join(map(_vector, rows.tolist())) + "}\n"
        for name, rows in (("vertex_vectors", points), ("face_indices", corners.reshape(-1, 3)))
    )
    return f"mesh2 {{ {''.join(lists)} pigment {{ rgb {_vector(part.color)} }} finish {{ ambient 0 diffuse 1 }} }}"


def _vector(values: Iterable[float]) -> str:
    return "<" + ",".join(f"{value:.8g}" for value in values) + ">"
