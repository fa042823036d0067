"""The runtime with p3d-physics alone: a world steps with no backend at all."""

import pytest

pytestmark = pytest.mark.slow

PROGRAM = """
import p3d
from p3d_physics import Body, Physics
world = Physics([Body(p3d.plane("green", 9, 9), fixed=True), Body(p3d.cube("red", 1), (0, 3, 0), tag="crate")])
print(world.after(3)["crate"].position.y)
"""


def test_physics_needs_only_the_runtime_and_rapier(install):
    venv = install("p3d-physics")
    assert {name for name in venv.packages() if name.startswith("p3d")} == {
        "p3d-core",
        "p3d-runtime",
        "p3d-physics",
    }
    assert float(venv.run(venv.python, "-c", PROGRAM)) == pytest.approx(0.5, abs=0.01)
