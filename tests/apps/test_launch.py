"""The flags that the demos share."""

from importlib import metadata
from types import SimpleNamespace

import pytest

import p3d
from p3d_apps import _launch
from support.scripted import logger


@pytest.mark.parametrize(
    ("installed", "flags", "waits"),
    [
        ("web", "--frames 3", False),
        ("web svg raytrace", "--frames 3", False),
        ("web software", "--frames 3 --backend web", False),
        ("web software", "--frames 3", True),
        ("web", "", True),
    ],
)
def test_a_set_number_of_frames_does_not_wait_for_a_page(monkeypatch, installed, flags, waits):
    monkeypatch.delenv("P3D_BACKEND", raising=False)
    monkeypatch.setattr(metadata, "entry_points", lambda group: SimpleNamespace(names={*installed.split()}))
    monkeypatch.setattr(p3d, "run_app3d", lambda app, **keywords: keywords)
    keywords = _launch.play(logger(), _launch.parser("demo", "").parse_args(flags.split()))
    assert keywords.get("wait", True) == waits
