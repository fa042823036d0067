"""An install in a folder named `é 猫` that cannot be written to."""

import stat

import pytest

from support.installs import BACKENDS

pytestmark = pytest.mark.slow

COMPILING = "compiling the renderer"
OTHER_PROCESSOR = {"NUMBA_CPU_NAME": "generic"}
EVERY_KERNEL = """
import p3d
cube = p3d.cube(p3d.red, 1)
scenes = [cube, cube.material(metallic=1), p3d.point_cloud(p3d.red, [(0, 0, 0)])]
for options in [{"backend": "software"}, {"backend": "raytrace"}, {"backend": "raytrace", "mode": "path"}]:
    for scene in scenes:
        p3d.render(scene, size=(8, 8), **options)
p3d.run_app3d(p3d.picture3d(p3d.camera((0, 0, 3), (0, 0, 0)), cube), backend="software", frames=1)
"""
WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def contents(folder):
    """Root ignores permissions, so only this shows a write. Python does without its bytecode if it must."""
    files = [path for path in folder.rglob("*") if path.suffix != ".pyc" and path.name != "__pycache__"]
    return {path: path.is_dir() or path.lstat().st_mtime_ns for path in files}


@pytest.fixture(scope="module")
def venv(empty_venv, pins, everything):
    venv = empty_venv(folder="é 猫")
    # Copies, since a link would share its permissions with uv's cache.
    venv.pip("install", "--link-mode=copy", "-c", pins, *everything)
    home, temporary = venv.folder / "home", venv.folder / "temporary"
    for folder in (home, temporary):
        folder.mkdir()
    venv.variables = {"HOME": home, "XDG_CACHE_HOME": "", "XDG_DATA_HOME": "", "NUMBA_CACHE_DIR": ""}
    # Where Windows keeps caches does not follow from a variable, so platformdirs has one of its own.
    venv.variables |= {"WIN_PD_OVERRIDE_LOCAL_APPDATA": home}
    modes = {path: path.stat().st_mode for path in venv.prefix.rglob("*") if not path.is_symlink()}
    for path, mode in modes.items():
        path.chmod(mode & ~WRITABLE)
    yield venv
    for path, mode in modes.items():
        path.chmod(mode)


@pytest.fixture(autouse=True)
def nothing_is_written_in_the_install(venv):
    before = contents(venv.prefix)
    yield
    assert contents(venv.prefix) == before


@pytest.mark.parametrize("backend", ["software", "raytrace"])
def test_the_wheels_own_kernels_draw(venv, backend):
    assert venv.check_drawing(backend) == ""


def test_no_scene_has_to_compile(venv):
    cache = venv.folder / "unused"
    venv.run(venv.python, "-c", EVERY_KERNEL, SDL_VIDEODRIVER="dummy", NUMBA_CACHE_DIR=cache)
    assert not cache.exists()


def test_on_another_processor_kernels_compile_once_into_the_users_cache(venv):
    assert COMPILING in venv.check_drawing("software", TMPDIR=venv.folder / "temporary", **OTHER_PROCESSOR)
    [cache] = venv.folder.glob("home/**/kernels-*")
    assert venv.check_drawing("software", **OTHER_PROCESSOR) == ""
    # One user may fill a cache for others, as in a container's image.
    ordinary = (venv.folder / "cube.png").stat().st_mode
    assert {path.stat().st_mode for path in cache.iterdir()} == {ordinary}


@pytest.mark.parametrize("backend", [name for name in BACKENDS if name not in ("software", "raytrace")])
def test_the_other_backends_find_their_files(venv, request, backend):
    if needed := {"gl": "gl", "web": "chromium"}.get(backend):
        request.getfixturevalue(needed)
    venv.check_drawing(backend)


def test_the_commands_run(venv):
    venv.run(venv.script("p3d-isometric"), "--save", "îles.svg")
    assert "<svg" in (venv.folder / "îles.svg").read_text("utf-8")
    clip = ["p3d_apps.demo:app", "-o", "île.mp4", "--size", "64x48", "--seconds", "0.1", "--backend", "svg"]
    venv.run(venv.script("p3d"), "record", *clip)
    assert (venv.folder / "île.mp4").read_bytes()[4:8] == b"ftyp"


def test_with_nowhere_to_keep_kernels_it_draws_and_names_the_fix(venv):
    # Not even root can make a folder inside a file.
    cache = venv.prefix / "pyvenv.cfg" / "cache"
    said = venv.check_drawing("software", NUMBA_CACHE_DIR=cache, **OTHER_PROCESSOR)
    assert str(cache) in said
    assert said.count("set NUMBA_CACHE_DIR") == 1
