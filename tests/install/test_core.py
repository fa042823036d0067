"""p3d-core with no runtime and no Pillow: on this Python, and under Pyodide."""

import json
import shutil
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from support.installs import PYODIDE, PYODIDE_PLATFORM, PYODIDE_PYTHON, project

pytestmark = pytest.mark.slow

PROGRAM = """
import json, sys
import numpy as np
import p3d_core as p3d

# An L of three unit squares. A fan from its first corner would cover a part of the notch.
corners = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)]
shape = p3d.polygon3d("red", [(x, y, 0) for x, y in corners]).tag("L")
a, b, c = shape.triangles().swapaxes(0, 1)
cameras = [p3d.camera((x, y, 5), (x, y, 0)) for x, y in [(0.5, 1.4), (1.2, 1.2)]]
hit, notch = (p3d.pick(camera, p3d.Screen(800, 600), shape, 0, 0) for camera in cameras)
app = p3d.game3d(lambda *_: (cameras[0], shape), lambda computer, x: x + computer.keyboard.x, 0)
print(json.dumps({
    "platform": sys.platform,
    "area": round(float(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum()) / 2, 5),
    "picked": [hit.tag, round(hit.distance, 5), notch],
    "model": p3d.simulate(app, 60, {0: [p3d.KeyDown("right")], 10: [p3d.KeyUp("right")]}),
}))
"""
EXPECTED = {"area": 3, "picked": ["L", 5, None], "model": 10}


def test_the_core_brings_only_numpy_and_a_triangulator(install):
    venv = install("p3d-core")
    assert venv.packages() in [{"p3d-core", "numpy", each} for each in ("mapbox-earcut", "earcut-py")]
    assert json.loads(venv.run(venv.python, "-c", PROGRAM)).items() >= EXPECTED.items()


def test_the_core_runs_under_pyodide(empty_venv, wheels):
    if not (npm := shutil.which("npm")):
        pytest.skip("needs npm")
    venv = empty_venv("--seed")
    venv.run(npm, "install", "--no-audit", "--no-fund", "--prefix", venv.folder, PYODIDE)
    # pip would evaluate the markers for this system, whichever platform it downloads for.
    browser = {"sys_platform": "emscripten", "platform_machine": "wasm32", "python_version": PYODIDE_PYTHON}
    declared = map(Requirement, project("packages/p3d-core")["project"]["dependencies"])
    needed = [
        f"{each.name}{each.specifier}"
        for each in declared
        if not each.marker or each.marker.evaluate(browser)
    ]
    target = ["--only-binary=:all:", f"--python-version={PYODIDE_PYTHON}", f"--platform={PYODIDE_PLATFORM}"]
    venv.run(venv.python, "-m", "pip", "download", *target, *needed)
    script = shutil.copy(Path(__file__).with_name("pyodide.mjs"), venv.folder)
    printed = venv.run("node", script, PROGRAM, wheels["p3d-core"], *venv.folder.glob("*.whl"))
    assert json.loads(printed) == EXPECTED | {"platform": "emscripten"}
