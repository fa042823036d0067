"""The wheels of the CPU backends carry their kernels, if they can be compiled where the wheel is built."""

import re
import shutil
import zipfile

import pytest

from p3d_raytrace import _stages as raytrace
from support.installs import ROOT, project

pytestmark = pytest.mark.slow


def kernels_in(wheel):
    with zipfile.ZipFile(wheel) as files:
        assert any(path.endswith("/_kernels/layout.py") for path in files.namelist())
        return [path for path in files.namelist() if "/kernels-" in path]


def test_builds_get_the_tested_compiler():
    settings = project(".")["tool"]["uv"]
    pinned = [
        line for line in settings["constraint-dependencies"] if line.startswith(("llvmlite=", "numba="))
    ]
    assert settings["build-constraint-dependencies"] == pinned


def test_pip_compiles_them_from_a_path_and_asks_no_index_for_p3d(empty_venv):
    venv = empty_venv("--seed")
    log = venv.attempt(venv.python, "-m", "pip", "wheel", "-vv", "--no-deps", ROOT / "packages/p3d-raytrace")
    assert log.returncode == 0, log.stderr
    wanted = re.findall(r"Collecting ([\w-]+)", log.stdout + log.stderr)
    assert "numba" in wanted
    assert [name for name in wanted if name.startswith("p3d")] == []
    assert len(kernels_in(*venv.folder.glob("*.whl"))) == len(raytrace.ALL)


def test_a_build_that_cannot_compile_gives_a_wheel_without_them(empty_venv):
    venv, folder = empty_venv(), ROOT / "packages/p3d-software"
    venv.pip("install", "hatchling")
    build = ["uv", "build", "--wheel", "--no-build-isolation", "--python", venv.python, "-o"]
    # With no numba, and then also with no other package of p3d beside it.
    for name, source in [("bare", folder), ("alone", shutil.copytree(folder, venv.folder / "copy"))]:
        venv.run(*build, name, source)
        assert kernels_in(*venv.folder.glob(f"{name}/*.whl")) == []
