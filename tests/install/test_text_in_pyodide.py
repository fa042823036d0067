"""Text under Pyodide, with no Pillow."""

import shutil
from pathlib import Path

import pytest

from support.installs import PYODIDE, PYODIDE_PLATFORM, PYODIDE_PYTHON

pytestmark = pytest.mark.slow

PROGRAM = """
import sys, p3d
from p3d._assets.loading import LoadedAssets
(sprite,) = LoadedAssets().sprites([p3d.words("red", "AVATAR \\u2192 \\u2665")], (200, 100), 1)
print(sys.platform, "PIL" in sys.modules, *sprite.bitmap.pixels.shape, sprite.bitmap.pixels[..., 3].sum())
"""
FONTS = [f"fontpkg-{name}" for name in ("noto-sans", "inter", "source-sans-3", "fira-code")]


def test_text_is_drawn_under_pyodide_as_it_is_here(install, empty_venv, wheels):
    if not (npm := shutil.which("npm")):
        pytest.skip("needs npm")
    here = install("p3d-runtime")
    *_, height, width, _, ink = here.run(here.python, "-c", PROGRAM).split()
    venv = empty_venv("--seed")
    venv.run(npm, "install", "--no-audit", "--no-fund", "--prefix", venv.folder, PYODIDE)
    target = ["--only-binary=:all:", f"--python-version={PYODIDE_PYTHON}", f"--platform={PYODIDE_PLATFORM}"]
    venv.run(venv.python, "-m", "pip", "download", *target, "numpy", "earcut-py", "uharfbuzz", *FONTS)
    script = shutil.copy(Path(__file__).with_name("pyodide.mjs"), venv.folder)
    ours = wheels["p3d-core"], wheels["p3d-runtime"]
    *found, found_ink = venv.run("node", script, PROGRAM, *ours, *venv.folder.glob("*.whl")).split()
    assert found == ["emscripten", "False", height, width, "4"]
    assert int(found_ink) == pytest.approx(int(ink), rel=0.01)
