"""What gl and web share: the layouts of uniforms, instances and atlases."""

import contextlib
import itertools

import numpy as np
import pytest

from p3d.backend import Instances
from p3d_gl._context import headless
from p3d_gpu.atlas import atlas_layouts
from p3d_gpu.instances import pack_instances
from p3d_gpu.layout import LAYOUTS
from p3d_gpu.shaders import source

# For each block: GLSL that reads a float, and the struct and field of each step to it.
READS = {
    "View": ("p3d_view.lights[0].shadow_end", [("View", "lights"), ("Light", "shadow_end")]),
    "Shadows": ("p3d_shadow_maps[0].depth.x", [("Shadows", "shadow_maps"), ("ShadowMap", "depth")]),
    "Draw": ("p3d_color_map.repeats", [("Draw", "color_map"), ("Map", "repeats")]),
}


@pytest.mark.parametrize("block", READS)
def test_the_driver_finds_a_uniform_where_the_layout_puts_it(gl, block):
    expression, steps = READS[block]
    main = f"out float found; void main() {{ found = {expression}; }}"
    text = f"#version 330 core\n#define P3D_SHADOWS\n{source('uniforms.glsl')}\n{main}"
    with contextlib.closing(headless()) as context, context:
        program = context.gl.program(vertex_shader=text, varyings=["found"])
        program[f"p3d_{block}"].binding = 5
        context.gl.buffer(np.arange(LAYOUTS[block].size, dtype=np.float32)).bind_to_uniform_block(5)
        context.gl.simple_framebuffer((1, 1)).use()
        result = context.gl.buffer(reserve=4)
        context.gl.vertex_array(program, []).transform(result, context.gl.POINTS, 1)
        [found] = np.frombuffer(result.read(), np.float32)
        assert program[f"p3d_{block}"].size == 4 * LAYOUTS[block].size
    assert found == sum(LAYOUTS[struct].offsets[field] for struct, field in steps)


@pytest.mark.parametrize("step", [1.5, 1e7 + 0.3])
def test_instances_keep_their_places_and_mirrored_ones_come_last(step):
    matrices = np.array(
        [[[side, 0, 0, 5e6 + k * step], [0, 1, 0, 0], [0, 0, 1, 0]] for k, side in enumerate([-1, 1, 1])]
    )
    rows, mirrored, origin, rest = pack_instances(Instances(matrices, np.eye(3, 4, dtype=np.float32)))
    places = origin + rows[:, :3, 3] + (0 if rest is None else rest)
    assert (mirrored, rows[:, 0, 0].tolist(), rows[:, 3].argmax(axis=1).tolist()) == (
        1,
        [1, 1, -1],
        [1, 2, 0],
    )
    assert places[:, 0] == pytest.approx([5e6 + step, 5e6 + 2 * step, 5e6], abs=1e-6)


@pytest.mark.parametrize(("width", "height"), list(itertools.product([1, 5, 16, 37], repeat=2)))
def test_the_levels_of_an_atlas_fit_without_overlap_along_either_axis(width, height):
    for layout in atlas_layouts((3, 2), (width, height), max(width, height).bit_length()):
        covered, area = np.zeros(layout.size, bool), 0
        for level, (left, top) in enumerate(layout.corners):
            across, down = 3 * max(width >> level, 1), 2 * max(height >> level, 1)
            covered[left : left + across, top : top + down] = True
            area += across * down
        assert covered.sum() == area
