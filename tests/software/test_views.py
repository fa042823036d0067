"""Backgrounds, split views and the HUD."""

import numpy as np
import pytest

import p3d
from p3d._assets.loading import LoadedAssets
from p3d._plugins.blit import blit
from p3d_core._frame.compiler import FrameCompiler
from p3d_software._renderer import SoftwareRenderer
from support.raycast import UNLIT, draw

CAMERA = p3d.camera((2, 2, 3), (0, 0, 0))
CUBE = p3d.cube("red", 1)
PICTURE = np.random.default_rng(0).integers(0, 256, (9, 13, 4), np.uint8)


def compiled(shapes, size):
    return FrameCompiler(LoadedAssets()).compile([p3d.View(CAMERA, p3d.whole, shapes)], size, UNLIT)


def test_a_sky_runs_evenly_from_its_top_colour_to_its_bottom_colour():
    down = (np.arange(131)[:, None, None] + 0.5) / 131
    expected = (1 - down) * (0, 100, 255, 255) + down * (250, 200, 0, 255)
    assert (
        np.abs(draw(p3d.background((250, 200, 0), (0, 100, 255)), CAMERA, (70, 131)) - expected).max() < 0.51
    )


@pytest.mark.parametrize(("alpha", "color"), [(1, (255, 0, 0, 255)), (0.4, (255, 0, 0, 102))])
def test_a_transparent_background_gives_straight_alpha(alpha, color):
    pixels, covered = draw([p3d.background(None), CUBE.fade(alpha)], CAMERA), draw(CUBE, CAMERA)[..., 1] == 0
    assert np.unique(pixels[covered], axis=0).tolist() == [list(color)]
    assert not pixels[~covered].any()


def test_each_split_view_is_the_picture_it_would_be_alone_and_the_gap_is_black():
    scenes = [
        [p3d.background(color, "white"), CUBE.scale(k + 1)]
        for k, color in enumerate(["blue", "lime", "gray"])
    ]
    pixels = draw(
        [p3d.View(CAMERA, *each) for each in zip(p3d.split(3), scenes, strict=True)], size=(150, 134)
    )
    for scene, part in zip(scenes, [pixels[:67, :75], pixels[:67, 75:], pixels[67:, :75]], strict=True):
        assert (part == draw(scene, CAMERA, (75, 67))).all()
    assert (pixels[67:, 75:] == (0, 0, 0, 255)).all()


def test_a_later_view_has_its_own_depth_and_shows_the_earlier_through_no_background():
    under = p3d.View(CAMERA, p3d.whole, p3d.cube("blue", 3.5).scale(1.1, 1.1, 1.6))
    over = p3d.View(CAMERA, p3d.Area(0.13, 0.21, 0.7, 0.5), [p3d.background(None), CUBE])
    expected = draw([under], size=(100, 100))
    expected[29:79, 13:83][draw(CUBE, CAMERA, (70, 50))[..., 1] == 0] = (255, 0, 0, 255)
    assert (draw([under, over], size=(100, 100)) == expected).all()


@pytest.mark.parametrize("background", ["skyblue", None])
@pytest.mark.parametrize(
    "shape",
    [
        p3d.words("black", "Score 12"),
        p3d.words("blue", "Turned").rotate(25).fade(0.6),
        p3d.circle("lime", 20).move(-40.3, 11.7),
        p3d.rectangle("navy", 5000, 11).fade(0.5),
        p3d.rectangle("navy", 31.5, 11.2).rotate(10),
        p3d.image(13, 9, PICTURE),
        p3d.image(50, 40, PICTURE).rotate(-70).move(30, 0),
    ],
)
def test_the_hud_is_blended_as_the_core_would_blend_it(shape, background):
    scene = [p3d.background(background), CUBE]
    expected = draw(scene, CAMERA, (101, 70)).astype(np.uint8)
    blit(expected, compiled(p3d.hud(shape), (101, 70)).views[0].sprites)
    pixels = draw([*scene, p3d.hud(shape)], CAMERA, (101, 70))
    assert (pixels != draw(scene, CAMERA, (101, 70))).any()
    assert np.abs(pixels[..., 3] - expected[..., 3]).max() <= 2
    assert np.abs(pixels * (pixels[..., 3:] / 255) - expected * (expected[..., 3:] / 255))[..., :3].max() <= 3


def test_a_window_gets_the_same_picture_with_red_and_blue_swapped():
    frame = compiled([p3d.background("gold"), CUBE, p3d.hud(p3d.circle("blue", 9).fade(0.5))], (71, 66))
    renderer, swapped = SoftwareRenderer(), np.empty((66, 71, 4), np.uint8)
    renderer.render_into(frame, swapped, bgra=True)
    assert (swapped[..., [2, 1, 0, 3]] == renderer.render(frame)).all()
