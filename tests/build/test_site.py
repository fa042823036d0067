"""The site of the README's game: its size, what it holds, and that its trimmed library is whole enough."""

import gzip
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import p3d
from p3d._cli.main import main
from p3d._text.font_files import BUNDLED, bundled_font
from p3d_build import npm, wheels
from p3d_build.archives import read_folder, unzipped
from p3d_build.site import shrink
from p3d_build.site.parts import ALWAYS, PYODIDE
from p3d_build.site.trimming import uses_spare_modules
from support.installs import ROOT

# It prints what each module of the site misses as it is imported.
IMPORT_ALL = """
import importlib, json, pathlib, site, sys, warnings, zipfile
warnings.simplefilter("ignore")
top = pathlib.Path(site.getsitepackages()[0])
names = zipfile.ZipFile(sys.path[1]).namelist() + [str(each.relative_to(top)) for each in top.rglob("*.pyc")]
failures = {}
for name in names:
    module = name.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")
    if name.endswith(".pyc") and not module.endswith(("__main__", "antigravity", "this")):
        try:
            importlib.import_module(module)
        except ModuleNotFoundError as error:
            failures[module] = error.name or ""
        except ImportError:
            pass
        except Exception as error:
            failures[module] = repr(error)
import numpy as np
np.unique(np.random.default_rng(1).integers(0, 9, 9)), np.linalg.svd(np.eye(3)), np.fft.rfft(np.ones(8))
print(json.dumps(failures))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, pins):
    if not shutil.which("npm"):
        pytest.skip("needs npm")
    folder = tmp_path_factory.mktemp("readme")
    code = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[0]
    (folder / "game.py").write_text(code, "utf-8")
    assert main(["build", str(folder / "game.py"), "--web", "-o", str(folder / "site")]) == 0
    return folder


@pytest.fixture(scope="module")
def files(folder):
    return read_folder(folder / "site")


@pytest.mark.slow
def test_the_site_is_at_most_12_megabytes_gzipped(files):
    assert sum(len(gzip.compress(data, 6)) for data in files.values()) <= 12e6


@pytest.mark.slow
def test_a_second_build_fetches_nothing_and_its_zip_has_the_same_files(folder, files, monkeypatch):
    for module, name in [(npm, "run_program"), (npm, "download"), (wheels, "run_program")]:
        monkeypatch.setattr(module, name, lambda *given, **_: pytest.fail(f"it fetches: {given}"))
    monkeypatch.chdir(folder)
    assert main(["build", "game.py", "--web", "-o", "game.zip"]) == 0
    assert unzipped((folder / "game.zip").read_bytes()) == files


@pytest.mark.slow
def test_no_path_of_this_machine_is_published(folder, files):
    inner = [each for name, data in files.items() if name.endswith(".zip") for each in unzipped(data).items()]
    for path in (folder, ROOT, Path(sys.prefix), Path.home() / ".cache"):
        assert [name for name, data in [*files.items(), *inner] if str(path).encode() in data] == []


@pytest.mark.slow
def test_each_package_has_its_licence(files):
    folders = {
        name.split("/")[1]
        for name, data in files.items()
        if re.search(rb"(?i)copyright", data) and "/" in name
    }
    assert folders >= {f"{wheel.name}-{wheel.version}" for wheel in ALWAYS.wheels}
    assert any(
        b"Mozilla Public License Version 2.0" in data for name, data in files.items() if "licenses/" in name
    )


@pytest.mark.slow
def test_no_module_of_the_site_misses_one_that_was_left_out(folder, files):
    command = ["node", Path(__file__).with_name("in_site.mjs"), folder / "site", IMPORT_ALL]
    failures = json.loads(subprocess.run(command, capture_output=True, check=True).stdout.splitlines()[-1])
    whole = unzipped(npm.npm_files(PYODIDE)["python_stdlib.zip"])
    there = {name.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for name in whole}
    # Others miss what Pyodide never has, such as Pillow. Any other error may come from a missing docstring.
    wrong = {
        name: cause for name, cause in failures.items() if cause in there or re.search(r"numpy|\(", cause)
    }
    assert wrong == dict.fromkeys(["p3d._cli.executors", "p3d._cli.main"], "multiprocessing")
    assert failures["p3d._formats.pillow_decoder"] == "PIL"


@pytest.mark.slow
@pytest.mark.parametrize("package", ["fontpkg_noto_sans", "fontpkg_inter"])
def test_a_font_that_was_made_smaller_draws_as_the_whole_one(files, tmp_path, package):
    (small := tmp_path / "small.ttf").write_bytes(
        unzipped(files["library.zip"])[f"{package}/files/{BUNDLED[package]}"]
    )
    whole = bundled_font(package).path
    assert small.stat().st_size < Path(whole).stat().st_size / 2
    pictures = []
    for font in (small, whole):
        words = p3d.words("black", "AVATAR office é̃ Ωж 12½", size=20, font=font)
        pictures.append(
            p3d.render(p3d.hud(words), p3d.camera((0, 0, 1), (0, 0, 0)), size=(300, 40), backend="svg")
        )
    assert pictures[0].tobytes() == pictures[1].tobytes()
    assert len(set(pictures[0].tobytes())) > 2


@pytest.mark.parametrize(
    ("imports", "code", "kept"),
    [
        (["p3d", "numpy", "random"], b"profile = 'help'", False),
        (["xml"], b"", True),
        (["numpy"], b"np.testing.assert_equal(1, 1)", True),
        (["importlib"], b"importlib.import_module(name)", True),
    ],
)
def test_spare_modules_stay_for_a_game_that_may_use_one(imports, code, kept):
    assert uses_spare_modules(imports, {"game.py": code}) == kept


def test_bare_source_does_the_same_without_its_documentation():
    source = b'"""Long."""\nif True:\n class A:\n  def f(self):\n   """Long."""\n'
    source += b'   assert A.f.__doc__\n   return "kept"  # Long.\n'
    exec(bare := shrink.bare_source(source), names := {})
    assert b"Long" not in bare and names["A"]().f() == "kept"
    assert shrink.bare_source(b"newer syntax") == b"newer syntax"
