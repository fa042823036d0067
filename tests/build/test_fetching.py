"""Pinned downloads, from a local server and a local folder, and the other packages that a game imports."""

import functools
import hashlib
import http.server
import shutil
import sys
import threading

import pytest

from p3d import P3dWarning
from p3d_build import wheels
from p3d_build.archives import write_files, zipped
from p3d_build.errors import BuildError
from p3d_build.game.imports import Import
from p3d_build.npm import NpmPackage, npm_files
from p3d_build.site.libraries import bundled_libraries
from p3d_build.wheels import PLATFORM, Wheel, wheel_files

FILES = {"dist/index.js": b"export {};", "LICENSE": b"Free"}
PACKAGE = NpmPackage(
    "@toy/lib", "1.0.0", {name: hashlib.sha256(data).hexdigest() for name, data in FILES.items()}
)
BROWSER = f"cp314-cp314-{PLATFORM}_wasm32"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("P3D_BUILD_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def cdn(tmp_path, monkeypatch):
    """On a machine with no npm. It gives the list of the paths that were asked for."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    write_files(tmp_path / "cdn/@toy/lib@1.0.0", FILES)
    handler = functools.partial(Handler, directory=tmp_path / "cdn")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setenv("P3D_NPM_CDN", f"http://127.0.0.1:{server.server_port}/")
        yield asked
        server.shutdown()


def test_without_npm_files_come_from_the_cdn_and_only_once(cdn):
    assert npm_files(PACKAGE) == npm_files(PACKAGE) == FILES
    assert cdn == [f"/@toy/lib@1.0.0/{name}" for name in FILES]


def test_a_file_with_another_hash_is_refused_and_not_kept(cdn, tmp_path, cache):
    write_files(tmp_path / "cdn/@toy/lib@1.0.0", {"dist/index.js": b"changed"})
    with pytest.raises(BuildError, match=r"dist/index\.js of @toy/lib@1\.0\.0 .* hash"):
        npm_files(PACKAGE)
    assert not cache.exists()


def test_a_damaged_cache_is_filled_again(cdn, cache):
    npm_files(PACKAGE)
    [entry] = cache.iterdir()
    for damaged in (entry.read_bytes()[:50], entry.read_bytes().replace(b"Free", b"Paid")):
        entry.write_bytes(damaged)
        assert npm_files(PACKAGE) == FILES


def test_a_cache_that_cannot_be_written_costs_only_a_warning(cdn, cache):
    cache.touch()
    with pytest.warns(P3dWarning, match="P3D_BUILD_CACHE"):
        assert npm_files(PACKAGE) == FILES


def distribution(name, version, files, *requires, tag="py3-none-any"):
    notes = f"{name}-{version}.dist-info"
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nRequires-Python: >=3.14\n"
    files = files | {
        f"{notes}/METADATA": (about + "".join(f"Requires-Dist: {each}\n" for each in requires)).encode(),
        f"{notes}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n".encode(),
    }
    return files | {
        f"{notes}/RECORD": "".join(f"{each},,\n" for each in [*files, f"{notes}/RECORD"]).encode()
    }


@pytest.fixture(params=["uv", pytest.param("pip", marks=pytest.mark.slow)])
def publish(request, tmp_path, monkeypatch):
    """Puts a wheel in the folder that stands in for the installer's index."""
    if not (program := shutil.which(request.param)):
        pytest.skip(f"needs {request.param}")
    monkeypatch.delenv("UV", raising=False)
    monkeypatch.setattr(wheels, "find_spec", lambda _: None)
    monkeypatch.setattr(shutil, "which", {request.param: program}.get)
    (index := tmp_path / "index").mkdir()
    (tmp_path / "uv.toml").write_text(f"no-index = true\nno-cache = true\nfind-links = ['{index}']")
    for name, value in {
        "UV_CONFIG_FILE": tmp_path / "uv.toml",
        "PIP_FIND_LINKS": index,
        "PIP_NO_INDEX": 1,
    }.items():
        monkeypatch.setenv(name, str(value))

    def add(name, version, files, tag=BROWSER):
        data = zipped(distribution(name, version, files, tag=tag))
        (index / f"{name}-{version}-{tag}.whl").write_bytes(data)
        return Wheel(name, version, hashlib.sha256(data).hexdigest())

    return add


def test_a_wheel_is_checked_by_its_hash_and_kept(publish, tmp_path):
    wheel = publish("toy", "1.0", {"toy.py": b"x = 1"})
    with pytest.raises(BuildError, match=r"(?i)can't fetch toy: .*hash"):
        wheel_files([wheel._replace(sha256="0" * 64)])
    files = wheel_files([wheel])["toy"]
    assert set(files) == {"toy.py", "toy-1.0.dist-info/METADATA", "toy-1.0.dist-info/WHEEL"}
    shutil.rmtree(tmp_path / "index")
    assert wheel_files([wheel])["toy"] == files


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Into an environment that has nothing else."""
    monkeypatch.setattr(
        sys, "path", [str(tmp_path / "env"), *(each for each in sys.path if "-packages" not in each)]
    )
    return lambda *about: write_files(tmp_path / "env", distribution(*about))


def bundled(*names, optional=False):
    return bundled_libraries(
        {name: Import("game.py, line 3", optional) for name in names}, {"numpy"}, {"numpy"}
    )


def test_a_pure_package_comes_with_what_it_needs_in_a_browser(install):
    needs = ["numpy", "helper[more]", "desktop; sys_platform != 'emscripten'", "docs; extra == 'docs'"]
    install("maze", "1", {"maze/__init__.py": b"", "maze/__pycache__/a.pyc": b"", "../bin/maze": b""}, *needs)
    install(
        "helper",
        "1",
        {"helper.py": b"", "helper-1.dist-info/direct_url.json": b"{}"},
        "more; extra == 'more'",
    )
    install("more", "1", {"more.py": b""}, "maze", "helper[more]")
    found = bundled("maze", "numpy", "json", "js")
    assert set(found) == {"maze", "helper", "more"}
    files = {name for each in found.values() for name in each if not name.endswith(("METADATA", "WHEEL"))}
    assert files == {"maze/__init__.py", "helper.py", "more.py"}


def test_a_compiled_package_is_bundled_only_from_a_wheel_for_the_browser(publish, install):
    for name in ("fast", "desktop"):
        install(name, "2.1", {f"{name}/__init__.py": b"", f"{name}/core.so": b"native"})
    install("plots", "1", {"plots.py": b""}, "desktop")
    publish("fast", "2.0", {"fast/core.so": b"wasm"})
    publish("desktop", "0.1", {"desktop.py": b"far too old"}, "py3-none-any")
    with pytest.warns(P3dWarning, match=r"fast 2\.0, since 2\.1 has no wheel"):
        assert bundled("fast")["fast"]["fast/core.so"] == b"wasm"
    with pytest.raises(BuildError, match=r"line 3 imports plots, which needs desktop, .* --exclude plots$"):
        bundled("plots")
    with pytest.warns(P3dWarning, match="goes without plots"):
        assert bundled("plots", "absent", optional=True) == {}


def test_each_import_that_cannot_work_is_refused_by_name(install):
    install(
        "mine", "1", {"mine/a.pyd": b"", "mine/__init__.py": b"", "mine-1.dist-info/direct_url.json": b"{}"}
    )
    with pytest.raises(BuildError) as caught:
        bundled("tkinter", "absent", "p3d_gl", "mine")
    for cause in (
        "tkinter, which does not run",
        "absent, which is not installed",
        "p3d_gl, which",
        "mine, which has",
    ):
        assert cause in str(caught.value)
