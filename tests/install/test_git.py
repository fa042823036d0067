"""Installs from the URL of a git repository."""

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


def of(url, name):
    return f"git+{url}#subdirectory={FOLDERS[name]}"


def test_uv_needs_only_the_url_of_a_backend(empty_venv, pins, url):
    venv = empty_venv()
    venv.pip("install", "-c", pins, of(url, "p3d-software"))
    venv.pip("check")
    assert venv.origins() == {"p3d-core": url, "p3d-software": url}
    venv.check_drawing()


def test_pip_needs_the_url_of_the_core_too(empty_venv, pins, url):
    venv = empty_venv("--seed")
    wanted = of(url, "p3d-core"), of(url, "p3d-software")
    venv.run(venv.python, "-m", "pip", "install", "--no-compile", "-c", pins, *wanted)
    venv.run(venv.python, "-m", "pip", "check")
    assert venv.origins() == {"p3d-core": url, "p3d-software": url}
    venv.check_drawing()
