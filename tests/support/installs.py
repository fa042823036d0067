"""Clean virtual environments outside the checkout, and the picture that each must draw."""

import json
import os
import subprocess
import tomllib
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement
from PIL import Image

from support.display import headless_environment

ROOT = Path(__file__).parents[2]
PYODIDE, PYODIDE_PYTHON, PYODIDE_PLATFORM = "pyodide@314.0.8", "3.14", "pyemscripten_2026_0_wasm32"
BACKENDS = ("software", "gl", "svg", "raytrace", "web")
# The folder of each package, from the root.
FOLDERS = {path.name: f"packages/{path.name}" for path in sorted(ROOT.glob("packages/p3d-*"))}
FOLDERS["p3d-apps"] = "apps"
# A red face that looks at +z, under the default sun.
RED = 204 * (0.25 + 0.75 * 0.6 / np.linalg.norm([1, 1.3, 0.6]))

# What would let this environment leak into a clean one.
_LEAKS = ("PYTHONPATH", "VIRTUAL_ENV", "PYTEST_")
# The words need the font that the runtime depends on.
_PROGRAM = """
import sys, p3d
shapes = [p3d.cube(p3d.red, 1), p3d.sun(), p3d.hud(p3d.words(p3d.blue, "I", size=40).move_x(-24))]
p3d.save(sys.argv[1], shapes, p3d.camera((0, 0, 3), (0, 0, 0)), size=(64, 48), backend=sys.argv[2] or None)
"""
_ORIGINS = """
import json, importlib.metadata as m
ours = [each for each in m.distributions() if each.name.startswith("p3d")]
print(json.dumps({each.name: json.loads(each.read_text("direct_url.json"))["url"] for each in ours}))
"""


def project(folder):
    """The `pyproject.toml` of a folder of the repository."""
    return tomllib.loads((ROOT / folder / "pyproject.toml").read_text("utf-8"))


def with_our_dependencies(name):
    """A package, and those of ours that it needs on this system, directly or not."""
    needed = map(Requirement, project(FOLDERS[name])["project"]["dependencies"])
    ours = [
        each.name for each in needed if each.name in FOLDERS and (not each.marker or each.marker.evaluate())
    ]
    return {name}.union(*map(with_our_dependencies, ours))


class Venv:
    """It lies in `folder`, where its commands run, with no display and with `variables` set."""

    def __init__(self, folder):
        self.folder, self.variables = folder, {}
        self.prefix = folder / "venv"
        self.python = self.script("python")

    def script(self, name):
        return self.prefix / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")

    def environment(self, **variables):
        clean = {name: value for name, value in headless_environment().items() if not name.startswith(_LEAKS)}
        chosen = {"PYTHONIOENCODING": "utf-8"} | self.variables | variables
        return clean | {name: str(value) for name, value in chosen.items()}

    def attempt(self, *command, **variables):
        environment = self.environment(**variables)
        return subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, encoding="utf-8", timeout=900
        )

    def run(self, *command, **variables):
        """The output of a command that must succeed."""
        done = self.attempt(*command, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def pip(self, *arguments):
        return self.run("uv", "pip", *arguments, "--python", self.python)

    def versions(self):
        return {each["name"]: each["version"] for each in json.loads(self.pip("list", "--format=json"))}

    def packages(self):
        return set(self.versions())

    def origins(self):
        """The URL that each of our packages came from. It fails on one that came from an index."""
        return json.loads(self.run(self.python, "-c", _ORIGINS))

    def check_drawing(self, backend=None, **variables):
        """Draws a lit cube and a letter. Returns what the program wrote to its standard error."""
        path = self.folder / "cube.png"
        path.unlink(missing_ok=True)
        done = self.attempt(self.python, "-c", _PROGRAM, path, backend or "", **variables)
        assert done.returncode == 0, done.stderr
        with Image.open(path) as image:
            assert image.getpixel((32, 24)) == pytest.approx((RED, 0, 0, 255), abs=1), backend
            assert image.getpixel((8, 24)) == pytest.approx((0x34, 0x65, 0xA4, 255), abs=1), backend
        return done.stderr
