"""Bytecode for the browser's Python, so that a page need not compile the library at each start.

Only the same version of Python can make it: Pyodide itself under Node.js, or the Python that runs the build.
"""

import functools
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from p3d._system.console import tell
from p3d_build import cache
from p3d_build.archives import Files, unzipped, write_files, zipped
from p3d_build.npm import npm_files
from p3d_build.programs import run_program
from p3d_build.site import shrink
from p3d_build.site.parts import PYODIDE
from p3d_build.wheels import PYTHON

_OLDEST_NODE = 18


def can_compile() -> bool:
    return bool(_node()) or _is_same_python()


def prepared(title: str, root: str, files: Files, *, docstrings: bool = False) -> Files:
    """The files, with each module as bytecode, or where none can be made as bare source.

    `root` is the folder in Pyodide that they will be in, which tracebacks show.
    """
    sources = {f"{root}/{name}": data for name, data in files.items() if name.endswith(".py")}
    tools = {name: Path(__file__).with_name(name).read_bytes() for name in ("shrink.py", "compile.mjs")}

    def make() -> Files:
        tell(f"Preparing {title}")
        if node := _node():
            return _in_pyodide(node, sources, tools, docstrings)
        if _is_same_python():
            return {
                f"{name}c": shrink.bytecode(f"/{name}", data, docstrings) for name, data in sources.items()
            }
        return {name: data if docstrings else shrink.bare_source(data) for name, data in sources.items()}

    form = ("bytecode" if can_compile() else "source") + "-documented" * docstrings
    made = cache.cached(f"{form}-{PYODIDE.version}-{cache.digest(sources | tools)}", make)
    others = {name: data for name, data in files.items() if not name.endswith(".py")}
    return others | {name.removeprefix(f"{root}/"): data for name, data in made.items()}


def _is_same_python() -> bool:
    return sys.implementation.cache_tag == f"cpython-{PYTHON.replace('.', '')}"


@functools.cache
def _node() -> str | None:
    """A Node.js that is new enough for Pyodide."""
    if not (node := shutil.which("node")):
        return None
    said = subprocess.run([node, "--version"], capture_output=True, encoding="utf-8", errors="replace").stdout
    major = said.removeprefix("v").partition(".")[0]
    return node if major.isdecimal() and int(major) >= _OLDEST_NODE else None


def _in_pyodide(node: str, sources: Files, tools: Files, docstrings: bool) -> Files:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_files(folder, npm_files(PYODIDE) | tools | {"sources.zip": zipped(sources, zipfile.ZIP_STORED)})
        run_program([node, "compile.mjs", *["--docstrings"] * docstrings], folder, "compile with Node.js")
        return unzipped((folder / "compiled.zip").read_bytes())
