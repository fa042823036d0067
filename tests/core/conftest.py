import pytest

from p3d._runner import loop
from support.plugins import Site


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A machine with no backend, until the test installs its own."""
    return Site(tmp_path / "site", monkeypatch)


@pytest.fixture
def run(monkeypatch):
    """Plays an app in a window of `support.scripted`."""

    def run(app, window, frames=None, **keywords):
        def open_window(name, spec, options):
            window.opened, window.size = (name, spec, options), window.size or spec.size
            return window

        monkeypatch.setattr(loop, "open_window", open_window)
        return loop.run_window(app, frames=frames, clock=window.clock, **keywords)

    return run
