"""What the README's `uv run` installs on each system, with no compiler. It is resolved, and not run."""

import functools
import re
import shutil
import subprocess
import sys

import pytest

from support.installs import FOLDERS, ROOT

pytestmark = pytest.mark.slow

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
# The rows of the table in docs/install.md, and uv's name for each.
SYSTEMS = {
    "Linux, x86-64": "x86_64-manylinux_2_28",
    "Linux, ARM": "aarch64-manylinux_2_28",
    "macOS, Intel": "x86_64-apple-darwin",
    "macOS, ARM": "aarch64-apple-darwin",
    "Windows, x86-64": "x86_64-pc-windows-msvc",
    "Windows, ARM": "aarch64-pc-windows-msvc",
}
NOT_FOR_THE_DEMO = {"playwright", "mypy", "ruff", "pytest", "ipython", "pyoidn", "dask", "imageio-ffmpeg"}


@pytest.fixture(scope="module")
def clone(pins, tmp_path_factory):
    """A workspace with no lock file, as a new clone is."""
    folder = tmp_path_factory.mktemp("clone")
    for source in (".", *FOLDERS.values()):
        (folder / source).mkdir(parents=True, exist_ok=True)
        for file in ("pyproject.toml", "README.md"):
            shutil.copy(ROOT / source / file, folder / source)
    return folder


def uv(folder, *arguments, given=None):
    done = subprocess.run(["uv", *arguments], cwd=folder, input=given, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@functools.cache
def locked(clone, *flags):
    """What `uv run` requires of others, with a marker for each system. Our own packages would need a build."""
    return uv(clone, "export", "--no-hashes", "--no-emit-workspace", *flags)


def installed(clone, system, python, *flags):
    """The names of the libraries that `uv run` takes. It fails if one has no wheel."""
    target = ["--python-platform", SYSTEMS[system], "--python-version", python, "--only-binary", ":all:"]
    command = ["pip", "compile", "--python", sys.executable, "--no-deps", *target, "-"]
    return set(re.findall(r"^([\w-]+)==", uv(clone, *command, given=locked(clone, *flags)), re.M))


def promised(system):
    """The Pythons on which the install page says that there is each column of its table."""
    [row] = re.findall(rf"^\| {system} \|(.*)\|$", (ROOT / "docs/install.md").read_text("utf-8"), re.M)
    spans = [{"yes": f"{PYTHONS[0]} {PYTHONS[-1]}"}.get(cell.strip(), cell) for cell in row.split("|")]
    ends = [re.findall(r"3\.\d+", span) for span in spans]
    return [[python for python in PYTHONS if end and end[0] <= python <= end[-1]] for end in ends]


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("system", SYSTEMS)
def test_the_demo_installs_from_wheels_with_the_backends_that_the_manual_says(clone, system, python):
    names = installed(clone, system, python)
    on_the_processor, with_opengl = (python in pythons for pythons in promised(system)[:2])
    shaped = promised(system)[3]
    assert len(names & {"mapbox-earcut", "earcut-py"}) == 1
    assert names >= {"numpy", "websockets", "resvg-py"}
    assert ("numba" in names) == len(names & {"pygame", "pygame-ce"}) == on_the_processor
    assert ("moderngl" in names) == ("glfw" in names) == with_opengl
    assert names & {"uharfbuzz", "fonttools"} == {"uharfbuzz" if python in shaped else "fonttools"}
    assert ("rapier3d" in names) == (python in promised(system)[4])
    assert not names & NOT_FOR_THE_DEMO


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_extras_install_from_wheels_and_leave_out_a_denoiser_that_has_none(clone, system):
    names = installed(clone, system, "3.13", "--extra=video", "--extra=dask", "--extra=denoise")
    assert names >= {"imageio-ffmpeg", "distributed"}
    assert ("pyoidn" in names) == ("3.13" in promised(system)[2])


@pytest.mark.parametrize("python", [PYTHONS[0], PYTHONS[-1]])
@pytest.mark.parametrize("system", SYSTEMS)
def test_the_readers_of_more_formats_install_from_wheels_where_the_manual_says(clone, system, python):
    lacking = {"Linux, ARM": {"lib3mf"}, "Windows, ARM": {"lib3mf", "dracopy", "meshopt"}}.get(system, set())
    names = installed(clone, system, python, "--extra=formats")
    assert {"dracopy", "meshopt", "lib3mf", "openexr"} - names == lacking


def test_the_ray_tracer_comes_wherever_the_software_backend_does(clone):
    markers = dict(re.findall(r"^-e \./packages/(\S+)(.*)", uv(clone, "export", "--no-hashes"), re.M))
    assert markers["p3d-raytrace"] == markers["p3d-software"]
