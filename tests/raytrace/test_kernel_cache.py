"""The cache of compiled kernels must never outlive their sources."""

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
