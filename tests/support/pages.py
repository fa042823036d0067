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

from p3d.backend import WindowSpec
from p3d_web._page import live_page
from p3d_web._redirect import _GUEST_VARIABLES
from p3d_web._server import Server
from p3d_web._window import WebWindow
from support.display import PATIENCE, headless_environment, wait_for

# Two frames of the browser's, so that what was asked for before is on the screen.
PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
GAME = Path(__file__).with_name("window_game.py")
# Whatever is connected to the speakers is also connected to an analyser for each ear.
TAP = """
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (to, ...rest) {
  if (to instanceof AudioDestinationNode && this.context instanceof AudioContext) {
    if (!window.ears) {
      window.both = new GainNode(this.context, {channelCount: 2, channelCountMode: "explicit"});
      const splitter = connect.call(both, new ChannelSplitterNode(this.context, {numberOfOutputs: 2}));
      window.ears = [0, 1].map(k => connect.call(splitter, new AnalyserNode(this.context, {fftSize: 8192}), k));
    }
    connect.call(this, both);
  }
  return connect.call(this, to, ...rest);
};
window.latest = () => JSON.stringify((window.ears ?? []).map(ear => {
  const samples = new Float32Array(ear.fftSize);
  ear.getFloatTimeDomainData(samples);
  return [...samples];
}));
"""
FAKE_PAD = """
window.pad = {index: 2, connected: true, mapping: "standard", axes: [0, 0, 0, 0],
              buttons: Array.from({length: 17}, () => ({pressed: false, value: 0}))};
navigator.getGamepads = () => [null, null, pad];
"""


def screenshot(page):
    """Whole numbers (height, width, 3), without a viewer's hint and button."""
    page.evaluate(PAINTED)
    picture = page.screenshot(style="#controls { opacity: 0 }")
    return np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"), int)


@contextlib.contextmanager
def live_window(spec=WindowSpec()):  # noqa: B008 (immutable)
    """A window in this process with a server of its own, which no page has opened yet."""
    with (
        contextlib.closing(Server(live_page(), 0)) as server,
        contextlib.closing(WebWindow(spec, server, 0)) as window,
    ):
        yield window


def noting_browser(folder):
    """An environment whose browser only adds its argument to the file `opened`."""
    (folder / "opener.py").write_text(
        "import sys\nwith open('opened', 'a') as file: print(sys.argv[1], file=file)"
    )
    (folder / "opened").touch()
    kept = {name: value for name, value in headless_environment().items() if name not in _GUEST_VARIABLES}
    return kept | {"BROWSER": f'"{sys.executable}" opener.py %s'}


def agreement(shot, pixels, behind=0):
    """The share of a screenshot that is within 3/255 of RGBA pixels over a gray."""
    pixels = np.asarray(pixels, float)
    alpha = pixels[..., 3:] / 255
    return (np.abs(shot - np.rint(pixels[..., :3] * alpha + behind * (1 - alpha))).max(axis=-1) <= 3).mean()


class Served:
    """A running program. Unless it has a window, it is waited for until it has printed its address."""

    def __init__(self, process, folder, has_window=False):
        self.process, self.folder = process, folder
        if not has_window:
            self.address = self.wait_for(lambda: re.search(r"http://\S+(?= )", self.output()), "an address")[
                0
            ]

    def output(self, name="out"):
        return (self.folder / name).read_text("utf-8")

    def opened(self, count=1):
        """What a `noting_browser` was given, once it has been started so many times."""
        self.wait_for(lambda: self.output("opened").count("\n") >= count, "the browser")
        return self.output("opened").splitlines()

    def records(self):
        """The lines of JSON that it has printed."""
        return [json.loads(line) for line in self.output().split("\n")[:-1] if line.startswith("{")]

    def wait_for(self, condition, what):
        def while_alive():
            alive, result = self.process.poll() is None, condition()
            assert result or alive, self.output("err")
            return result

        return wait_for(while_alive, what)

    def status(self):
        return self.process.wait(PATIENCE)


@contextlib.contextmanager
def serving(folder, *arguments, environment=None, has_window=False):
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
            yield Served(process, folder, has_window)
        finally:
            process.kill()
