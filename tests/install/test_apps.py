"""The demos, with only what they depend on."""

import subprocess

import numpy as np
import pytest
from PIL import Image

from support.display import wait_for
from support.installs import project

pytestmark = pytest.mark.slow

COMMANDS = project("apps")["project"]["scripts"]


@pytest.fixture(scope="module")
def venv(install):
    return install("p3d-apps")


def colours(pixels):
    return len(np.unique(np.reshape(pixels, (-1, 3)), axis=0))


def test_with_no_display_the_menu_records_the_race(venv):
    venv.run(venv.script("p3d-demo"), "--frames", "3", "--size", "256x144")
    with Image.open(venv.folder / "p3d-demo.gif") as clip:
        assert (clip.n_frames, clip.size) == (3, (256, 144))
        assert colours(clip.convert("RGB")) > 50


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_draws_in_a_window(venv, display, name):
    command = [venv.script(name), "--size", "480x320"]
    if name == "p3d-minecraft":
        command += ["--world", "test.world"]
    wait_for(lambda: colours(display.screenshot()[::4, ::4]) < 5, "an empty screen")
    environment = venv.environment(DISPLAY=display.name)
    with subprocess.Popen(command, cwd=venv.folder, env=environment) as demo:
        try:
            wait_for(lambda: demo.poll() is not None or colours(display.screenshot()[::4, ::4]) > 50, name)
            assert demo.poll() is None
        finally:
            demo.terminate()
