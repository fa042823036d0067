"""`p3d-demo`: a menu of the demos, or a clip of the kart race where there is no display, or a site of them all.

`app` is the lighthouse island, for `p3d run`, `p3d render` and `p3d record`.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import p3d
from p3d_apps import _launch, _menu
from p3d_apps._island import visit

__all__ = ["app", "main"]

_CLIP, _CLIP_SIZE, _CLIP_FRAMES, _CLIP_FPS = "p3d-demo.gif", (512, 288), 60, 20
_STEPS_BEFORE_THE_CLIP = 420

app = visit.APP


def _show(given: argparse.Namespace) -> None:
    if given.site is not None:
        _build(given.site)
        return
    try:
        menu = _launch.play(_menu.app_of(_menu.Menu()), given)
    except p3d.BackendUnavailable:
        _record(given)
        return
    while menu.chosen:
        status = _start(_menu.DEMOS[menu.row], given)
        menu = _launch.play(_menu.app_of(_menu.menu_after(menu.row, status)), given)


def _start(demo: _menu.Demo, given: argparse.Namespace) -> int:
    """Returns the exit status."""
    if demo.module is None:
        _launch.play(app, given)
        return 0
    flags = {
        "backend": given.backend,
        "size": given.size and "{}x{}".format(*given.size),
        "frames": given.frames,
        "port": given.port,
    }
    status = demo.main([f"--{k}={v}" for k, v in flags.items() if v is not None])
    if status == 130:
        raise KeyboardInterrupt
    return status


def _build(site: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # The page takes its title from this name, and browsers find the saves by it.
        script = Path(folder, "p3d demos.py")
        script.write_text("from p3d_apps.demo import main\n\nraise SystemExit(main())\n", "utf-8")
        command = [
            sys.executable,
            "-m",
            "p3d",
            "build",
            str(script),
            "--web",
            "--playground",
            f"--output={site}",
        ]
        if status := subprocess.run(command, check=False).returncode:
            raise SystemExit(status)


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
    flags = _launch.parser("p3d-demo", about)
    flags.add_argument(
        "--site",
        metavar="PATH",
        help="build a static site of the demos and the playground, as a folder or a .zip",
    )
    return _launch.launch(flags, argv, _show)


if __name__ == "__main__":
    sys.exit(main())
