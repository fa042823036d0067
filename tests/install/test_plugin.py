"""The example plugin, installed as the guide says."""

import re

import numpy as np
import pytest
from PIL import Image

from support.installs import RED, ROOT

APP = """
import p3d
app = p3d.picture3d(p3d.camera((0, 0, 3), (0, 0, 0), ortho=4), p3d.cube(p3d.red, 2).move(1, 1, 0))
"""


@pytest.fixture(scope="module")
def venv(empty_venv, pins):
    venv = empty_venv()
    venv.pip("install", "--no-editable", "-c", pins, f"{ROOT}[conformance]", ROOT / "examples/p3d-terminal")
    venv.pip("check")
    (venv.folder / "app.py").write_text(APP)
    return venv


def command(venv, line, **variables):
    return venv.run(venv.python, "-m", *line.split(), **variables)


def expected():
    """8×8 pixels, with the cube in the top right quarter."""
    pixels = np.full((8, 8, 3), 255)
    pixels[:4, 4:] = round(RED), 0, 0
    return pixels


@pytest.mark.slow
def test_it_holds_copies_of_the_packages_and_no_link_to_the_clone(venv):
    assert set(venv.origins()) == {"p3d-workspace", "p3d-core", "p3d-runtime", "p3d-terminal"}
    printed = venv.run(venv.python, "-c", "import p3d, p3d_core; print(p3d.__file__, p3d_core.__file__)")
    assert printed.count(str(venv.prefix)) == 2


@pytest.mark.slow
def test_it_is_listed_and_renders_to_a_file(venv):
    assert command(venv, "p3d backends").split() == ["terminal", "available"]
    command(venv, "p3d render app.py -o cube.png --size 8x8 --backend terminal")
    with Image.open(venv.folder / "cube.png") as image:
        assert (np.asarray(image)[..., :3] == expected()).all()


@pytest.mark.slow
def test_it_plays_an_app_in_the_terminal(venv):
    text = command(venv, "p3d run app.py --frames 1 --backend terminal", COLUMNS="8", LINES="5")
    cells = np.array(re.findall(r"38;2;(\d+);(\d+);(\d+);48;2;(\d+);(\d+);(\d+)m▀", text), int)
    assert (cells.reshape(4, 8, 2, 3).swapaxes(1, 2).reshape(8, 8, 3) == expected()).all()


@pytest.mark.slow
def test_it_passes_the_conformance_suite_for_what_it_declares(venv):
    report = command(venv, "p3d.backend.conformance terminal -q")
    assert int(re.search(r"(\d+) passed", report)[1]) > 40
    assert "terminal does not declare shadows" in report


def test_the_guide_shows_the_plugin_as_it_is():
    source = (ROOT / "examples/p3d-terminal/p3d_terminal.py").read_text("utf-8")
    assert source in (ROOT / "docs/plugins.md").read_text("utf-8")
