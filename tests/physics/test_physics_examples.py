"""The tower falls when it is hit, and the machine fills its tray."""

import runpy
from pathlib import Path

import p3d

EXAMPLES = Path(__file__).parents[2] / "apps" / "examples"


def test_the_tower_stands_until_a_ball_hits_it():
    app = runpy.run_path(str(EXAMPLES / "30_tower.py"))["app"]
    assert p3d.simulate(app, 120)[11, 0].position.y > 5.6
    assert p3d.simulate(app, 300, {0: [p3d.MouseDown(), p3d.MouseUp()]})[11, 0].position.y < 3


def test_the_machine_knocks_a_ball_into_the_tray_with_each_turn():
    game = p3d.simulate(runpy.run_path(str(EXAMPLES / "31_machine.py"))["app"], 600)
    assert game.balls == 5
    assert game.world.touching("tray") >= {0, 1, 2, 3}
