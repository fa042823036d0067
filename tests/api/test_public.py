"""The public names, signatures, options and flags are those that `public.txt` records."""

import argparse
import dataclasses
import difflib
import importlib
import inspect
import pickle
import subprocess
import sys

import pytest

import p3d
from api.listing import MODULES, RECORD, listing


@dataclasses.dataclass
class Swapped:
    y: float
    x: float


def changes(before, after):
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), "public.txt", "now", lineterm="")
    return "\n".join(lines)


def test_nothing_public_has_changed():
    if found := changes(RECORD.read_text("utf-8"), listing()):
        fix = "What is public stays. For an intended addition, run `uv run --group dev python tests/api/listing.py`."
        pytest.fail(f"{fix}\n\n{found}", pytrace=False)


@pytest.mark.parametrize("name", MODULES)
def test_all_lists_exactly_the_names_with_no_underscore(name):
    module = importlib.import_module(name)
    held = [key for key, value in vars(module).items() if key[0] != "_" and not inspect.ismodule(value)]
    assert sorted(module.__all__) == sorted(held)


def test_each_kind_of_change_shows(monkeypatch):
    before = listing()
    # Deleting and restoring a member would move it to the end of its class, and so reorder the reference.
    monkeypatch.setattr(p3d.Shape3d, "move_x", None)
    monkeypatch.setattr(p3d.Screen, "top", None)
    monkeypatch.delattr(p3d, "blue")
    monkeypatch.setattr(p3d, "red", (1, 2, 3))
    monkeypatch.setattr(p3d, "Area", Swapped)
    monkeypatch.setattr(p3d.axes, "__defaults__", (2,))
    monkeypatch.setattr("p3d_svg._backend.SvgBackend.renderer", lambda self, dpi=96: None)
    add = argparse.ArgumentParser.add_argument

    def misspelt(self, *flags, **settings):
        return add(self, *(flag.replace("--watch", "--look") for flag in flags), **settings)

    monkeypatch.setattr(argparse.ArgumentParser, "add_argument", misspelt)
    assert set(changes(before, listing()).splitlines()) >= {
        "-    .move_x(d)",
        "-    .top",
        "-blue = (52, 101, 164)",
        "+red = (1, 2, 3)",
        "+class Area(y, x)  [dataclass]",
        "+axes(length=2)",
        "+    .renderer(dpi=96)",
        "-    --watch",
    }


def test_a_fresh_process_reaches_the_contract_and_unpickles_a_whole_p3d():
    code = f"import pickle; texture = pickle.loads({pickle.dumps(p3d.texture)!r}); made = texture('a.png')\n"
    code += "import p3d; assert made == p3d.texture('a.png') and p3d.backend.Frame"
    subprocess.run([sys.executable, "-c", code], check=True)
