"""A game that `p3d build --web` has made, played in Chromium and Firefox."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support.audio import hertz
from support.display import wait_for
from support.pages import FAKE_PAD, TAP, screenshot
from support.static_host import hosting
from support.window_suite import box_of

pytestmark = pytest.mark.slow
GAME = Path(__file__).parents[1] / "support" / "page_game.py"
SECOND = (0, 200, 0)
SET_HIDDEN = """hidden => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
}"""


def first(count):
    return (50 * count, 0, 200)


@pytest.fixture(scope="module")
def built(tmp_path_factory, pins):
    folder = tmp_path_factory.mktemp("built")
    shutil.copy(GAME, folder / "game.py")
    subprocess.run([sys.executable, "-m", "p3d", "build", "game.py", "--web"], cwd=folder, check=True)
    return folder / "site"


@pytest.fixture(scope="module")
def host(built):
    with hosting(built) as address:
        yield address


class Tab:
    def __init__(self, visit, address, script="", **options):
        self.lines = []

        def prepare(page):
            page.on("console", lambda message: self.lines.append(message.text))
            page.add_init_script(script)

        self.page = visit(address, size=(320, 240), prepare=prepare, **options)
        self.press = self.page.keyboard.press

    def printed(self, start):
        """Takes the first line that starts so, once there is one."""

        def find():
            self.page.wait_for_timeout(10)
            return next((line for line in self.lines if line.startswith(start)), None)

        self.lines.remove(line := wait_for(find, start))
        return line

    def shows(self, color):
        wait_for(lambda: tuple(screenshot(self.page)[120, 4]) == color, f"the colour {color}")


def test_input_sound_and_the_screen_reach_the_game(visit, host):
    tab = Tab(visit, f"{host}/game/", FAKE_PAD + ";" + TAP, device_scale_factor=2)
    page = tab.page
    tab.shows(first(0))
    page.set_viewport_size({"width": 300, "height": 200})
    tab.printed("Resize(width=300")
    page.wait_for_function("document.querySelector('canvas').width === 600")
    page.evaluate("pad.buttons[0].pressed = true")
    assert "'a'" in tab.printed("PadDown")
    tab.press("F8")
    tab.printed("KeyDown(key='f8'")

    tab.press("s")
    heard = lambda: np.array(json.loads(page.evaluate("latest()")) or [[0]])[0]  # noqa: E731
    wait_for(lambda: abs(heard()[:100]).max() > 0.05, "the sound")
    assert hertz(heard()) == pytest.approx(500, abs=10)
    page.evaluate(SET_HIDDEN, True)
    wait_for(lambda: abs(heard()).max() < 0.001, "silence")
    tab.press("s")
    page.wait_for_timeout(200)
    assert sum(line.startswith("KeyDown(key='s'") for line in tab.lines) == 1
    page.evaluate(SET_HIDDEN, False)
    wait_for(lambda: abs(heard()).max() > 0.05, "the sound again")

    tab.press("c")
    tab.printed("KeyDown(key='c'")
    page.mouse.click(10, 10)
    page.wait_for_function("document.pointerLockElement")
    tab.press("t")
    page.wait_for_function("!document.pointerLockElement && document.activeElement.id === 'typing'")
    page.keyboard.insert_text("Zoë")
    tab.press("Enter")
    assert tab.printed("name") == "name Zoë"

    tab.press("m")
    assert "--include" in page.locator("#warning:visible").inner_text()
    tab.press("x")
    error = page.locator("#error:visible").inner_text()
    line = GAME.read_text().splitlines().index('        Path("level.json").read_text()') + 1
    assert f'File "game.py", line {line}, in update' in error
    assert "--include" in error


def test_files_last_over_a_reload_and_a_new_upload_and_stay_with_their_game(visit, host):
    tab = Tab(visit, f"{host}/one/")
    tab.shows(first(0))
    tab.press("w")
    for _ in range(2):
        tab.press("Space")
        tab.printed("KeyDown(key='space'")
    tab.page.reload()
    tab.shows(first(2))
    tab.printed("notes True")
    tab.lines.clear()
    tab.page.goto(f"{host}/two/")
    tab.printed("notes True")
    tab.shows(first(2))
    tab.page.goto(f"{host}/other/")
    tab.printed("notes False")
    tab.shows(first(0))


def test_two_games_in_a_row_in_another_sites_iframe_with_no_jspi_or_storage(visit, host):
    tab = Tab(visit, f"{host}/frame/nojspi-nostorage")
    tab.shows(first(0))
    frame = tab.page.frames[1]
    assert not tab.page.workers or not tab.page.workers[0].evaluate("'Suspending' in WebAssembly")
    assert "does not keep" in frame.locator("#warning:visible").inner_text()
    frame.click("#warning button")
    tab.press("Space")
    tab.shows(first(1))
    tab.press("q")
    tab.shows(SECOND)
    assert tab.printed("first ended") == "first ended at 1"
    assert frame.evaluate("stage.style.cursor").startswith('url("data:image/png')
    frame.click("#stage")
    frame.wait_for_function("document.fullscreenElement")
    tab.press("q")
    tab.printed("second ended")
    frame.click("#again button")
    tab.shows(first(1))


def test_a_page_that_cannot_play_says_why(visit, host, built):
    no_webgl = "HTMLCanvasElement.prototype.getContext = () => null"
    for address, script, cause in [
        (built / "index.html", "", "python -m http.server"),
        (f"{host}/game/", no_webgl, "no WebGL 2"),
        (f"{host}/broken/", "", "pyodide.asm.wasm: the host answers 404"),
    ]:
        assert Tab(visit, address, script).page.locator("#loading", has_text=cause).inner_text()


@pytest.mark.parametrize("folder", ["game", "nojspi"])
def test_firefox_plays_both_games_in_an_iframe_and_keeps_the_count(firefox, display, host, folder):
    def shows(color):
        wait_for(lambda: box_of(window.screenshot()[200:220, :20], color), f"the colour {color}")

    window = firefox(f"{host}/frame/{folder}", "frame")
    shows(first(0))
    window.point_at(60, 300)
    display.xdotool("click", 1, "key", "space")
    shows(first(1))
    display.xdotool("key", "q")
    shows(SECOND)
    display.xdotool("key", "F5")
    shows(first(1))
