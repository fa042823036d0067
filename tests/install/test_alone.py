"""The runtime with no backend, and with one backend that has a window."""

import pytest

pytestmark = pytest.mark.slow

NEEDS = {
    "software": {"p3d-cpu", "numba", "llvmlite", "pygame", "pygame-ce"},
    "gl": {"p3d-gpu", "moderngl", "glcontext", "glfw"},
}
PROGRAM = """
import p3d
cube = p3d.cube(p3d.red, 2)
app = p3d.game3d(lambda _, x: (p3d.fit_camera(cube), cube.move_x(x)), lambda _, x: x + 1, 0)
print(*cube.move_x(p3d.simulate(app, 5)).bounds()[1])
try:
    p3d.render(cube)
except p3d.BackendUnavailable as error:
    print(error)
"""


def test_the_runtime_alone_is_small_plays_a_game_and_says_what_drawing_needs(install):
    venv = install("p3d-runtime")
    small = {"numpy", "pillow", "mapbox-earcut", "tqdm", "truststore", "uharfbuzz", "pypng", "fontpkg"}
    small |= {f"fontpkg-{name}" for name in ("noto-sans", "inter", "source-sans-3", "fira-code")}
    small |= {"filelock", "platformdirs"}
    assert venv.packages() - {"colorama"} == {"p3d-core", "p3d-runtime", *small}
    corner, error = venv.run(venv.python, "-c", PROGRAM).split("\n", 1)
    assert [float(word) for word in corner.split()] == [6, 1, 1]
    assert 'pip install ".[software]"' in error
    assert venv.run(venv.script("p3d"), "--version").split() == ["p3d", venv.versions()["p3d-core"]]


@pytest.mark.parametrize("name", NEEDS)
def test_one_backend_alone_renders_and_brings_nothing_of_the_others(install, request, name):
    if name == "gl":
        request.getfixturevalue("gl")
    venv = install(f"p3d-{name}")
    others = {package for other in NEEDS if other != name for package in (f"p3d-{other}", *NEEDS[other])}
    assert venv.packages() >= NEEDS[name] - {"pygame", "pygame-ce"}
    assert venv.packages() & {*others, "pytest"} == set()
    assert venv.run(venv.python, "-m", "p3d", "backends").split() == [name, "available"]
    venv.check_drawing()
