"""The runtime with p3d-raytrace alone."""

import pytest

pytestmark = pytest.mark.slow

PROGRAM = """
import p3d
cube, camera = p3d.cube((200, 0, 0), 1).glowing(), p3d.camera((0, 0, 3), (0, 0, 0))
print([backend.name for backend in p3d.backends()])
print(p3d.render(cube, camera, size=(16, 16)).getpixel((8, 8)))
try:
    p3d.render(cube, camera, mode="path", denoise=True)
except p3d.BackendUnavailable as error:
    print(error)
"""


def test_alone_it_draws_unasked_and_says_what_denoising_needs(install):
    venv = install("p3d-raytrace")
    assert venv.packages() & {"pyoidn", "pygame-ce", "moderngl", "p3d-software"} == set()
    backends, pixel, error = venv.run(venv.python, "-c", PROGRAM).splitlines()
    assert (backends, pixel) == ("['raytrace']", "(200, 0, 0, 255)")
    assert 'pip install ".[denoise]"' in error
