"""Builds of this tree, and clean virtual environments to install them in."""

import subprocess
import sys

import pytest

from support.installs import FOLDERS, ROOT, Venv, project, with_our_dependencies


@pytest.fixture(scope="session")
def empty_venv(pins, tmp_path_factory):
    """Makes a `Venv` that holds nothing. The flags go to `uv venv`."""

    def make(*flags, python=sys.executable, folder="install"):
        venv = Venv(tmp_path_factory.mktemp(folder))
        done = venv.attempt("uv", "venv", "--python", python, *flags, venv.prefix)
        assert done.returncode == 0, done.stderr
        return venv

    return make


@pytest.fixture(scope="session")
def install(empty_venv, pins, wheels):
    """Makes a `Venv` that holds one package's wheel, with an extra if given, and what it depends on."""

    def make(name, extra=None):
        venv, others = empty_venv(), [wheels[each] for each in with_our_dependencies(name) - {name}]
        venv.pip("install", "-c", pins, f"{wheels[name]}[{extra}]" if extra else wheels[name], *others)
        venv.pip("check")
        return venv

    return make


@pytest.fixture(scope="session")
def dist(pins, tmp_path_factory):
    """A folder with each package's sdist, and the wheel that is built from that sdist."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run(
        ["uv", "build", "-q", "--all-packages", "--no-sources", "-o", folder], cwd=ROOT, check=True
    )
    return folder


@pytest.fixture(scope="session")
def wheels(dist):
    """The path of each package's wheel."""
    return {name: next(dist.glob(f"{name.replace('-', '_')}-*.whl")) for name in FOLDERS}


@pytest.fixture(scope="session")
def sdists(dist):
    """The path of each package's sdist."""
    return {name: next(dist.glob(f"{name.replace('-', '_')}-*.tar.gz")) for name in FOLDERS}


@pytest.fixture(scope="session")
def everything(wheels):
    """The requirements that install every wheel, with all of its extras."""
    extras = {
        name: project(folder)["project"].get("optional-dependencies") for name, folder in FOLDERS.items()
    }
    return [f"{wheel}[{','.join(extras[name])}]" if extras[name] else wheel for name, wheel in wheels.items()]
