"""`p3d-demo`: a menu of the demos, or a clip of the kart race where there is no display.

`app` is the lighthouse island, for `p3d run`, `p3d render` and `p3d record`.
"""

import argparse
import importlib
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import p3d
from p3d_apps import _launch, _menu
from p3d_apps._island.scene import view

__all__ = ["app", "main"]

_CLIP, _CLIP_SIZE, _CLIP_FRAMES, _CLIP_FPS = "p3d-demo.gif", (512, 288), 60, 20
_STEPS_BEFORE_THE_CLIP = 420

app = p3d.animation3d(view, title="p3d: press F1 for the keys", size=(900, 540))


def _show(given: argparse.Namespace) -> None:
    try:
        menu = _launch.play(_menu.app_of(_menu.Menu()), given)
    except p3d.BackendUnavailable:
        _record(given)
        return
    while menu.chosen:
        demo = _menu.DEMOS[menu.row]
        notice = f"{demo.title} failed: the terminal says why." if _start(demo, given) else ""
        menu = _launch.play(_menu.app_of(_menu.Menu(menu.row, deaf=0.4, notice=notice)), given)


def _start(demo: _menu.Demo, given: argparse.Namespace) -> int:
    """As its own command would, so that a world is saved in the same place. Returns the exit status."""
    if demo.module is None:
        # As a game, since an animation gets no key presses.
        island = p3d.game3d(lambda computer, _: view(computer.time), lambda _, model: model, 0)
        _launch.play(replace(island, title=app.title, size=app.size), given)
        return 0
    flags = {
        "backend": given.backend,
        "size": given.size and "{}x{}".format(*given.size),
        "frames": given.frames,
        "port": given.port,
    }
    status: int = importlib.import_module(demo.module).main(
        [f"--{k}={v}" for k, v in flags.items() if v is not None]
    )
    if status == 130:
        raise KeyboardInterrupt
    return status


def _record(given: argparse.Namespace) -> None:
    # The menu opens sooner without the karts.
    from p3d_apps.kart._app import app_of

    print("No window can open here, so this records a clip of the kart race.", flush=True)
    race = app_of(players=4, autopilot=True, seed=3)
    race = replace(race, model=p3d.simulate(race, _STEPS_BEFORE_THE_CLIP))
    seconds, size = (given.frames or _CLIP_FRAMES) / _CLIP_FPS, given.size or _CLIP_SIZE
    p3d.record(_CLIP, race, seconds=seconds, fps=_CLIP_FPS, size=size, backend=given.backend)
    print(f"It is in {Path(_CLIP).absolute()}")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the menu, and return the exit status."""
    about = f"A menu of the demos. With no display, it records the kart race to {_CLIP}."
    return _launch.launch(_launch.parser("p3d-demo", about), argv, _show)


if __name__ == "__main__":
    sys.exit(main())
