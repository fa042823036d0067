import ctypes
import ctypes.util
import sys

import numpy as np
import pytest

import p3d
import p3d_gl
from p3d._plugins.window_adapters import PluginWindow
from p3d._runner import loop
from p3d.backend import WindowSpec
from p3d_core._app.keys import KEY_NAMES
from support.display import SCREEN, virtual_display, wait_for
from support.window_suite import InputSuite, LifeSuite, box_of

CAMERA = p3d.camera((0, 0, 5), (0, 0, 0), ortho=3)
COLORS = [(250, 0, 0), (0, 250, 0), (0, 0, 250), (250, 250, 0)]
MARK = (250, 0, 250)


@pytest.fixture(scope="module", autouse=True)
def _driver():
    if not ctypes.util.find_library("GLX_mesa"):
        pytest.skip("needs Mesa, to draw with OpenGL on a virtual display")


class TestInput(InputSuite):
    backend = "gl"


class TestLife(LifeSuite):
    backend = "gl"


@pytest.fixture
def open_window(display, monkeypatch):
    """Opens a window in this process."""
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    opened = []

    def open_window(size=(64, 32), fullscreen=False, on=display, **options):
        monkeypatch.setenv("DISPLAY", on.name)
        opened.append(p3d_gl.backend.window(WindowSpec("in process", size, fullscreen), **options))
        return opened[-1]

    yield open_window
    for window in opened:
        window.close()


@pytest.fixture
def play(monkeypatch):
    """Runs the loop in a window that is open already."""

    def play(window, app, frames=None):
        monkeypatch.setattr(loop, "open_window", lambda *_: PluginWindow(window))
        return loop.run_window(app, frames=frames)

    return play


def on_screen(display):
    return wait_for(lambda: display.find_window("in process"), "the window")


def watching(shapes, each_step):
    """A game that ends when `each_step()` is true."""
    return p3d.game3d(lambda *_: (CAMERA, shapes), lambda *_: each_step(), False, stop=bool)


@pytest.mark.parametrize("least_alpha", [255, 0])
def test_borrowed_pixels_show_as_they_are_over_black(display, open_window, least_alpha):
    rng = np.random.default_rng(1)
    pixels = rng.integers(0, 256, (32, 64, 4), np.uint8)[::-1]
    pixels[..., 3] = rng.integers(least_alpha, 256, (32, 64))
    window = open_window()
    window.poll()
    window.show_pixels(np.full((32, 64, 4), 255, np.uint8))
    window.show_pixels(pixels)
    shown = on_screen(display).screenshot()
    assert np.abs(shown - pixels[..., :3] * (pixels[..., 3:] / 255)).max() <= (0 if least_alpha else 2)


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
    sys.modules["glfw"].set_window_should_close(window._handle, True)
    window.poll()
    assert window.closed


def test_a_driver_that_is_too_old_names_another_backend_and_leaves_nothing_open(open_window, monkeypatch):
    from p3d_gl._window import _HINTS, glfw

    with monkeypatch.context() as patch:
        patch.setitem(_HINTS, glfw.CONTEXT_VERSION_MAJOR, 9)
        with pytest.raises(p3d.BackendUnavailable, match="backend='software'"):
            open_window()
    assert open_window().size == (64, 32)


def test_every_key_name_has_a_code():
    from p3d_gl._keys import KEY_NAMES as BY_CODE
    from p3d_gl._keys import glfw

    assert set(BY_CODE.values()) == KEY_NAMES
    last_of_runs = glfw.KEY_UP, glfw.KEY_END, glfw.KEY_PAUSE, glfw.KEY_KP_ENTER, glfw.KEY_MENU
    assert [BY_CODE[code] for code in last_of_runs] == ["up", "end", "pause", "numpad-enter", "menu"]


@pytest.mark.parametrize(("msaa", "smoothed"), [(0, False), (1, False), (None, True), (4, True)])
def test_msaa_smooths_edges_on_the_screen(display, open_window, play, msaa, smoothed):
    shots = []
    square = p3d.cube((0, 0, 0), 2).rotate(0, 0, 20)
    play(open_window(msaa=msaa), watching(square, lambda: shots.append(on_screen(display).screenshot()) or 1))
    shades = set(np.unique(shots[0]))
    assert (shades >= {0, 255}, len(shades) > 2) == (True, smoothed)


def test_a_window_reads_no_pixels_back(open_window, play, monkeypatch):
    import moderngl

    def forbidden(*_, **__):
        raise AssertionError("read back")

    for kind in (moderngl.Framebuffer, moderngl.Texture):
        for name in ("read", "read_into"):
            monkeypatch.setattr(kind, name, forbidden)
    cube = p3d.cube(p3d.red, 1)
    monitor = p3d.textured_cube(p3d.view_texture(CAMERA, cube, 16), 1).move_x(1)
    app = watching([p3d.sun(), cube, monitor, p3d.hud(p3d.words(p3d.black, "Hi"))], lambda: False)
    play(open_window(), app, frames=3)
    with pytest.raises(AssertionError, match="read back"):
        p3d.render(app, size=(8, 8), backend="gl")


def test_canvases_draw_before_during_and_after_a_window(display, open_window, play):
    def drawn(canvas, color):
        return tuple(np.asarray(canvas.draw(square(color), CAMERA))[8, 8, :3])

    def square(color):
        return p3d.cube(color, 1).glowing()

    def each_step():
        with p3d.Canvas((16, 16), backend="gl") as during:
            seen.append((drawn(before, COLORS[0]), drawn(during, COLORS[1])))
        seen.append(tuple(on_screen(display).screenshot()[16, 32]))
        return len(seen) == 6

    seen = []
    with p3d.Canvas((16, 16), backend="gl") as before:
        assert drawn(before, MARK) == MARK
        play(open_window(), watching(square(COLORS[2]), each_step))
        assert seen == [(COLORS[0], COLORS[1]), COLORS[2]] * 3
        assert drawn(before, COLORS[3]) == COLORS[3]


def four_views(computer, clicks):
    """Each has a square 100 logical pixels wide at its centre. A click leaves a mark in the HUD."""
    shapes = [[p3d.cube(color, 1).glowing()] for color in COLORS]
    for x, y in clicks:
        for own, (right, up) in zip(
            shapes, [(-200, 150), (200, 150), (-200, -150), (200, -150)], strict=True
        ):
            own.append(p3d.hud(p3d.square(MARK, 20).move(x - right, y - up)))
    return [p3d.View(CAMERA, area, own) for area, own in zip(p3d.split(4), shapes, strict=True)]


def check_four_views_with_a_mark_at_the_centre(pixels):
    assert pixels.shape == (1200, 1600, 3)
    centres = [(400, 300), (1200, 300), (400, 900), (1200, 900)]
    boxes = [(x - 100, y - 100, x + 100, y + 100) for x, y in centres]
    assert [box_of(pixels, color) for color in COLORS] == boxes
    assert box_of(pixels, MARK) == (780, 580, 820, 620)


@pytest.fixture
def dense_display(display):
    """One of 192 dots to the inch, as a desktop declares it."""
    with virtual_display((1600, 1200)) as dense:
        x11, text = ctypes.CDLL(ctypes.util.find_library("X11")), b"Xft.dpi:\t192\n"
        x11.XOpenDisplay.restype, x11.XDefaultRootWindow.restype = ctypes.c_void_p, ctypes.c_ulong
        server = ctypes.c_void_p(x11.XOpenDisplay(dense.name.encode()))
        root, resources, string = map(ctypes.c_ulong, (x11.XDefaultRootWindow(server), 23, 31))
        x11.XChangeProperty(server, root, resources, string, 8, 0, text, len(text))
        x11.XCloseDisplay(server)
        yield dense


def test_a_hidpi_window_shows_four_views_and_a_click_at_its_centre(dense_display, open_window, play):
    window = open_window((800, 600), on=dense_display)
    assert (window.size, window.pixel_size) == ((800, 600), (1600, 1200))
    shown = on_screen(dense_display)
    shown.point_at(200, 100)
    assert [(event.x, event.y) for event in window.poll() if isinstance(event, p3d.MouseMove)][-1] == (
        -300,
        250,
    )
    shown.point_at(800, 600)
    dense_display.xdotool("click", 1)
    moves, shots = [], []

    def update(computer, clicks):
        moves.append((computer.mouse.dx, computer.mouse.dy))
        if clicks and box_of(shot := shown.screenshot(), MARK):
            shots.append(shot)
        assert computer.step < 600
        return [(computer.mouse.x, computer.mouse.y)] if computer.mouse.click else clicks

    assert play(window, p3d.split3d(four_views, update, [], stop=lambda _: bool(shots))) == [(0, 0)]
    assert np.sum(moves, axis=0).tolist() == [300, -250]
    check_four_views_with_a_mark_at_the_centre(shots[0])


def test_where_the_system_measures_in_logical_pixels_the_mouse_is_not_scaled_again(
    display, open_window, monkeypatch
):
    window = open_window((80, 60))
    glfw = sys.modules["glfw"]
    monkeypatch.setattr(glfw, "get_framebuffer_size", lambda _: (160, 120))
    monkeypatch.setattr(glfw, "get_window_content_scale", lambda _: (2.0, 2.0))
    on_screen(display).point_at(50, 10)
    move = [event for event in window.poll() if isinstance(event, p3d.MouseMove)][-1]
    assert (window.size, window.pixel_size, move.x, move.y) == ((80, 60), (160, 120), 10, 20)


def test_software_frames_are_the_same_in_a_hidpi_window(play):
    import p3d_software

    class Dense:
        size, pixel_size, closed, vsync = (800, 600), (1600, 1200), False, False

        def poll(self):
            return [p3d.MouseMove(0, 0), p3d.MouseDown()]

        def show(self, frame):
            shots.append(renderer.render(frame)[..., :3])

        def close(self):
            renderer.close()

    def update(computer, clicks):
        return [(computer.mouse.x, computer.mouse.y)] if computer.mouse.click else clicks

    shots, renderer = [], p3d_software.backend.renderer()
    play(Dense(), p3d.split3d(four_views, update, []), frames=2)
    check_four_views_with_a_mark_at_the_centre(shots[-1])
