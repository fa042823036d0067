"""On a French keyboard keys keep their places, and text follows the layout, in both windows."""

import shutil
import subprocess

import pytest

from support.display import virtual_display
from support.window_suite import WindowSuite, named

# X11's numbers for places on the keyboard.
W, A, E, TWO, ZERO, SEMICOLON, BRACKET, ALT_GR = 25, 38, 26, 11, 19, 47, 34, 108


def set_layout(display, layout):
    subprocess.run(["setxkbmap", layout], env=display.environment, check=True)


@pytest.fixture(scope="module", params=["software", "gl"])
def game(request, display, tmp_path_factory):
    if not shutil.which("setxkbmap"):
        pytest.skip("needs setxkbmap")
    if request.param == "gl":
        request.getfixturevalue("gl")
    suite = type("Suite", (WindowSuite,), {"backend": request.param})
    # A display of its own, since the layout would reach other tests.
    with virtual_display() as french:
        set_layout(french, "fr")
        with suite.started(french, tmp_path_factory.mktemp("game")) as game:
            yield game


def typed(steps):
    return "".join(step["typed"] for step in steps)


def test_keys_keep_their_places_and_type_french(game):
    game.xdotool("key", W, A, TWO, SEMICOLON)
    steps = game.steps()
    assert (named(steps, "pressed"), typed(steps)) == (["2", ";", "a", "w"], "zqém")


def test_a_dead_key_and_alt_gr_type_what_they_should(game):
    game.xdotool("key", BRACKET, E, "keydown", ALT_GR, "key", ZERO, "keyup", ALT_GR)
    steps = game.steps()
    assert typed(steps) == "ê@"
    assert named(steps, "pressed") == named(steps, "released") == ["0", "[", "e", "right-alt"]


def test_the_layout_can_change_during_a_game(game):
    for layout, text in (("us", "w"), ("fr", "z")):
        set_layout(game.display, layout)
        game.steps()
        game.xdotool("key", W)
        steps = game.steps()
        assert (named(steps, "pressed"), typed(steps)) == (["w"], text)
