import subprocess
import sys
import threading
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

import p3d
import p3d_software
from p3d._assets.loading import LoadedAssets
from p3d.backend import WindowSpec
from p3d_core._app.keys import KEY_NAMES
from p3d_core._frame.compiler import FrameCompiler
from p3d_cpu import NotCompiled, _build, _kernels
from p3d_software import _keys
from support.display import SCREEN, wait_for
from support.window_suite import InputSuite, LifeSuite


class TestInput(InputSuite):
    backend = "software"


class TestLife(LifeSuite):
    backend = "software"


@pytest.fixture
def open_window(display, monkeypatch):
    """Opens a window in this process."""
    monkeypatch.setenv("DISPLAY", display.name)
    for name in ("WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    opened = []

    def open_window(options=(), **fields):
        opened.append(
            p3d_software.backend.window(WindowSpec("borrowed", (64, 32), **fields), **dict(options))
        )
        return opened[-1]

    yield open_window
    for window in opened:
        window.close()


@pytest.mark.parametrize("least_alpha", [255, 0])
def test_borrowed_pixels_show_as_they_are_over_black(display, open_window, least_alpha):
    rng = np.random.default_rng(1)
    pixels = rng.integers(0, 256, (32, 64, 4), np.uint8)[::-1]
    pixels[..., 3] = rng.integers(least_alpha, 256, (32, 64))
    window = open_window()
    window.poll()
    window.show_pixels(np.full((32, 64, 4), 255, np.uint8))
    window.show_pixels(pixels)
    shown = wait_for(lambda: display.find_window("borrowed"), "the window").screenshot()
    assert np.abs(shown - pixels[..., :3] * (pixels[..., 3:] / 255)).max() <= (0 if least_alpha else 2)


@pytest.mark.parametrize(("options", "smooth"), [({}, True), ({"antialias": False}, False)])
def test_edges_are_smooth_unless_turned_off_and_a_screenshot_shows_the_same(
    display, open_window, options, smooth
):
    views = [p3d.View(p3d.camera((2, 2, 3), (0, 0, 0)), p3d.whole, p3d.cube("red", 2).glowing())]
    frame = FrameCompiler(LoadedAssets()).compile(views, (64, 32), p3d.Rendering())
    window = open_window(options)
    window.poll()
    window.show(frame)
    shown = wait_for(lambda: display.find_window("borrowed"), "the window").screenshot()
    assert (len(np.unique(shown[..., 1])) > 2) == smooth
    assert (shown == window.render(frame)[..., :3]).all()


def test_kernels_never_compile_while_the_surface_is_drawn_in(display, open_window, monkeypatch, tmp_path):
    views = [
        p3d.View(
            p3d.camera((0, 0, 3), (0, 0, 0)), p3d.whole, p3d.point_cloud((204, 0, 0), [(0, 0, 0)], size=9)
        )
    ]
    frame = FrameCompiler(LoadedAssets(), {"marks"}).compile(views, (64, 32), p3d.Rendering())
    window, locked, code = open_window(), [], _build.all_kernels("p3d_software")

    def compile_quickly(names, cpu):
        locked.append(window._surface.get_locked())
        return {name: code[name] for name in names}

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(_kernels, "_loaded", {})
    monkeypatch.setattr(_build, "_compile", compile_quickly)
    window.poll()
    window.show(frame)
    # Once for faces, and once for points.
    assert locked == [False, False]
    shown = wait_for(lambda: display.find_window("borrowed"), "the window").screenshot()
    assert tuple(shown[16, 32]) == (204, 0, 0)


def plain(color, size=(64, 32)):
    views = [p3d.View(p3d.camera((0, 0, 3), (0, 0, 0)), p3d.whole, p3d.background(color))]
    return FrameCompiler(LoadedAssets()).compile(views, size, p3d.Rendering())


RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


class TestBehind:
    """The window of a game that has fallen behind."""

    @pytest.fixture
    def window(self, open_window):
        window = open_window({"threads": 2})
        window.poll()
        window.show(plain(RED))
        window._pace = SimpleNamespace(overlaps=True, note=lambda *seconds: None)
        return window

    @pytest.fixture
    def seen(self, display, window):
        found = wait_for(lambda: display.find_window("borrowed"), "the window")
        return lambda: tuple(found.screenshot()[5, 5])

    def test_a_picture_is_at_most_one_frame_late_and_the_last_is_not_lost(self, window, seen):
        window.show(plain(GREEN))
        assert seen() == RED
        window.show(plain(BLUE))
        assert seen() == GREEN
        wait_for(lambda: (window.poll(), seen() == BLUE)[1], "the last picture")

    def test_a_screenshot_is_of_its_own_frame_and_borrowed_pixels_stay(self, window, seen):
        window.show(plain(GREEN))
        assert tuple(window.render(plain(BLUE))[5, 5, :3]) == BLUE
        window.show(plain(GREEN))
        window.show_pixels(np.full((32, 64, 4), 255, np.uint8))
        window._back.close()
        window.poll()
        assert seen() == (255, 255, 255)

    def test_a_picture_of_the_old_size_is_dropped(self, window):
        import pygame

        window.show(plain(GREEN))
        pygame.display.set_mode((32, 16))
        window.poll()
        for _ in range(2):
            window.show(plain(BLUE, (32, 16)))
        assert tuple(pygame.display.get_surface().get_at((5, 5)))[:3] == BLUE

    @pytest.mark.parametrize("then", [lambda window: window.show(plain(RED)), lambda window: window.close()])
    def test_an_error_in_drawing_is_raised_by_the_next_frame_or_by_closing(self, window, then):
        window.show(replace(plain(GREEN), views=plain(GREEN, (99, 99)).views))
        window.poll()
        with pytest.raises(ValueError, match="does not fit"):
            then(window)
        window.close()
        assert not any(each.name.startswith("p3d-draw") for each in threading.enumerate())

    def test_kernels_that_are_missing_are_left_to_a_frame_that_is_drawn_at_once(
        self, window, seen, monkeypatch
    ):
        with monkeypatch.context() as patch:
            patch.setattr(window._renderer, "render_into", Mock(side_effect=NotCompiled))
            window.show(plain(GREEN))
            window._back.close()
        window.show(plain(BLUE))
        assert seen() == BLUE


def test_a_full_screen_window_has_the_screens_size(open_window):
    window = open_window(fullscreen=True)
    window.poll()
    assert window.size == window.pixel_size == SCREEN


def test_a_second_window_opens_only_once_the_first_is_closed(open_window):
    first = open_window()
    with pytest.raises(p3d.InvalidState, match="only one"):
        open_window()
    first.close()
    second = open_window()
    first.close()
    second.poll()
    assert (first.closed, second.closed) == (True, False)


def test_the_close_button_closes_the_window(open_window):
    window = open_window()
    import pygame

    pygame.event.post(pygame.event.Event(pygame.QUIT))
    window.poll()
    assert window.closed


def test_every_key_name_has_a_scancode():
    assert set(_keys.KEY_NAMES.values()) == KEY_NAMES


def test_choosing_the_backend_loads_neither_numba_nor_pygame():
    code = "import sys, p3d; p3d.backends(); print({'numba', 'pygame', 'p3d_software'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "{'p3d_software'}"
