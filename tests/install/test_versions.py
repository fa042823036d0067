"""The ends of what is declared: the oldest and newest Python, and the lowest and highest dependencies."""

import os
import shutil
import subprocess
import sys

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from support.installs import BACKENDS, FOLDERS, ROOT, project

pytestmark = pytest.mark.slow

OLDEST, NEWEST = "3.11", "3.15"
# Ordinary tests that reach the dependencies and the extras that one small picture does not.
SAMPLE = [
    "core/test_area.py",
    "runner/test_cli.py",
    "formats/test_images.py",
    "runtime/test_record.py",
    "runtime/test_record_workers.py",
    "raytrace/test_optics.py",
    "svg/test_text.py",
    "web/test_server.py",
    "apps/test_minecraft_saves.py",
]


@pytest.fixture(scope="module")
def find_python(pins, tmp_path_factory):
    """Gives what `uv venv --python` takes for a version. uv downloads a Python that is missing, if it can."""

    def find(version):
        variable = "P3D_PYTHON_" + version.replace(".", "_")
        if given := os.environ.get(variable):
            return given
        folder = tmp_path_factory.mktemp("python")
        if subprocess.run(["uv", "venv", "-p", version], cwd=folder, capture_output=True).returncode:
            pytest.skip(f"needs Python {version}, which uv does not find: set {variable} to its path")
        return version

    return find


@pytest.fixture(
    scope="module",
    params=[(OLDEST, "lowest-direct"), (OLDEST, "highest"), (NEWEST, "highest")],
    ids="-".join,
)
def venv(request, empty_venv, find_python, everything, pins):
    version, resolution = request.param
    if version == NEWEST and sys.platform == "linux" and not shutil.which("c++"):
        pytest.skip(f"needs a C++ compiler, since glcontext has no wheel for Python {NEWEST}")
    venv = empty_venv(python=find_python(version))
    assert venv.run(venv.python, "-V").startswith(f"Python {version}.")
    # To uv, what a wheel requires is not direct, so it is asked for by name too.
    floors = declared(version)
    venv.pip("install", "--resolution", resolution, *everything, *map(str, floors))
    if resolution == "lowest-direct":
        found = venv.versions()
        assert {each.name: Version(found[each.name]) for each in floors} == lowest(floors)
    venv.pip("install", "-c", pins, "playwright", "fonttools")
    venv.pip("check")
    # The wheels' kernels, or a shared cache, would hide whether this Python and this numba can compile them.
    for shipped in list(venv.prefix.glob("**/_kernels/kernels-*")):
        shutil.rmtree(shipped)
    venv.variables = {"NUMBA_CACHE_DIR": venv.folder / "cache"}
    return venv


def declared(python):
    """What our packages and their extras require of others."""
    tables = [project(folder)["project"] for folder in FOLDERS.values()]
    lists = [
        lines for t in tables for lines in (t["dependencies"], *t.get("optional-dependencies", {}).values())
    ]
    wanted = [Requirement(line) for lines in lists for line in lines]
    here = {"python_version": python}
    return [
        each
        for each in wanted
        if each.name not in FOLDERS and (not each.marker or each.marker.evaluate(here))
    ]


def lowest(requirements):
    """The floor of each dependency, which is the same in every package."""
    floors = {}
    for each in requirements:
        [floor] = [Version(bound.version) for bound in each.specifier if bound.operator == ">="]
        assert floors.setdefault(each.name, floor) == floor, each
    return floors


@pytest.mark.parametrize("backend", BACKENDS)
def test_every_backend_draws(venv, request, backend):
    if needed := {"gl": "gl", "web": "chromium"}.get(backend):
        request.getfixturevalue(needed)
    assert "Warning" not in venv.check_drawing(backend, PYTHONWARNINGS="default")


@pytest.mark.parametrize("backend", ["software", "gl"])
def test_a_game_plays_in_a_window(venv, display, gl, backend):
    flags = ["--backend", backend, "--frames", "3", "--size", "320x200"]
    venv.run(venv.script("p3d-minecraft"), *flags, "--world", f"{backend}.world", DISPLAY=display.name)
    assert (venv.folder / f"{backend}.world").exists()


def test_the_conformance_suite_runs(venv):
    assert " passed" in venv.run(venv.python, "-m", "p3d.backend.conformance", "software", "-q")


def test_a_sample_of_the_ordinary_tests_passes(venv):
    flags = ["-o", "addopts=--import-mode=importlib", "-p", "no:cacheprovider", "--basetemp", "tests", "-q"]
    venv.run(venv.python, "-m", "pytest", *flags, *[ROOT / "tests" / file for file in SAMPLE])
