"""The time from a click on the playground's Run to the edited program's first picture, in Chromium."""

import functools
import statistics
import tempfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.timing import print_table
from p3d_build.archives import write_files
from p3d_build.playground.examples import examples
from p3d_build.playground.site import playground_files
from p3d_web._browsers import find_chromium

_EXAMPLES = ("01_cube", "05_hud", "23_voxels", "30_tower")
_TURNS = 3
# A pupil's pause between two runs, in which the spare Python starts.
_PAUSE_MS = 6000
# A frame is shown once it has drawn its program's first picture.
_TIMED_RUN = """() => new Promise((done) => {
  const start = performance.now();
  document.getElementById("run").click();
  const shown = () => document.querySelector("iframe:not([inert])");
  const look = () => shown() ? done(performance.now() - start) : setTimeout(look, 2);
  look();
})"""


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def _write(page: Page, code: str) -> None:
    page.click(".cm-content")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text(code)


def _milliseconds(page: Page, code: str) -> float:
    _write(page, code)
    return float(page.evaluate(_TIMED_RUN))


def _rows(page: Page) -> list[tuple[object, ...]]:
    programs = {each["example"]: each["code"] for each in examples()}
    page.wait_for_selector("iframe:not([inert])")
    rows: list[tuple[object, ...]] = []
    for name in _EXAMPLES:
        page.click("#stop")
        page.wait_for_timeout(_PAUSE_MS)
        first, *edited = (_milliseconds(page, f"{programs[name]}# {turn}\n") for turn in range(1 + _TURNS))
        rows.append((name, round(first), round(statistics.median(edited))))
    _write(page, "while True: pass")
    page.click("#run")
    page.wait_for_timeout(_PAUSE_MS)
    page.click("#stop")
    rows.append(
        ("01_cube, after Stop of an endless loop", round(_milliseconds(page, programs["01_cube"])), "")
    )
    return rows


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        write_files(Path(folder), playground_files())
        with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Quiet, directory=folder)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            flags = ["--enable-unsafe-swiftshader"]
            browser = playwright.chromium.launch(executable_path=find_chromium(), args=flags)
            page = browser.new_page(viewport={"width": 1000, "height": 600})
            page.goto(f"http://127.0.0.1:{server.server_port}/")
            rows = _rows(page)
            server.shutdown()
    print_table(["Program", "First run, ms", "Edited as it runs, ms"], rows)
