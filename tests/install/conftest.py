"""Clean virtual environments, with wheels built from this tree and the workspace's pins."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# What would let this environment leak into a clean one.
LEAKS = ("PYTHONPATH", "VIRTUAL_ENV", "P3D_BACKEND", "PYTEST_ADDOPTS")


class Venv:
    def __init__(self, folder):
        self.folder = folder
        self.python = folder / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def run(self, *command, **variables):
        environment = {name: value for name, value in os.environ.items() if name not in LEAKS} | variables
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, encoding="utf-8", timeout=600
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def pip(self, *arguments):
        return self.run("uv", "pip", *arguments, "--python", self.python)

    def packages(self):
        return {line.partition("==")[0] for line in self.pip("list", "--format=freeze").split()}


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """Makes a `Venv` that holds these folders of the repository, and what they depend on."""
    if not shutil.which("uv"):
        pytest.skip("needs uv")
    workspace = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    pins = tmp_path_factory.mktemp("pins") / "constraints.txt"
    pins.write_text("\n".join(workspace["tool"]["uv"]["constraint-dependencies"]))
    lookup = ["uv", "pip", "compile", "--python", sys.executable, "-c", pins, "-"]
    if subprocess.run(lookup, input=b"hatchling\nnumpy", cwd=pins.parent, capture_output=True).returncode:
        pytest.skip("needs a package index")

    def make(*folders):
        venv = Venv(tmp_path_factory.mktemp("install"))
        venv.run("uv", "venv", "--python", sys.executable, "venv")
        # With no sources, the workspace's packages are installed from wheels, as a user's are.
        wanted = [str(ROOT / folder) for folder in folders]
        venv.pip("install", "--no-sources", "-c", pins, *wanted)
        return venv

    return make
