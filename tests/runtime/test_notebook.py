"""Shapes and apps in a real notebook."""

import base64
import io
import re
import subprocess
import sys

import nbformat
import pytest
from PIL import Image

import p3d
from support.display import headless_environment

APP = """
def view(computer, model):
    corner = p3d.square("#00ff00", 100).move(computer.screen.left + 50, computer.screen.top - 50)
    cube = p3d.cube(p3d.red, 1).move_x(model[0])
    return p3d.camera((0, 0, 5), (0, 0, 0)), [cube, p3d.hud(corner)]
def update(computer, model):
    model[0] += computer.dt / 2
    return model
app = p3d.game3d(view, update, [-1], size=(800, 200), title='"><b>', stop=lambda model: model[0] > 0)
app
"""
CELLS = {
    "shape": "import p3d\nball = p3d.sphere('#ff0000', 1)\nball",
    "shape again": "ball",
    "flat": "p3d.rectangle('#0000ff', 60, 20).move(100, 50)",
    "app": APP,
    "app again": "app",
    "picture": "p3d.picture3d(p3d.camera((0, 0, 5), (0, 0, 0)), ball)",
    "empty": "p3d.group3d([])",
    "class": "p3d.Shape3d",
    "no backend": "import os\nos.environ['P3D_BACKEND'] = 'missing'\nball",
}
RUN = """import nbclient, nbformat
book = nbformat.read("book.ipynb", 4)
nbformat.write(nbclient.execute(book), "book.ipynb")"""


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS.values()]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "book.ipynb")
    homes = dict.fromkeys(("IPYTHONDIR", "JUPYTER_DATA_DIR"), str(folder))
    subprocess.run([sys.executable, "-c", RUN], cwd=folder, env=headless_environment() | homes, check=True)
    outputs = [cell.outputs for cell in nbformat.read(folder / "book.ipynb", 4).cells]
    return {name: only["data"] for name, (only,) in zip(CELLS, outputs, strict=True)}


def decoded(text):
    return Image.open(io.BytesIO(base64.b64decode(text)))


def test_a_shape_is_a_picture_every_time(shown):
    picture = decoded(shown["shape"]["image/png"])
    red, green, blue, _ = picture.getpixel((240, 168))
    assert (picture.size, green, blue) == ((480, 336), 0, 0)
    assert red > 100
    assert shown["shape again"] == shown["shape"]


def test_a_flat_shape_is_cropped_to_itself(shown):
    picture = decoded(shown["flat"]["image/png"])
    assert (picture.size, picture.getcolors()) == ((60, 20), [(1200, (0, 0, 255, 255))])


@pytest.mark.parametrize("cell", ["app", "app again"])
def test_an_app_moves_from_its_start_with_its_hud_in_proportion(shown, cell):
    tag = re.fullmatch(r'<img src="data:image/webp;base64,([^"]+)" alt="([^"]+)">', shown[cell]["text/html"])
    assert tag[2] == "&quot;&gt;&lt;b&gt;"
    assert len(tag[1]) < 100_000
    clip = decoded(tag[1])
    first = clip.convert("RGB")
    clip.seek(clip.n_frames - 1)
    last = clip.convert("RGB")
    assert clip.size == (400, 100)
    assert [first.getpixel((x, 20))[0] < 60 for x in (45, 55)] == [True, False]
    assert [frame.getpixel((200, 50))[1] < 100 for frame in (first, last)] == [False, True]


def test_what_does_not_move_is_a_still_and_what_has_no_picture_is_text(shown):
    assert shown["picture"].keys() == {"text/plain", "image/png"}
    assert shown["empty"] == {"text/plain": repr(p3d.group3d([]))}
    assert shown["class"].keys() == shown["no backend"].keys() == {"text/plain"}
    assert "missing" in shown["no backend"]["text/plain"]


def test_p3d_does_not_import_ipython():
    code = "import p3d, sys; p3d.group3d([])._repr_mimebundle_(); assert 'IPython' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
