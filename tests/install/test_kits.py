"""The runtime with p3d-kits alone: a game plays with no backend at all."""

import pytest

pytestmark = pytest.mark.slow

PROGRAM = """
import p3d
from p3d_kits import Block, Character, Particles, Voxels
world, sparks = Voxels([Block(p3d.green)]), Particles(50)
world[0, 0, 0] = 1
sparks.burst((0, 2, 0), 20, 1)
app = p3d.game3d(lambda c, player: ..., lambda c, player: player.steered(c, world), Character((0.5, 4, 0.5)))
print(p3d.simulate(app, 60).position.y, *p3d.group3d([world.shape(), sparks.shape()]).bounds()[0])
"""


def test_the_kits_need_only_the_runtime(install):
    venv = install("p3d-kits")
    assert {name for name in venv.packages() if name.startswith("p3d")} == {
        "p3d-core",
        "p3d-runtime",
        "p3d-kits",
    }
    assert venv.packages() & {"numba", "pygame", "pygame-ce", "moderngl"} == set()
    feet, _, floor, _ = map(float, venv.run(venv.python, "-c", PROGRAM).split())
    assert (feet, floor) == (1, 0)
