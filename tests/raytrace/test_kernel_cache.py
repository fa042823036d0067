"""The cache of compiled kernels must never outlive their sources, nor serve another machine."""

import shutil

import llvmlite
import pytest

from p3d_cpu import _cache


def test_a_change_in_a_subfolder_of_kernels_gets_a_new_cache(tmp_path, monkeypatch):
    source = tmp_path / "nested_kernels" / "traverse" / "single.py"
    source.parent.mkdir(parents=True)
    (source.parent.parent / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    folders = []
    for text in ("WIDTH = 8", "WIDTH = 4", "WIDTH = 8"):
        source.write_text(text, encoding="utf-8")
        folders.append(_cache.cache_folder("nested_kernels"))
    assert folders[0] == folders[2] != folders[1]


def test_a_new_map_slot_gets_a_new_cache(monkeypatch):
    before = _cache.cache_folder("p3d_raytrace._kernels")
    monkeypatch.setattr(_cache.backend, "MAP_SLOTS", (*_cache.backend.MAP_SLOTS, "bump"))
    assert _cache.cache_folder("p3d_raytrace._kernels") != before


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """Finds the one kernel that a package has brought along, beside a copy of p3d_cpu."""
    package = tmp_path / "shipped_kernels"
    package.mkdir()
    (package / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "empty"))
    monkeypatch.setattr(_cache, "_HERE", shutil.copytree(_cache._HERE, tmp_path / "cpu"))
    _cache.store({"a:b": b"code"}, package / _cache.cache_folder(package.name).name)

    def find(cpu=None):
        return _cache.find(package.name, ["a:b"], _cache.cache_folder(package.name, cpu))

    assert find() == {"a:b": b"code"}
    return find


def test_shipped_code_is_not_run_on_another_processor(shipped, monkeypatch):
    assert shipped("generic") == {}
    here = _cache.processor()
    for part in range(3):
        other = (*here[:part], "other", *here[part + 1 :])
        monkeypatch.setattr(_cache, "processor", lambda other=other: other)
        assert shipped() == {}


def test_shipped_code_is_not_run_with_another_llvmlite(shipped, monkeypatch):
    monkeypatch.setattr(llvmlite, "__version__", "0.1")
    assert shipped() == {}


@pytest.mark.parametrize(
    ("module", "matters"), [("records", True), ("compiler", True), ("_machine", True), ("_threads", False)]
)
def test_shipped_code_is_not_run_with_other_shared_sources(shipped, tmp_path, module, matters):
    (tmp_path / "cpu" / f"{module}.py").write_text("LANES = 8", encoding="utf-8")
    assert (shipped() == {}) == matters


def test_damaged_shipped_code_is_not_run(shipped, tmp_path):
    [path] = tmp_path.glob("shipped_kernels/kernels-*/*")
    path.write_bytes(path.read_bytes()[:-1])
    assert shipped() == {}
