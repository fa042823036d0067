"""What a player downloads for the README's game, against Pyodide and numpy as their makers pack them."""

import gzip
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.project import readme_program
from benchmarks.timing import print_table
from p3d_build.archives import Files, zipped
from p3d_build.game.contents import find_game
from p3d_build.npm import npm_files
from p3d_build.site.parts import ALWAYS, PYODIDE
from p3d_build.web import site_files
from p3d_build.wheels import wheel_files


def _gzipped(files: Files) -> Counter[str]:
    """The bytes of each file or folder at the top, with every file gzipped by itself, as a host sends it."""
    sizes: Counter[str] = Counter()
    for name, data in files.items():
        sizes[name.partition("/")[0]] += len(gzip.compress(data, 6))
    return sizes


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "game.py")).write_text(readme_program(), "utf-8")
        site = _gzipped(site_files(find_game(str(script))))
    numpy = wheel_files([wheel for wheel in ALWAYS.wheels if wheel.name == "numpy"])["numpy"]
    bare = _gzipped(npm_files(PYODIDE) | {"numpy.zip": zipped(numpy)}).total()
    rows = [("Pyodide and numpy's wheel", bare), ("The README's game", site.total())]
    rows += [(f"of which {name}", size) for name, size in site.most_common(2)]
    print_table(["", "MB gzipped", "× the first"], [(name, size / 1e6, size / bare) for name, size in rows])
