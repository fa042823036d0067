"""What every backend's window must do, checked with real keys, a real mouse and the pixels on the screen.

A backend's tests subclass `InputSuite` and `LifeSuite`, and set `backend` to its name.
"""

import contextlib
import json
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from support import window_game
from support.display import PATIENCE, headless_environment, wait_for

RED, GREEN, YELLOW, SKY = (250, 0, 0), (0, 250, 0), (250, 250, 0), (10, 20, 200)


def box_of(pixels, color):
    """Left, top, right and bottom of the pixels of one colour, or None."""
    rows, columns = np.nonzero((pixels == color).all(axis=2))
    return (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if len(rows) else None


class Game:
    """`window_game`, running."""

    def __init__(self, display, process, folder):
        self.display, self.process, self.folder = display, process, folder
        self.xdotool = display.xdotool
        self._read = 0
        self.window = self.wait_for(lambda: display.find_window(window_game.TITLE), "the window")
        self.window.focus()
        self.window.point_at(200, 150)
        self.expect(RED, (180, 130, 220, 170))
        self.steps()

    def wait_for(self, condition, what):
        def while_alive():
            assert self.process.poll() is None, (self.folder / "err").read_text()
            return condition()

        return wait_for(while_alive, what)

    def expect(self, color, box):
        self.wait_for(lambda: box_of(self.window.screenshot(), color) == box, f"{color} at {box}")

    def lines(self):
        return (self.folder / "out").read_text().split("\n")[:-1]

    def steps(self):
        """The input of each step since the last call. A tap on End marks how far that goes."""

        def up_to_mark():
            steps = [json.loads(line) for line in self.lines()[self._read :] if line.startswith("{")]
            return steps if steps and "end" in steps[-1]["released"] else None

        self.xdotool("key", "End")
        steps = self.wait_for(up_to_mark, "the game to hear a key")
        self._read = len(self.lines())
        return steps

    def press(self, key):
        """Returns the steps up to and including one after the frame that follows the key."""
        self.xdotool("key", key)
        return self.steps() + self.steps()


def total(steps, field):
    return sum(step[field] for step in steps)


def named(steps, field):
    return sorted(key for step in steps for key in step[field] if key != "end")


class WindowSuite:
    backend = None

    @classmethod
    @contextlib.contextmanager
    def started(cls, display, folder):
        command = [sys.executable, window_game.__file__, cls.backend]
        with (
            (folder / "out").open("w") as out,
            (folder / "err").open("w") as err,
            subprocess.Popen(command, env=display.environment, cwd=folder, stdout=out, stderr=err) as process,
        ):
            try:
                yield Game(display, process, folder)
            finally:
                process.kill()

    @pytest.fixture(scope="class")
    @classmethod
    def game(cls, display, tmp_path_factory):
        """One game for several tests, each of which leaves it as it found it."""
        with cls.started(display, tmp_path_factory.mktemp("game")) as game:
            yield game


class InputSuite(WindowSuite):
    def test_keys_are_named_by_their_place(self, game):
        names = {
            **{key: key for key in "awz190"},
            "Left": "left",
            "Up": "up",
            "Return": "enter",
            "Tab": "tab",
            "BackSpace": "backspace",
            "minus": "-",
            "bracketright": "]",
            "backslash": "\\",
            "semicolon": ";",
            "grave": "`",
            "slash": "/",
            "F9": "f9",
            "Next": "page-down",
            "Delete": "delete",
            "KP_Enter": "numpad-enter",
            "Shift_L": "shift",
            "Control_L": "ctrl",
        }
        game.xdotool("key", *names)
        steps = game.steps()
        assert named(steps, "pressed") == named(steps, "released") == sorted(names.values())

    def test_a_tap_with_no_duration_is_not_lost(self, game):
        game.xdotool("key", "--delay", 0, "q")
        assert named(game.steps(), "pressed") == ["q"]

    def test_typed_text_follows_shift(self, game):
        game.xdotool("type", "Hi,p3d!")
        assert "".join(step["typed"] for step in game.steps()) == "Hi,p3d!"

    def test_the_mouse_is_measured_from_the_centre_with_y_up(self, game):
        game.window.point_at(230, 110)
        game.xdotool("click", 3)
        steps = game.steps()
        assert (steps[-1]["x"], steps[-1]["y"], total(steps, "dx"), total(steps, "dy")) == (30, 40, 30, 40)
        assert (total(steps, "right_click"), total(steps, "click")) == (1, 0)
        game.window.point_at(200, 150)
        game.steps()

    def test_a_captured_mouse_moves_without_end_and_without_jumps(self, game):
        game.window.point_at(50, 60)
        game.steps()
        place = game.display.pointer()
        steps = game.press("c")
        assert not any(step["dx"] or step["dy"] for step in steps)
        for _ in range(20):
            game.xdotool("mousemove_relative", "--", 100, -5)
        steps = game.steps()
        assert (total(steps, "dx"), total(steps, "dy"), steps[-1]["x"], steps[-1]["y"]) == (
            2000,
            100,
            -150,
            90,
        )
        steps = game.press("c")
        assert not any(step["dx"] or step["dy"] for step in steps)
        assert game.display.pointer() == place
        game.window.point_at(200, 150)
        game.steps()

    def test_losing_focus_releases_the_keys_and_frees_the_mouse(self, game):
        def reaches_the_corner():
            game.xdotool("mousemove", 0, 0)
            return game.display.pointer() == (0, 0)

        game.press("c")
        assert not reaches_the_corner()
        game.xdotool("keydown", "w")
        game.steps()
        root = game.xdotool("search", "--maxdepth", 0, "--name", "").split()[0]
        game.xdotool("windowfocus", root)
        game.wait_for(lambda: "w" in json.loads(game.lines()[-1])["released"], "the release of W")
        game.wait_for(reaches_the_corner, "the mouse to be free")
        game.xdotool("keyup", "w")
        game.window.point_at(20, 30)
        game.window.point_at(90, 70)
        game.window.focus()
        assert {(step["x"], step["y"], step["dx"], step["dy"]) for step in game.steps()} == {(0, 0, 0, 0)}
        game.wait_for(lambda: not reaches_the_corner(), "the mouse to be captured again")
        game.press("c")
        game.window.point_at(200, 150)
        game.steps()

    def test_what_is_transparent_shows_over_black(self, game):
        game.press("t")
        pixels = game.window.screenshot()
        assert (tuple(pixels[5, 5]), tuple(pixels[150, 200])) == ((0, 0, 0), RED)
        assert pixels[50, 100] == pytest.approx((0, 0, 100), abs=2)
        game.press("t")

    def test_f6_shows_the_wireframe(self, game):
        game.press("F6")
        row = game.window.screenshot()[150]
        assert tuple(row[190]) == SKY
        assert (row[178:182] != SKY).any()
        game.press("F6")
        assert tuple(game.window.screenshot()[150, 190]) == RED

    def test_f1_covers_the_scene_with_help_and_f12_saves_the_scene_alone(self, game):
        game.press("F1")
        assert box_of(game.window.screenshot(), RED) is None
        game.press("F12")
        with Image.open(game.folder / "screenshot-001.png") as picture:
            assert box_of(np.asarray(picture.convert("RGB")), RED) == (180, 130, 220, 170)
        game.press("F1")


class LifeSuite(WindowSuite):
    def test_a_game_is_played_resized_and_ended(self, display, tmp_path):
        with self.started(display, tmp_path) as game:
            assert tuple(game.window.screenshot()[0, 0]) == SKY
            game.xdotool("key", "space")
            game.expect(RED, (280, 130, 320, 170))
            game.xdotool("click", 4)
            game.expect(RED, (280, 30, 320, 70))
            game.window.point_at(60, 200)
            game.xdotool("click", 1)
            game.expect(GREEN, (55, 195, 65, 205))
            game.expect(YELLOW, (390, 290, 400, 300))

            game.window.resize(602, 350)
            game.expect(YELLOW, (592, 340, 602, 350))
            game.expect(RED, (381, 55, 421, 95))

            game.xdotool("key", "Escape")
            assert game.process.wait(PATIENCE) == 0
            last = json.loads(game.lines()[-1])
            assert (last["x"], last["y"], last["mark"]) == (1, 1, [-140, -50])

    def test_ctrl_c_ends_the_game(self, display, tmp_path):
        with self.started(display, tmp_path) as game:
            game.process.send_signal(signal.SIGINT)
            assert game.process.wait(PATIENCE) == -signal.SIGINT
            assert (tmp_path / "err").read_text().endswith("KeyboardInterrupt\n")

    @pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")
    def test_with_no_display_the_error_says_how_to_get_a_picture(self):
        command = [sys.executable, window_game.__file__, self.backend]
        result = subprocess.run(
            command, env=headless_environment(), capture_output=True, text=True, timeout=PATIENCE
        )
        message = result.stderr.splitlines()[-1]
        assert (result.stdout, result.stderr.split()[0]) == ("", "Traceback")
        assert all(part in message for part in ("BackendUnavailable", "display", "p3d.save"))
