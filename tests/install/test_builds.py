"""The wheels and the sdists: what they hold and state, and that they draw."""

import ast
import email
import sys
import tarfile
import zipfile
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from support.installs import BACKENDS, FOLDERS, ROOT

pytestmark = pytest.mark.slow

EACH = pytest.mark.parametrize("name", FOLDERS)


def sources(name):
    """Each file of a package, by its path under `src`."""
    top = ROOT / FOLDERS[name] / "src"
    files = [path for path in top.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    return {path.relative_to(top).as_posix(): path for path in files if not path.name.startswith(".")}


def stated(wheel):
    with zipfile.ZipFile(wheel) as files:
        [path] = [each for each in files.namelist() if each.endswith(".dist-info/METADATA")]
        return email.message_from_bytes(files.read(path))


def requirements(wheel):
    return [Requirement(line) for line in stated(wheel).get_all("Requires-Dist")]


@EACH
def test_a_build_holds_every_file_of_its_package_and_no_other(wheels, sdists, name):
    with zipfile.ZipFile(wheels[name]) as wheel, tarfile.open(sdists[name]) as sdist:
        in_wheel = {
            path for path in wheel.namelist() if ".dist-info/" not in path and "/kernels-" not in path
        }
        in_sdist = {path.partition("/")[2] for path in sdist.getnames()}
    examples = (ROOT / "apps" / "examples").glob("*.py") if name == "p3d-build" else ()
    copies = {f"p3d_build/playground/example_programs/{path.name}" for path in examples}
    assert in_wheel == set(sources(name)) | copies
    assert f"{'p3d' if name == 'p3d-runtime' else name.replace('-', '_')}/py.typed" in in_wheel
    assert in_sdist >= {"pyproject.toml", "README.md", *(f"src/{path}" for path in in_wheel)}
    assert not any("/kernels-" in path for path in in_sdist)
    assert wheels[name].name.endswith("-py3-none-any.whl")


@EACH
def test_a_package_states_its_version_and_a_closed_range_of_each_of_ours_that_it_needs(wheels, name):
    about = stated(wheels[name])
    assert Version(about["Version"]) > Version("0")
    assert about["Requires-Python"] == ">=3.11"
    ours = {each.name: each.specifier for each in requirements(wheels[name]) if each.name in FOLDERS}
    assert bool(ours) == (name != "p3d-core")
    for other, allowed in ours.items():
        # The packages that hold shared internals must match exactly.
        private = other in ("p3d-core", "p3d-cpu", "p3d-gpu") or name == "p3d-build"
        assert {bound.operator for bound in allowed} == ({"=="} if private else {">=", "<"})
        assert stated(wheels[other])["Version"] in allowed


@EACH
def test_a_package_declares_what_it_imports(wheels, name):
    imported = set()
    for path in sources(name).values():
        if path.suffix == ".py":
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    imported |= {alias.name for alias in node.names}
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    imported.add(node.module)
    declared = {name, *(each.name for each in requirements(wheels[name]))}
    homes = packages_distributions() | {"p3d": ["p3d-runtime"]}
    # A page has these with no wheel.
    given = sys.stdlib_module_names | {"pyodide", "p3d_rapier"}
    for module in {each.partition(".")[0] for each in imported} - given:
        assert declared & {canonicalize_name(home) for home in homes.get(module, [module])}, module


@pytest.mark.parametrize("kind", ["wheels", "sdists"])
def test_every_backend_draws_from_the_builds(empty_venv, pins, request, gl, chromium, kind):
    files, venv = request.getfixturevalue(kind), empty_venv()
    wanted = [f"{path}[pixels]" if name == "p3d-svg" else path for name, path in files.items()]
    venv.pip("install", "-c", pins, "-b", pins, *wanted)
    venv.pip("check")
    assert venv.origins() == {name: path.as_uri() for name, path in files.items()}
    for backend in BACKENDS:
        assert "compiling" not in venv.check_drawing(backend, NUMBA_CACHE_DIR=venv.folder / "empty")
