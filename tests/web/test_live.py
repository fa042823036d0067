"""Programs played in a real browser."""

import contextlib
import re
import socket
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import p3d
from p3d_web import _window
from support import window_game
from support.display import PATIENCE, wait_for
from support.frames import Film
from support.pages import FAKE_PAD, GAME, noting_browser, screenshot, serving
from support.window_suite import GREEN, RED, SKY, YELLOW, box_of, named, total

pytestmark = pytest.mark.slow
LOSE = (
    "window.loser = document.querySelector('canvas').getContext('webgl2').getExtension('WEBGL_lose_context');"
)
STILL_WHEEL = dict.fromkeys(("deltaX", "deltaY", "deltaMode", "wheelDeltaX", "wheelDeltaY"), 0)


class Played:
    def __init__(self, program, page):
        self.program, self.page, self._read = program, page, 0

    def expect(self, color, box):
        self.program.wait_for(lambda: box_of(screenshot(self.page), color) == box, f"{color} at {box}")

    def steps(self):
        """The input of each step since the last call. A tap on End marks how far that goes."""

        def up_to_mark():
            steps = self.program.records()[self._read :]
            return steps if steps and "end" in steps[-1]["released"] else None

        self.page.keyboard.press("End")
        steps = self.program.wait_for(up_to_mark, "the game to hear a key")
        self._read += len(steps)
        return steps


@pytest.fixture
def game(visit, tmp_path):
    with serving(tmp_path, GAME, "web") as program:
        played = Played(program, visit(program.address))
        played.expect(RED, (180, 130, 220, 170))
        yield played


def test_keys_and_the_mouse_steer_a_game_that_is_resized_and_ended(game):
    page = game.page
    assert (page.title(), tuple(screenshot(page)[0, 0])) == (window_game.TITLE, SKY)
    page.keyboard.press("Space")
    game.expect(RED, (280, 130, 320, 170))
    page.mouse.click(60, 200)
    game.expect(GREEN, (55, 195, 65, 205))
    page.mouse.wheel(0, -100)
    game.expect(RED, (280, 30, 320, 70))
    page.set_viewport_size({"width": 602, "height": 350})
    game.expect(YELLOW, (592, 340, 602, 350))
    page.keyboard.press("F12")
    game.program.wait_for(lambda: "Saved" in game.program.output(), "a screenshot")
    with Image.open(game.program.folder / "screenshot-001.png") as picture:
        assert box_of(np.asarray(picture.convert("RGB")), RED) == (381, 55, 421, 95)
    page.keyboard.press("Escape")
    assert (game.program.status(), game.program.output("err")) == (0, "")
    assert game.program.records()[-1]["mark"] == [-140, -50]
    page.get_by_text("The program has ended").wait_for()


def test_a_screenshot_of_a_page_that_goes_does_not_end_the_game(visit, tmp_path):
    # The page leaves at the very frame whose pixels are asked for. The one pixel that it reads at its start is a probe.
    leaving = "WebGL2RenderingContext.prototype.readPixels = (x, y, width) => width > 1 && socket.close();"
    noting = "WebSocket = class extends WebSocket { constructor(url) { super(url); window.socket = this; } };"
    with serving(tmp_path, GAME, "web") as program:
        page = visit(program.address, prepare=lambda page: page.add_init_script(noting + leaving))
        game = Played(program, page)
        game.expect(RED, (180, 130, 220, 170))
        page.keyboard.press("Space")
        page.keyboard.press("F12")
        program.wait_for(
            lambda: re.search("no screenshot: .* page has gone", program.output("err")), "a word"
        )
        page.reload()
        game.expect(RED, (280, 130, 320, 170))
    assert list(tmp_path.glob("*.png")) == []


def test_the_browser_keeps_its_keys_for_zooming_and_reloading(game):
    kept = "key => dispatchEvent(new KeyboardEvent('keydown', {key, ctrlKey: true, cancelable: true}))"
    assert [key for key in "+=-0rRsd" if game.page.evaluate(kept, key)] == list("+=-0rR")


def test_f5_is_left_to_the_browser_and_reaches_the_game_only_with_shift(window, visit):
    page = visit(window.address)
    window.wait_until_open()
    kept = "keys => dispatchEvent(new KeyboardEvent('keydown', {code: 'F5', cancelable: true, ...keys}))"
    assert [page.evaluate(kept, keys) for keys in ({}, {"ctrlKey": True})] == [True, True]
    page.keyboard.press("w")
    assert p3d.KeyDown("f5") not in heard(window, p3d.KeyUp("w"))
    assert not page.evaluate(kept, {"shiftKey": True})
    assert heard(window, p3d.KeyDown("f5")) == [p3d.KeyDown("f5")]


@pytest.mark.parametrize(
    ("fields", "notches"),
    [
        ({"deltaY": -10, "wheelDeltaY": 30}, [0.25]),
        ({"deltaY": 0.25}, [-0.0025]),
        ({"deltaX": -4, "wheelDeltaX": 120, "shiftKey": True}, [1]),
        ({"deltaX": 3, "deltaMode": 1, "shiftKey": True}, [-1]),
        ({"deltaY": 100, "wheelDeltaY": -120, "shiftKey": True}, [-1]),
        ({"deltaX": 100, "wheelDeltaX": -120}, []),
    ],
)
def test_the_wheel_comes_in_fractions_of_a_notch_and_upright_under_shift(window, visit, fields, notches):
    page = visit(window.address)
    window.wait_until_open()
    page.evaluate(
        "fields => stage.dispatchEvent(Object.assign(new Event('wheel'), fields))", STILL_WHEEL | fields
    )
    page.keyboard.press("w")
    turns = [event for event in heard(window, p3d.KeyUp("w")) if isinstance(event, p3d.Wheel)]
    assert turns == [p3d.Wheel(each) for each in notches]


@pytest.mark.parametrize(
    ("refusal", "asked"), [("NotSupportedError", [True, False]), ("SecurityError", [True])]
)
def test_raw_movement_is_asked_for_and_plain_movement_where_there_is_none(window, visit, refusal, asked):
    noting = f"""window.asked = [];
    Element.prototype.requestPointerLock = async (options) => {{
        asked.push(Boolean(options?.unadjustedMovement));
        throw new DOMException("", "{refusal}");
    }};"""
    window.capture_mouse(True)
    page = visit(window.address, prepare=lambda page: page.add_init_script(noting))
    window.wait_until_open()
    page.get_by_text("Click to play").wait_for()
    page.evaluate("asked.length = 0")
    page.mouse.click(20, 20)
    assert page.evaluate("asked") == asked


def test_every_key_has_its_name_and_text_is_typed(game):
    codes = {
        "KeyW": "w",
        "Digit0": "0",
        "ArrowLeft": "left",
        "Enter": "enter",
        "Tab": "tab",
        "Minus": "-",
        "BracketRight": "]",
        "Backslash": "\\",
        "Quote": "'",
        "Backquote": "`",
        "Slash": "/",
        "F9": "f9",
        "PageDown": "page-down",
        "NumpadEnter": "numpad-enter",
        "Numpad5": "numpad-5",
        "ShiftLeft": "shift",
        "ControlRight": "right-ctrl",
        "NumpadAdd": "numpad-plus",
        "Backspace": "backspace",
    }
    for code in codes:
        game.page.keyboard.press(code)
    steps = game.steps()
    assert named(steps, "pressed") == named(steps, "released") == sorted(codes.values())
    game.page.keyboard.type("Hi,p3d!")
    assert "".join(step["typed"] for step in game.steps()) == "Hi,p3d!"


def test_the_mouse_is_measured_from_the_centre_in_logical_pixels(visit, tmp_path):
    with serving(tmp_path, GAME, "web") as program:
        game = Played(program, visit(program.address, device_scale_factor=2))
        game.expect(RED, (360, 260, 440, 340))
        game.page.mouse.move(200, 150)
        game.page.mouse.click(230, 110, button="right")
        steps = game.steps()
        assert (steps[-1]["x"], steps[-1]["y"], total(steps, "dx"), total(steps, "dy")) == (30, 40, 30, 40)
        assert (total(steps, "right_click"), total(steps, "click")) == (1, 0)


def test_a_reload_releases_the_keys_and_resumes_the_game(game):
    game.page.keyboard.press("Space")
    game.page.keyboard.down("w")
    game.steps()
    game.page.reload()
    game.expect(RED, (280, 130, 320, 170))
    assert named(game.steps(), "released") == ["w"]


@pytest.mark.parametrize("restored", [True, False])
def test_a_lost_context_resumes_the_game(game, restored):
    game.page.evaluate(LOSE + "loser.loseContext()")
    game.page.keyboard.press("Space")
    game.steps()
    if restored:
        game.page.evaluate("loser.restoreContext()")
    game.expect(RED, (280, 130, 320, 170))
    game.expect(YELLOW, (390, 290, 400, 300))


def test_a_second_page_takes_the_game_over(game, visit):
    second = Played(game.program, visit(game.program.address))
    game.page.get_by_text("open in another page").wait_for()
    second.page.keyboard.press("Space")
    second.expect(RED, (280, 130, 320, 170))


def heard(window, wanted):
    events = []
    wait_for(lambda: events.extend(window.poll()) or wanted in events, wanted)
    return events


def test_a_gamepad_is_plugged_pressed_and_pushed(window, visit):
    page = visit(window.address, prepare=lambda page: page.add_init_script(FAKE_PAD))
    heard(window, p3d.PadPlugged(0, True))
    page.evaluate("pad.buttons[9].pressed = true; pad.buttons[7].value = 1; pad.axes = [0, -1, 0.1, 0]")
    expected = {p3d.PadDown(0, "start"), p3d.PadAxis(0, "right_trigger", 1), p3d.PadAxis(0, "left_y", 1)}
    assert set(heard(window, p3d.PadDown(0, "start"))) == expected
    page.close()
    assert p3d.FocusLost() in heard(window, p3d.PadPlugged(0, False))


def test_closing_the_page_closes_the_window_but_a_reload_does_not(window, visit, monkeypatch):
    page = visit(window.address)
    wait_for(lambda: window.poll() is None or window.connected, "the page")
    page.reload()
    heard(window, p3d.FocusLost())
    wait_for(lambda: window.poll() is None or window.connected, "the page")
    monkeypatch.setattr(_window, "_RELOAD_SECONDS", 0)
    window.poll()
    assert not window.closed
    page.goto("about:blank")
    wait_for(lambda: window.poll() is None or window.closed, "the window to close")


def test_what_a_frame_does_not_draw_is_freed_in_the_browser(window, visit):
    counting = """window.held = 0;
    for (const [verb, change] of [["create", 1], ["delete", -1]]) for (const kind of ["Buffer", "Texture"]) {
        const real = WebGL2RenderingContext.prototype[verb + kind];
        WebGL2RenderingContext.prototype[verb + kind] = function (thing) {
            held += change * (verb === "create" || Boolean(thing)); return real.call(this, thing); };
    }"""
    page = visit(window.address, prepare=lambda page: page.add_init_script(counting))
    wait_for(lambda: window.poll() is None or window.connected, "the page")

    def held(shapes):
        window.render(Film().frame(shapes))
        return page.evaluate("held")

    def things(k):
        ball = p3d.instances(p3d.sphere(RED, 1, segments=8 + k), [(0, 0, k), (1, 0, 0)])
        return [
            ball,
            p3d.textured_cube(p3d.checker((10 * k, 0, 0), RED), 1).fade(0.5),
            p3d.hud(p3d.words(RED, str(k))),
        ]

    empty, first = held([]), held(things(0))
    assert [held(things(k)) for k in range(1, 4)] == [first] * 3
    assert first > held([]) == empty


@pytest.mark.parametrize(("backend", "element"), [("svg", "svg"), ("raytrace", "canvas")])
def test_other_backends_show_in_the_same_page(visit, tmp_path, backend, element):
    (tmp_path / "game.py").write_text(
        f"import p3d, runpy\ngame = runpy.run_path({str(GAME)!r})\n"
        "app = p3d.game3d(game['view'], game['update'], game['Model']())"
    )
    options = ["-O", "port=0"] * (backend != "svg")
    with serving(tmp_path, "-m", "p3d", "run", "game.py", "--backend", backend, *options) as program:
        game = Played(program, visit(program.address))
        game.page.locator(f"#stage > {element}").wait_for()
        game.page.keyboard.press("Space")
        program.wait_for(lambda: tuple(screenshot(game.page)[150, 300]) == RED, "the red square")
        game.expect(YELLOW, (390, 290, 400, 300))


def test_a_game_is_played_through_a_forwarded_port(visit, tmp_path):
    forward = """
import asyncio, sys
async def pipe(reader, writer):
    while data := await reader.read(65536):
        writer.write(data)
    writer.close()
async def connect(reader, writer):
    far_reader, far_writer = await asyncio.open_connection("127.0.0.1", int(sys.argv[1]))
    await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))
async def main():
    server = await asyncio.start_server(connect, "127.0.0.1", 0)
    print(f"http://localhost:{server.sockets[0].getsockname()[1]}/ ", flush=True)
    await server.serve_forever()
asyncio.run(main())
"""
    (tmp_path / "near").mkdir()
    with serving(tmp_path, GAME, "web") as program:
        port, query = re.search(r":(\d+)/(.*)", program.address).groups()
        with serving(tmp_path / "near", "-c", forward, port) as tunnel:
            game = Played(program, visit(tunnel.address + query))
            game.expect(RED, (180, 130, 220, 170))
            game.page.keyboard.press("Space")
            game.expect(RED, (280, 130, 320, 170))


def test_a_real_pointer_is_captured_and_escape_frees_it_once(playwright, chromium, display, tmp_path):
    launched = playwright.chromium.launch(
        executable_path=chromium,
        headless=False,
        args=["--enable-unsafe-swiftshader"],
        env=display.environment,
    )
    with contextlib.closing(launched), serving(tmp_path, GAME, "web") as program:
        page = launched.new_page(no_viewport=True)
        page.goto(program.address)
        page.wait_for_selector("canvas")
        game = Played(program, page)
        window = wait_for(lambda: display.find_window(f"{window_game.TITLE}.*"), "the browser's window")
        window.focus()
        window.point_at(300, 300)
        display.xdotool("click", 1, "key", "c")
        wait_for(lambda: page.evaluate("Boolean(document.pointerLockElement)"), "the capture")
        game.steps()
        for _ in range(30):
            display.xdotool("mousemove_relative", "--", 100, -5, "sleep", 0.03)
        steps = game.steps()
        # Farther than the screen is wide. A browser may lose a move as it puts the pointer back.
        assert 2000 <= total(steps, "dx") <= 3000
        assert total(steps, "dy") == pytest.approx(total(steps, "dx") / 20, abs=10)
        assert len({(step["x"], step["y"]) for step in steps}) == 1
        display.xdotool("key", "Escape")
        assert program.status() == 0
        assert named(program.records()[:-1], "pressed").count("escape") == 1


def test_the_browser_is_led_to_the_printed_address_on_the_port_asked_for(visit, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "cube.py").write_text("import p3d\napp = p3d.picture3d(p3d.fit_camera([]), [])")
    command = "-m", "p3d", "run", "cube.py", "--backend", "web", "-O", f"port={port}"
    with serving(tmp_path, *command, environment=noting_browser(tmp_path)) as program:
        assert program.address.startswith(f"http://127.0.0.1:{port}/?token=")
        visit(*program.opened()).wait_for_url(program.address)
        second = subprocess.run(
            [sys.executable, *command], cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE
        )
        assert (second.returncode, second.stderr.count("\n")) == (2, 1)
        assert f"port {port} (it is in use)" in second.stderr
