import threading

import pytest

from support.kept import game
from support.scripted import Window


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A data folder that does not exist yet."""
    monkeypatch.setenv("P3D_KEEP_DIR", str(tmp_path / "data" / "kept"))
    return tmp_path / "data" / "kept"


@pytest.fixture
def play(run):
    """Runs `support.kept.game`, and returns its last model."""
    return lambda *arguments, **keywords: run(game(*arguments, **keywords), Window())


@pytest.fixture
def no_threads(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
