"""The kernels check no bounds, so no frame, however wrong, may lead them astray."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import p3d
from p3d.backend import Frame, Rect
from p3d_raytrace import backend
from support.tracing import NIGHT, picture, wall

wild_frame = runpy.run_path(str(Path(__file__).parents[1] / "software" / "test_wild_input.py"))["wild_frame"]


def with_wild_optics(batch, rng):
    fields = {
        "shiny": [0, 0, 0.5, 1],
        "glassy": [None, None, 1, 1.5, 1e30],
        "glow": [0, 0, 0, 1, 1e-40, 1e300],
    }
    chosen = {name: values[rng.integers(len(values))] for name, values in fields.items()}
    return replace(batch, material=replace(batch.material, **chosen))


@pytest.mark.parametrize("mode", ["ray", "path"])
@pytest.mark.parametrize("seed", range(2))
def test_wild_frames_end_and_depend_on_nothing_left_in_memory(mode, seed):
    options = {"mode": mode, "samples": 1, "bounces": 2}
    rng, used, drawn = np.random.default_rng(seed), backend.renderer(threads=3, **options), 0
    with np.errstate(all="ignore"):
        for _ in range(30):
            [view] = wild_frame(rng).views
            size = min(view.rect.width, 20), min(view.rect.height, 20)
            batches = tuple(with_wild_optics(batch, rng) for batch in view.batches)
            frame = Frame(size, 1, (replace(view, rect=Rect(0, 0, *size), batches=batches),))
            pixels = used.render(frame)
            used.end_frame()
            assert (pixels == backend.renderer(threads=1, **options).render(frame)).all()
            drawn += (pixels != 255).any()
    assert drawn > 5


@pytest.mark.filterwarnings("ignore::p3d.P3dWarning")
@pytest.mark.parametrize("mode", ["ray", "path"])
@pytest.mark.parametrize("size", [1e-300, 1e-30, 1e-12, 1e12, 1e17, 1e30, 1e100])
def test_shapes_of_wild_sizes_leave_the_rest_of_the_scene_alone(mode, size):
    ball, lit = p3d.sphere(p3d.red, 1).move_z(-2), [NIGHT, wall(p3d.white), p3d.sun((0, 0, 1), strength=1)]
    for shape in (ball, ball.glowing(), p3d.cube(p3d.red, 1).move_z(-2).glowing(1e300)):
        shapes = [shape.scale(*scale).move_z(-1) for scale in [(size,) * 3, (size, 1, 1), (1, 1, size)]]
        assert (picture([lit, shapes], mode=mode, samples=4) == 255).all()
