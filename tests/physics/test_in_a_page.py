"""The tests of physics, on the JavaScript adapter and the rest of what a built site holds, in Pyodide under Node."""

import re
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest

from p3d_build.archives import unzipped, write_files
from p3d_build.site.runtime import runtime_files
from support.installs import ROOT

pytestmark = pytest.mark.slow

FILES = ("engines", "mechanics", "collisions", "tunnelling", "walker", "worlds_are_values")
# A page has no processes and no rewind. The others take longest, and have quicker twins.
LEFT_OUT = (
    "another_process",
    "rewind",
    "picture and sphere",
    "random_walk and not 0",
    "old_world and lambda",
)
PYTEST = ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments")


def test_both_adapters_answer_to_the_same_mechanics(tmp_path):
    if not shutil.which("node"):
        pytest.skip("needs Node.js")
    site, library = runtime_files(["kits", "physics"]), tmp_path / "library"
    write_files(tmp_path, site.files | {"package.json": b'{"type": "module"}'})
    write_files(library, unzipped(site.files["library.zip"]))
    shutil.copy(find_spec("py").origin, library)
    for name in PYTEST:
        shutil.copytree(Path(find_spec(name).origin).parent, library / name)
    command = [
        *("node", Path(__file__).with_name("pyodide.mjs"), tmp_path / "pyodide" / "pyodide.mjs"),
        *(tmp_path / site.modules["p3d_rapier"], ROOT, library),
        *(f"tests/physics/test_{name}.py" for name in FILES),
        *("-q", "-k", " and ".join(f"not ({each})" for each in LEFT_OUT)),
    ]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) > 180
