"""The cache of compiled kernels must never outlive their sources."""

from p3d_cpu import _kernels


def test_a_change_in_a_subfolder_of_kernels_gets_a_new_cache(tmp_path, monkeypatch):
    source = tmp_path / "nested_kernels" / "traverse" / "single.py"
    source.parent.mkdir(parents=True)
    (source.parent.parent / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    folders = []
    for text in ("WIDTH = 8", "WIDTH = 4", "WIDTH = 8"):
        source.write_text(text, encoding="utf-8")
        folders.append(_kernels._cache_folder("nested_kernels"))
    assert folders[0] == folders[2] != folders[1]


def test_a_new_map_slot_gets_a_new_cache(monkeypatch):
    before = _kernels._cache_folder("p3d_raytrace._kernels")
    monkeypatch.setattr(_kernels, "MAP_SLOTS", (*_kernels.MAP_SLOTS, "bump"))
    assert _kernels._cache_folder("p3d_raytrace._kernels") != before
