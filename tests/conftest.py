"""Fixtures for every test, running on several cores, and the rule that in CI a skip is a failure."""

import contextlib
import importlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from p3d._runner import loop  # noqa: E402
from p3d._sound import hooks  # noqa: E402
from support.display import virtual_display  # noqa: E402
from support.installs import project  # noqa: E402
from support.plugins import Site  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def _own_data_folder(tmp_path_factory):
    """No test, and no program that one starts, keeps data among the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("P3D_KEEP_DIR", str(tmp_path_factory.mktemp("kept")))
        yield


@pytest.fixture(scope="session")
def shared_data():
    """The folder of outside models and textures."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs ../shared/data, which is not part of the repository")
    return folder


@pytest.fixture(scope="session")
def display():
    """An X server of our own, to open real windows on and to send them real keys."""
    for program in ("Xvfb", "xdotool"):
        if not shutil.which(program):
            pytest.skip(f"needs {program}")
    with virtual_display() as started:
        yield started


@pytest.fixture(scope="session")
def pins(tmp_path_factory):
    """A file of constraints: the exact versions of the workspace."""
    if not shutil.which("uv"):
        pytest.skip("needs uv")
    path = tmp_path_factory.mktemp("pins") / "constraints.txt"
    path.write_text("\n".join(project(".")["tool"]["uv"]["constraint-dependencies"]))
    lookup = ["uv", "pip", "compile", "--python", sys.executable, "-c", path, "-"]
    if subprocess.run(lookup, input=b"hatchling\nnumpy", cwd=path.parent, capture_output=True).returncode:
        pytest.skip("needs a package index")
    return path


@pytest.fixture(scope="session")
def gl():
    """The name of the OpenGL backend, where there is a driver for it."""
    import p3d

    backend = next(each for each in p3d.backends() if each.name == "gl")
    if not backend.available:
        pytest.skip(f"needs OpenGL: {backend.reason}")
    return backend.name


def _fail_skip(report):
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"In CI every test must run. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skip((yield))


def pytest_configure():
    # A background job ignores Ctrl-C, and so would the programs that the tests interrupt.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    """Folders of tests run on up to 4 cores, a file to each. `-n 0` keeps them in one process.

    As `addopts`, this would stop the conformance suite in a clone for anyone who lacks pytest-xdist.
    """
    if not config.pluginmanager.hasplugin("xdist") or hasattr(config, "workerinput"):
        return
    option = config.option
    if option.numprocesses is None and any(Path(each).is_dir() for each in config.args):
        option.numprocesses, option.maxprocesses = "auto", option.maxprocesses or 4
    if option.numprocesses and option.dist == "no":
        option.dist = "loadfile"


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """Compiles the kernels before the workers start, which would each do so inside some test."""
    for backend in ("p3d_software", "p3d_raytrace"):
        # The tests of a broken backend say more about it.
        with contextlib.suppress(Exception):
            importlib.import_module("p3d_cpu._build").all_kernels(backend)


@pytest.fixture(scope="session")
def chromium():
    """The path of a browser."""
    import p3d
    from p3d_web._browsers import find_chromium

    try:
        return find_chromium()
    except p3d.BackendUnavailable:
        pytest.skip("needs Chromium")


@pytest.fixture(autouse=True)
def no_earlier_sounds():
    """Each test starts as a program does, whatever sounds the earlier ones have made."""
    hooks.sounds_exist = False


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A machine with no backend, until the test installs its own."""
    return Site(tmp_path / "site", monkeypatch)


@pytest.fixture
def run(monkeypatch):
    """Plays an app in a window of `support.scripted`."""

    def run(app, window, frames=None, **keywords):
        monkeypatch.setattr(loop, "open_window", window.open)
        return loop.run_window(app, frames=frames, clock=window.clock, **keywords)

    return run
