"""Installs from the URL of a git repository."""

import re
import shutil
import subprocess

import pytest

from support.installs import FOLDERS, ROOT

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """Of a repository with the packages as they are now, committed or not."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    clone = tmp_path_factory.mktemp("repository")
    for folder in FOLDERS.values():
        shutil.copytree(ROOT / folder, clone / folder)
    for file in ("pyproject.toml", ".gitignore"):
        shutil.copy(ROOT / file, clone)
    git = ["git", "-c", "user.name=p3d", "-c", "user.email=p3d@example.org", "-c", "commit.gpgsign=false"]
    for step in ("init -q", "add -A", "commit -q --no-verify -m packages"):
        subprocess.run([*git, *step.split()], cwd=clone, check=True)
    return clone.as_uri()


def test_uv_installs_the_extras_of_the_root(empty_venv, pins, url):
    venv = empty_venv()
    venv.pip("install", "-c", pins, "-b", pins, f"p3d-workspace[software] @ git+{url}")
    venv.pip("check")
    assert venv.origins() == {
        f"p3d-{name}": url for name in ("workspace", "core", "runtime", "cpu", "software")
    }
    assert "compiling" not in venv.check_drawing(NUMBA_CACHE_DIR=venv.folder / "empty")


def test_uv_needs_only_the_url_of_one_package(empty_venv, pins, url):
    venv = empty_venv()
    venv.pip("install", "-c", pins, f"git+{url}#subdirectory=packages/p3d-svg")
    venv.pip("check")
    assert venv.origins() == dict.fromkeys(("p3d-core", "p3d-runtime", "p3d-svg"), url)


def test_pip_installs_the_extras_of_the_root_and_a_plugin_and_asks_no_index_for_them(empty_venv, pins, url):
    venv = empty_venv("--seed")
    address = url.replace("file://", "file://localhost")
    wanted = f"p3d-workspace[pixels] @ git+{address}", ROOT / "examples/p3d-terminal"
    log = venv.run(venv.python, "-m", "pip", "install", "-vv", "--no-compile", "-c", pins, *wanted)
    searched = re.findall(r"to search for versions of ([\w-]+)", log)
    assert "numpy" in searched
    assert [name for name in searched if name.startswith("p3d")] == []
    venv.run(venv.python, "-m", "pip", "check")
    assert set(venv.origins()) == {
        f"p3d-{name}" for name in ("workspace", "core", "runtime", "svg", "terminal")
    }
    venv.check_drawing()
