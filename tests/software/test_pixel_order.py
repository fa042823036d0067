"""Stacks of translucent faces that are deeper than a pixel keeps at once."""

import numpy as np
import pytest

import p3d
from p3d_software import _passes
from support.raycast import draw

CAMERA, SIZE = p3d.camera((0, 0, 9), (0, 0, 0), ortho=2), (70, 70)


def strips(depths, starts, colors, alpha):
    """One batch of sheets, each from the column `start` to the right edge."""
    sheet = p3d.plane("white", 4, 4).rotate_x(90).move_x(2).fade(alpha)
    places = np.column_stack([starts / 35 - 1, 0 * depths, depths])
    return p3d.instances(sheet, places, colors=colors)


def blended(depths, starts, colors, alpha):
    """One row of pixels over white, by the painter's algorithm."""
    row = np.full((70, 3), 255.0)
    for k in np.argsort(depths, kind="stable"):
        row[starts[k] :] += alpha * (colors[k] - row[starts[k] :])
    return row


def stack(count):
    rng = np.random.default_rng(count)
    return rng.permutation(count) / count, rng.integers(0, 60, count), 255 * rng.integers(0, 2, (count, 3))


@pytest.mark.parametrize(
    ("count", "alpha"), [(31, 0.1), (32, 0.1), (33, 0.1), (64, 0.04), (65, 0.04), (500, 0.01), (500, 0.5)]
)
def test_any_number_of_layers_is_blended_in_order(count, alpha):
    layers = (*stack(count), alpha)
    assert np.abs(draw(strips(*layers), CAMERA, SIZE)[..., :3] - blended(*layers)).max() <= 1


def test_faces_at_one_depth_are_blended_in_the_order_of_the_list():
    depths, starts, colors = stack(150)
    layers = (np.floor(3 * depths), starts, colors, 0.04)
    assert np.abs(draw(strips(*layers), CAMERA, SIZE)[..., :3] - blended(*layers)).max() <= 1


@pytest.mark.parametrize("threads", [1, 3])
def test_the_order_holds_in_a_scene_of_several_passes_and_jobs(monkeypatch, threads):
    monkeypatch.setattr(_passes, "_BLOCKS_IN_A_PASS", 7)
    monkeypatch.setattr(_passes, "_BLOCKS_FOR_A_THREAD", 1)
    layers, wall = (*stack(90), 0.05), p3d.cube("white", 4).move_z(-3)
    pixels = draw([wall, strips(*layers)], CAMERA, SIZE, threads=threads)
    assert np.abs(pixels[..., :3] - blended(*layers)).max() <= 1


def test_a_deep_stack_on_no_background_has_the_alpha_of_all_its_layers():
    depths, starts, colors = stack(80)
    pixels = draw([p3d.background(None), strips(depths, 0 * starts, colors, 0.02)], CAMERA, SIZE)
    assert np.abs(pixels[..., 3] - 255 * (1 - 0.98**80)).max() <= 1


def test_added_light_goes_over_the_blended_layers():
    layers = (*stack(40), 0.2)
    glow = p3d.plane((0, 30, 0), 4, 4).rotate_x(90).move_z(2).material(additive=True)
    expected = np.minimum(blended(*layers) + np.array([0, 30, 0]), 255)
    assert np.abs(draw([glow, strips(*layers)], CAMERA, SIZE)[..., :3] - expected).max() <= 1
