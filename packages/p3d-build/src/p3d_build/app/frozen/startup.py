"""The start of every frozen p3d program, also of one that plain `pyinstaller` made."""

import sys
from pathlib import Path

from p3d_build.app.frozen.crashes import report_crashes

# How the runtime starts its mixer's process, where `sys.executable` is Python.
_MIXER = ["-P", "-m", "p3d._sound.device_process"]


def start() -> None:
    # The runtime reads this in `p3d._system.bundle`.
    vars(sys)["p3d_bundle"] = Path(vars(sys)["_MEIPASS"])
    if sys.argv[1:-1] == _MIXER:
        _mix(sys.argv[-1])
    report_crashes(Path(sys.executable).stem)


def _mix(backend: str) -> None:
    try:
        from p3d._sound.device_process import serve

        serve(backend)
    except (Exception, KeyboardInterrupt):
        # The game mixes by itself from then on, and PyInstaller would put a dialog over it.
        sys.exit(1)
    sys.exit()
