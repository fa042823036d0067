"""A built game in Chromium: its start against bare Pyodide's, and a frame against CPython's."""

import contextlib
import functools
import http.server
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.project import ROOT, readme_program
from benchmarks.timing import print_table
from p3d_build.archives import under, write_files, zipped
from p3d_build.npm import npm_files
from p3d_build.site.parts import ALWAYS, PYODIDE
from p3d_build.wheels import wheel_files
from p3d_web._browsers import find_chromium

_TURNS, _PATIENCE_MS = 3, 300_000
_KART = ROOT / "benchmarks/programs/kart_frames.py"
_BARE_PAGE = b"""<link rel="icon" href="data:,"><script>
const worker = new Worker("bare.js", { type: "module" });
worker.onmessage = () => console.log(`result ${performance.now()}`);
worker.onerror = (event) => console.error(event.message);
</script>"""
_BARE_WORKER = b"""import { loadPyodide } from "./pyodide/pyodide.mjs";
const wheel = fetch("numpy.zip").then((response) => response.arrayBuffer());
const python = await loadPyodide();
python.unpackArchive(await wheel, "zip");
python.pyimport("numpy");
postMessage("imported");
"""
# The canvas joins the page in the task that first draws on it.
_AT_FIRST_FRAME = """new MutationObserver((_, observer) => {
  if (!document.querySelector("canvas")) return;
  observer.disconnect();
  console.log(`result ${performance.now()}`);
}).observe(document, { childList: true, subtree: true });"""


class _Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextlib.contextmanager
def _serving(folder: Path) -> Iterator[str]:
    handler = functools.partial(_Quiet, directory=str(folder))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def _make_sites(folder: Path) -> None:
    for name, source in [
        ("readme", readme_program()),
        ("kart", _KART.read_text()),
    ]:
        (game := folder / "games" / name).mkdir(parents=True)
        (game / "game.py").write_text(source, "utf-8")
        command = [sys.executable, "-m", "p3d", "build", "game.py", "--web", "-o", str(folder / name)]
        subprocess.run(command, cwd=game, check=True, stdout=subprocess.DEVNULL)
    numpy = wheel_files([wheel for wheel in ALWAYS.wheels if wheel.name == "numpy"])["numpy"]
    bare = {"index.html": _BARE_PAGE, "bare.js": _BARE_WORKER}
    bare["numpy.zip"] = zipped({name: data for name, data in numpy.items() if "/tests/" not in name})
    write_files(folder / "bare", bare | under("pyodide", npm_files(PYODIDE)))


def _in_browser(address: str, script: str = "") -> float:
    """The number that the page prints, in a browser that has nothing cached."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=["--enable-unsafe-swiftshader"]
        )
        page = browser.new_page()
        page.set_default_timeout(_PATIENCE_MS)
        page.add_init_script(script)
        with page.expect_console_message(
            lambda said: said.text.startswith("result") or said.type == "error"
        ) as said:
            page.goto(address)
        if said.value.type == "error":
            raise RuntimeError(f"{address} fails: {said.value.text}")
        return float(said.value.text.split()[1])


def _in_cpython() -> float:
    return float(subprocess.run([sys.executable, _KART], check=True, capture_output=True).stdout.split()[1])


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary, _serving(Path(temporary)) as host:
        _make_sites(Path(temporary))
        turns = [
            (
                _in_browser(f"{host}/readme/", _AT_FIRST_FRAME),
                _in_browser(f"{host}/bare/"),
                _in_browser(f"{host}/kart/"),
                _in_cpython(),
            )
            for _ in range(_TURNS)
        ]
    start, bare, frame, native = map(statistics.median, zip(*turns, strict=True))
    rows = [
        (
            "The README's first frame",
            round(start),
            "Bare Pyodide imports numpy",
            round(bare),
            start / bare,
        ),
        ("A frame of the kart race, four views", frame, "CPython", native, frame / native),
    ]
    print_table(["In a page", "ms", "Against", "ms", "Ratio"], rows)
    if not shutil.which("node"):
        print("\nWith no Node.js, the sites may hold source where they would hold bytecode, and start later.")
