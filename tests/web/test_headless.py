"""The browser behind a `Canvas`, when things go wrong around it."""

import os
import subprocess
import sys

import psutil
import pytest

import p3d
from p3d_web._connection import PageConnection
from support.display import PATIENCE

pytestmark = pytest.mark.slow
RED, BLUE = (250, 0, 0), (0, 0, 250)
FORKING = """
import os, sys, p3d
canvas = p3d.Canvas((8, 8), "web")
if os.fork() == 0:
    try:
        canvas.draw([])
    except p3d.BackendUnavailable as error:
        print("make a new Canvas" in str(error))
    sys.exit()
os.wait()
print(sum(name.startswith("p3d-") for name in os.listdir()))
print(canvas.draw(p3d.background((1, 2, 3)))[0, 0].tolist())
"""


def middle(canvas, color):
    return tuple(canvas.draw(p3d.cube(color, 1).glowing())[4, 4, :3])


def test_a_browser_that_has_died_is_replaced(chromium):
    others = set(psutil.Process().children())
    with p3d.Canvas((8, 8), "web") as canvas:
        assert middle(canvas, RED) == RED
        [browser] = set(psutil.Process().children()) - others
        browser.terminate()
        browser.wait(PATIENCE)
        assert middle(canvas, RED) == RED
    assert set(psutil.Process().children()) <= others


def test_the_picture_after_an_interrupted_one_is_its_own(chromium, monkeypatch):
    send = PageConnection.send

    def interrupted(link, message):
        send(link, message)
        raise KeyboardInterrupt

    with p3d.Canvas((8, 8), "web") as canvas:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(PageConnection, "send", interrupted)
            middle(canvas, RED)
        assert [middle(canvas, color) for color in (BLUE, RED)] == [BLUE, RED]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_is_refused_and_only_the_owner_clears_up(chromium, tmp_path_factory):
    # A short path, since the browser makes a socket in it.
    folder = tmp_path_factory.mktemp("t")
    done = subprocess.run(
        [sys.executable, "-c", FORKING],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder)},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.stdout.splitlines() == ["True", "1", "[1, 2, 3, 255]"], done.stderr
    assert list(folder.iterdir()) == []
