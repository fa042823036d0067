"""The playground's `Script`. Only a program's kept data passes from one run to the next, by way of the page."""

import importlib
import json
import os
import tempfile
from collections.abc import Callable, Generator
from pathlib import Path

from p3d_build.browser import script
from p3d_build.browser.fresh_start import FreshStart
from p3d_build.browser.host import Host

# Imported before the first run, so that none waits for them.
_AHEAD = (
    "p3d_kits",
    "p3d_physics._rapier_js",
    "p3d_build.browser.failures",
    "p3d._text.layout",
    "numpy.ma",
    "numpy.random",
)
_KEPT_SCAN_MS = 250


class Script(script.Script):
    def __init__(self, host: Host, folder: str, block: Callable[[float], object] | None) -> None:
        super().__init__(host, folder, block)
        for name in _AHEAD if block else (*_AHEAD, "p3d_build.browser.resumable"):
            importlib.import_module(name)
        self._js, self._stores, self._kept = importlib.import_module("js"), Path.home() / "kept", "{}"
        os.environ["P3D_KEEP_DIR"] = str(self._stores)
        importlib.import_module("pyodide.ffi.wrappers").set_interval(self._report_kept, _KEPT_SCAN_MS)
        self._start = FreshStart([self._folder, Path.home(), Path(tempfile.gettempdir())])

    def run(self, target: str, source: str | None = None) -> Generator[float, None, str]:
        """`source` is JSON: the program's `code`, and its `kept` data as that was last reported."""
        given = json.loads(source or "")
        self._kept = given["kept"]
        self._stores.mkdir(parents=True, exist_ok=True)
        for name, text in json.loads(self._kept).items():
            (self._stores / name).write_text(text, "utf-8")
        result = yield from super().run(target, given["code"])
        self._report_kept()
        self._start.restore()
        return result

    def _report_kept(self) -> None:
        if not self._stores.is_dir():
            return
        stores = sorted(self._stores.glob("*.json"))
        kept = json.dumps({path.name: path.read_text("utf-8", "replace") for path in stores})
        if kept != self._kept:
            self._kept = kept
            self._js.postMessage(self._js.JSON.parse(json.dumps({"kept": kept})))
