"""Pages in a real browser, and the programs that serve them."""

import contextlib
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from support.display import PATIENCE, headless_environment, wait_for

# Two frames of the browser's, so that what was asked for before is on the screen.
PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
GAME = Path(__file__).with_name("window_game.py")


def screenshot(page):
    """Whole numbers (height, width, 3)."""
    page.evaluate(PAINTED)
    return np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), int)


def agreement(shot, pixels, behind=0):
    """The share of a screenshot that is within 3/255 of RGBA pixels over a gray."""
    pixels = np.asarray(pixels, float)
    alpha = pixels[..., 3:] / 255
    return (np.abs(shot - np.rint(pixels[..., :3] * alpha + behind * (1 - alpha))).max(axis=-1) <= 3).mean()


class Served:
    """A running program that has printed its address."""

    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        self.address = self.wait_for(lambda: re.search(r"http://\S+(?= )", self.output()), "an address")[0]

    def output(self, name="out"):
        return (self.folder / name).read_text("utf-8")

    def records(self):
        """The lines of JSON that it has printed."""
        return [json.loads(line) for line in self.output().split("\n")[:-1] if line.startswith("{")]

    def wait_for(self, condition, what):
        def while_alive():
            assert self.process.poll() is None, self.output("err")
            return condition()

        return wait_for(while_alive, what)

    def status(self):
        return self.process.wait(PATIENCE)


@contextlib.contextmanager
def serving(folder, *arguments, environment=None):
    """Runs Python with these arguments, by default with no display."""
    environment = environment or {k: v for k, v in headless_environment().items() if k != "BROWSER"}
    with (
        (folder / "out").open("w") as out,
        (folder / "err").open("w") as err,
        subprocess.Popen(
            [sys.executable, *map(str, arguments)], env=environment, cwd=folder, stdout=out, stderr=err
        ) as process,
    ):
        try:
            yield Served(process, folder)
        finally:
            process.kill()
