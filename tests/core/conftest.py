import pytest

from support.plugins import Site


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A machine with no backend, until the test installs its own."""
    return Site(tmp_path / "site", monkeypatch)
