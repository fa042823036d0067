"""`p3d-demo`, with a display and with none."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from p3d_apps import demo
from support.display import PATIENCE, headless_environment, wait_for

COMMAND = [sys.executable, "-m", "p3d_apps.demo", "--size", "320x200"]


def is_a_sunset(pixels):
    """Blue overhead and in the near water, with a red horizon between."""
    warmth = (pixels[..., 0] - pixels[..., 2]).mean(axis=1)
    return warmth[0] < -10 and warmth[-1] < -10 and warmth.max() > 30


def run(folder, environment, *flags):
    return subprocess.run(
        [*COMMAND, *flags],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=True,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can hide its display")
def test_with_no_display_it_writes_a_picture_and_says_where(tmp_path):
    assert str(tmp_path / "p3d-demo.png") in run(tmp_path, headless_environment()).stdout
    with Image.open(tmp_path / "p3d-demo.png") as image:
        assert image.size == (320, 200)
        assert is_a_sunset(np.asarray(image, int))


def test_in_a_window_the_sunset_moves(display, tmp_path):
    with subprocess.Popen(COMMAND, cwd=tmp_path, env=display.environment) as process:
        try:
            window = wait_for(lambda: display.find_window(demo.app.title), "the window")
            wait_for(lambda: is_a_sunset(window.screenshot()), "the sunset")
            first = window.screenshot()
            wait_for(lambda: (window.screenshot() != first).mean() > 0.2, "movement")
        finally:
            process.kill()


def test_it_ends_after_its_frames_and_writes_nothing(display, tmp_path):
    run(tmp_path, display.environment, "--frames", "3")
    assert list(tmp_path.iterdir()) == []


def test_an_unknown_backend_gets_one_line(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert demo.main(["--backend", "softwear"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "'softwear'" in line
