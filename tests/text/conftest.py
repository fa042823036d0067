import pytest

from p3d._text import layout, system_fonts


@pytest.fixture
def font_folder(tmp_path, monkeypatch):
    """An empty folder that takes the place of the system's fonts."""

    def forget():
        for cached in system_fonts._files, system_fonts._candidates, system_fonts._characters:
            cached.cache_clear()

    (folder := tmp_path / "fonts").mkdir()
    monkeypatch.setenv("P3D_FONT_PATH", str(folder))
    monkeypatch.setattr(layout, "_reported", set())
    forget()
    yield folder
    forget()
