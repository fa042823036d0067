"""A real window, which another backend lends."""

import json

from support.display import PATIENCE
from support.window_suite import RED, YELLOW, WindowSuite


class TestBorrowed(WindowSuite):
    backend = "svg"

    def test_a_game_is_shown_and_played(self, game):
        game.expect(YELLOW, (390, 290, 400, 300))
        game.press("space")
        game.expect(RED, (280, 130, 320, 170))
        game.xdotool("key", "Escape")
        assert game.process.wait(PATIENCE) == 0
        assert json.loads(game.lines()[-1])["x"] == 1
