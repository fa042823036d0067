"""The script of a program that `p3d build` makes. It plays the target that the build wrote beside it."""

import os
import sys
import types
from pathlib import Path

import p3d
from p3d_core import _hooks

TARGET_FILE = "p3d-target.txt"


def play() -> None:
    folder = Path(vars(sys)["p3d_bundle"])
    # The game's own `open` then finds its files too.
    os.chdir(folder)
    target = (folder / TARGET_FILE).read_text("utf-8")
    if target.lower().endswith((".py", ".pyw")):
        _run_script(folder / target)
    else:
        from p3d._cli.targets import load_target
        from p3d._runner.loop import run_window

        run_window(load_target(target))


def _run_script(path: Path) -> None:
    """As `python` does, and then as `p3d run` does if it only defines `app`."""
    played, remind = [], _hooks.app_played

    def note_played() -> None:
        played.append(True)
        remind()

    _hooks.app_played = note_played
    # PyInstaller goes on using this module, and holds no reference to it.
    sys.modules["__p3d_launcher__"] = sys.modules["__main__"]
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(main))
    if not played and any(isinstance(value, p3d.App) for value in vars(main).values()):
        from p3d._cli.targets import _app_in

        p3d.run_app3d(_app_in(main, path.name, "app"))


if __name__ == "__main__":
    play()
