"""Image files show alike on every backend."""

import numpy as np
import pytest

import p3d

CAMERA = p3d.camera((0, 0, 3), (0, 0, 0))
COLORS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)]


def quarters(src, backend):
    quad = p3d.textured_quad(src, (-1, 1, 0), (1, 1, 0), (1, -1, 0), (-1, -1, 0)).glowing()
    pixels = np.asarray(p3d.render(quad, CAMERA, size=(32, 32), backend=backend, antialias=False), int)
    return pixels[[10, 10, 21, 21], [10, 21, 21, 10], :3]


@pytest.mark.parametrize("backend", ["software", "gl", "svg", "raytrace"])
def test_files_as_people_save_them_show_alike(shared_data, backend, request):
    if backend == "gl":
        request.getfixturevalue("gl")
    files = [file for file in (shared_data / "textures").iterdir() if file.suffix != ".md"]
    assert len(files) > 10
    for file in files:
        expected = [[0], [85], [170], [255]] if file.name.startswith("grey") else COLORS
        allowed = 3 if file.suffix == ".jpg" else 1 if "trns" in file.name else 0
        assert np.abs(quarters(file, backend) - expected).max() <= allowed, file.name


def test_an_image_wider_than_any_gl_driver_allows_is_scaled_down(gl):
    wide = np.uint8([COLORS[:2], COLORS[:1:-1]]).repeat(8, 0).repeat(35_001, 1)
    assert np.array_equal(quarters(p3d.texture(wide, mipmaps=False), gl), COLORS)
