"""A Python for Windows, run by Wine, with this tree's packages installed from their wheels."""

import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from support.display import PATIENCE, virtual_display
from support.installs import FOLDERS, ROOT

# No offers to install Mono and Gecko, no menu entries, and Microsoft's C runtime, which comes with Python.
_LIBRARIES = "mscoree,mshtml,winemenubuilder.exe=;ucrtbase,vcruntime140,vcruntime140_1,msvcp140=n,b"
# Wine's XInput leaves a thread running, which now and then crashes when a closing window unloads the library.
_LIBRARIES += ";xinput1_1,xinput1_2,xinput1_3,xinput1_4,xinput9_1_0="
_EXTRAS = {"p3d-runtime": "[conformance,video]"}


@dataclass(frozen=True)
class Windows:
    python: Path
    environment: dict = field(repr=False)
    folder: Path

    def run(self, *arguments, encoding="utf-8"):
        """The standard output of a Python that must succeed, and show no traceback."""
        done = subprocess.run(
            ["wine", self.python, *arguments],
            cwd=self.folder,
            env=self.environment | {"PYTHONIOENCODING": encoding},
            input="",
            capture_output=True,
            encoding=encoding,
            errors="replace",
            timeout=5 * PATIENCE,
        )
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done.stdout


@pytest.fixture(scope="session")
def wine(request, tmp_path_factory):
    """The path of python.exe, and the environment to run it in."""
    for program in ("wine", "wineserver", "Xvfb"):
        if not shutil.which(program):
            pytest.skip(f"needs {program}")
    if not (given := os.environ.get("P3D_WINDOWS_PYTHON")):
        pytest.skip("needs Python 3.11 for Windows: set P3D_WINDOWS_PYTHON to the path of python.exe")
    python, folder = Path(given).absolute(), tmp_path_factory.mktemp("wine")
    target = [
        "--python-version=3.11",
        "--python-platform=x86_64-pc-windows-msvc",
        "--target",
        folder / "site",
    ]
    wanted = [f"{ROOT / path}{_EXTRAS.get(name, '')}" for name, path in FOLDERS.items()]
    pins = request.getfixturevalue("pins")
    subprocess.run(["uv", "pip", "install", "-q", "--no-sources", "-c", pins, *target, *wanted], check=True)
    with virtual_display() as display:
        environment = {
            name: value
            for name, value in display.environment.items()
            if not name.startswith(("PY", "NUMBA_"))
        }
        environment |= {
            "PYTHONPATH": f"Z:{folder / 'site'}",
            "WINEPATH": f"Z:{python.parent};Z:{python.parent / 'Library' / 'bin'}",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDLLOVERRIDES": _LIBRARIES,
            "WINEDEBUG": "-all",
            # Wine reads the names of files in the locale's encoding.
            "LC_ALL": "C.UTF-8",
        }
        (folder / "prefix").mkdir()
        try:
            # Started apart, since Wine's services would keep the pipes of a test's program open.
            for command in (["wineserver", f"--persistent={PATIENCE}"], ["wine", "wineboot"]):
                subprocess.run(command, env=environment, check=True)
            yield python, environment
        finally:
            # This ends only the programs of our own WINEPREFIX.
            subprocess.run(["wineserver", "--kill"], env=environment, check=False)
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def windows(wine, tmp_path):
    """Runs Python for Windows in `tmp_path`."""
    return Windows(*wine, tmp_path)
