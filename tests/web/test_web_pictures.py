"""What a browser draws, against the software backend and the conformance suite."""

import contextlib
import runpy
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import p3d
from p3d._assets.loading import LoadedAssets
from p3d._output.arguments import views_of
from p3d.backend import conformance
from p3d.backend.conformance._stage import LIT, SIZE, Stage
from p3d_core._contract.backend import FEATURES
from p3d_core._frame.compiler import FrameCompiler
from p3d_web import backend
from support.display import wait_for
from support.pages import agreement, live_window, screenshot

pytestmark = pytest.mark.slow
APPS = Path(__file__).parents[2] / "apps"


class Compared(Stage):
    """The software backend's pixels, each time after a live page has shown the same."""

    least = 0.99

    def __init__(self, page, window):
        super().__init__("software", {})
        self._page, self._window = page, window
        self._compiler = FrameCompiler(LoadedAssets(), backend.features)

    def draw(self, what, camera, rendering=LIT, size=SIZE):
        def has_size():
            self._window.poll()
            return self._window.connected and self._window.pixel_size == size

        expected = super().draw(what, camera, rendering, size)
        self._page.set_viewport_size({"width": size[0], "height": size[1]})
        wait_for(has_size, "the page's size")
        self._window.show(self._compiler.compile(views_of("", what, camera, size), size, rendering))
        link = self._window._link
        wait_for(lambda: link._drawn == link._sent, "the page to draw")
        assert agreement(screenshot(self._page), expected) >= self.least
        return expected


class Rasterizer(conformance.Conformance):
    # These are for the ray tracer. The suite would skip them, and in CI a skip is a failure.
    test_576_lamps_all_shine = test_a_translucent_face_casts_a_tinted_shadow = None


class TestScreenshots(Rasterizer):
    @pytest.fixture(scope="class")
    @classmethod
    def stage(cls, browser):
        with live_window() as window, browser.new_context() as context:
            page = context.new_page()
            page.goto(window.address)
            with contextlib.closing(Compared(page, window)) as stage:
                yield stage

    @pytest.fixture(autouse=True)
    def coarse_rounding(self, request, stage, monkeypatch):
        """SwiftShader rounds one texel of this shadow map the other way, which fills 1.3% of the picture; and the edges
        of these 80 small balls, which fill 1.0%.
        """
        if request.node.name in (
            "test_a_shadow_has_a_soft_edge[spot]",
            "test_two_materials_take_few_draw_calls",
        ):
            monkeypatch.setattr(stage, "least", 0.98)

    def test_what_stands_a_little_above_a_later_face_still_shows(self, stage):
        """The suite's own rug, which `TestOnMesa` draws, is lower than SwiftShader's grid of 1/16 of a pixel."""
        scene = [p3d.plane("red", 2, 2).move_y(0.05), p3d.plane("lime", 4, 4), p3d.plane("blue", 3, 3)]
        stage.draw(scene, p3d.camera((0.3, 3, 3), (0, 0, 0)))


class TestOnMesa(Rasterizer):
    """SwiftShader, Chromium's own driver, rounds corners too coarsely for a few of the suite's pixels."""

    @pytest.fixture(scope="class")
    @classmethod
    def stage(cls, chromium, gl, tmp_path_factory):
        if sys.platform != "linux":
            pytest.skip("needs Mesa")
        script = tmp_path_factory.mktemp("mesa") / "chromium"
        flags = "--use-angle=gl-egl --ignore-gpu-blocklist --enable-gpu"
        script.write_text(f'#!/bin/sh\nEGL_PLATFORM=surfaceless exec {shlex.quote(chromium)} {flags} "$@"\n')
        script.chmod(0o700)
        with pytest.MonkeyPatch.context() as patch, contextlib.closing(Stage("web", {})) as stage:
            patch.setenv("P3D_CHROMIUM", str(script))
            yield stage

    def test_it_declares_what_gl_does(self, stage):
        assert stage.features == FEATURES - {"antialias", "crowds", "all_lamps", "tinted_shadows"}


@pytest.mark.parametrize(
    "path", [*sorted(APPS.glob("examples/*.py")), APPS / "src/p3d_apps/demo.py"], ids=lambda path: path.stem
)
def test_the_saved_page_of_an_example_shows_what_software_draws(visit, tmp_path, path):
    app, settings = runpy.run_path(str(path))["app"], {"at": 0.7, "size": (600, 420), "antialias": False}
    p3d.save(tmp_path / "page.html", app, **settings)
    page = visit(tmp_path / "page.html", (600, 420))
    page.wait_for_selector("canvas")
    shot, expected = screenshot(page), np.asarray(p3d.render(app, backend="software", **settings), int)
    if path.stem == "35_points":
        # SwiftShader rounds corners coarsely, so a pixel may gain or lose two of the faint points, of 18 levels each.
        errors = shot - expected[..., :3]
        assert (np.abs(errors).max(axis=-1) <= 36).mean() >= 0.998 and abs(errors.mean()) < 0.5
    else:
        assert agreement(shot, expected, 255) >= 0.99


@pytest.mark.parametrize("tiles", [(1, 1), (2, 1)])
@pytest.mark.parametrize("mipmaps", [False, True])
def test_a_texture_that_is_too_wide_for_the_driver_is_shrunk(chromium, tiles, mipmaps):
    stripes = np.repeat(np.array([[(250, 0, 0), (0, 0, 250)]], np.uint8), 8000, axis=1)
    corners = (-2, 1, 0), (2, 1, 0), (2, -1, 0), (-2, -1, 0)
    sheet = p3d.textured_quad(p3d.texture(stripes, tiles=tiles, mipmaps=mipmaps), *corners).glowing()
    picture = p3d.render(sheet, p3d.camera((0, 0, 5), (0, 0, 0), ortho=2), size=(40, 20), backend="web")
    assert [picture.getpixel((x, 10)) for x in (5, 35)] == [(250, 0, 0, 255), (0, 0, 250, 255)]


def test_a_picture_that_is_too_large_for_the_browser_says_so_and_samples_smooth_edges(chromium):
    with pytest.raises(p3d.BackendUnavailable, match=r"at most \d+ pixels a side"):
        p3d.render(p3d.cube("red", 1), size=(16384, 8), backend="web", antialias=False)
    square, shades = p3d.cube("black", 1).glowing(), {}
    for samples in (0, 4):
        picture = p3d.render(square, size=(60, 40), backend="web", antialias=False, msaa=samples)
        shades[samples] = len(picture.getcolors())
    assert shades == {0: 2, 4: 5}


def test_points_and_lines_keep_their_size_while_a_saved_page_is_turned_and_zoomed(visit, tmp_path):
    dot, line = p3d.point_cloud("red", [(0, 0, 0)], size=20), [[(0, -1e3, 0), (0, -0.7, 0)]]
    scene, camera = [dot, p3d.line_segments("blue", line, width=6)], p3d.camera((0, 0, 5), (0, 0, 0))
    p3d.save(tmp_path / "page.html", scene, camera, size=(600, 420))
    page = visit(tmp_path / "page.html", (600, 420))
    page.wait_for_selector("canvas")

    def measures():
        red, green, blue = np.moveaxis(np.asarray(screenshot(page), int)[..., :3], 2, 0)
        rod = blue - green > 127
        return (red - green > 127).sum(), rod[340].sum(), rod.any(axis=1).argmax()

    before = measures()
    page.mouse.move(100, 100)
    page.mouse.down()
    page.mouse.move(220, 100)
    page.mouse.up()
    page.mouse.wheel(0, 300)
    wait_for(lambda: measures()[2] < before[2] - 3, "the view to zoom out")
    for area, width, _ in (before, measures()):
        assert (area, width) == (pytest.approx(np.pi * 100, rel=0.05), 6)
