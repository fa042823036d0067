"""The example programs that can run in a browser."""

import re
from pathlib import Path
from typing import TypedDict

_HERE = Path(__file__).parent
# A browser has only the web backend, so an example that names a backend is about another.
_NAMES_A_BACKEND = re.compile(r"--backend |\bbackend=")


class Example(TypedDict):
    example: str
    """The file's name without its suffix, which stands in the page's address."""
    name: str
    code: str


def examples() -> list[Example]:
    programs = {path.stem: path.read_text("utf-8") for path in sorted(_folder().glob("*.py"))}
    return [
        Example(example=stem, name=_title(stem), code=code)
        for stem, code in programs.items()
        if not _NAMES_A_BACKEND.search(code)
    ]


def _folder() -> Path:
    """A wheel has a copy, which `hatch_build.py` puts there. A checkout has only the originals."""
    copy = _HERE / "example_programs"
    return copy if copy.is_dir() else _HERE.parents[4] / "apps" / "examples"


def _title(stem: str) -> str:
    return " ".join(stem.split("_")[1:]).capitalize().replace("Hud", "HUD")
