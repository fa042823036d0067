"""`p3d-demo`: a lighthouse at sunset, in a window, or as a picture where there is no display."""

import argparse
import math
import sys
from collections.abc import Sequence
from pathlib import Path

import p3d
from p3d_apps import _launch
from p3d_apps._island.land import LAND, beams, boat, gulls
from p3d_apps._island.sea import sea
from p3d_apps._island.sky import SKY

_PICTURE = "p3d-demo.png"


def view(time: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    angle = 0.3 * math.sin(time / 7)
    eye = p3d.Vec3(21 * math.sin(angle), 4.2 + 0.8 * math.sin(time / 5), 21 * math.cos(angle))
    camera = p3d.camera(eye, target=(-1.5, 3.3, 0), fov=42, near=1)
    return camera, [LAND, boat(time), gulls(time), sea(eye, time), SKY, beams(time)]


app = p3d.animation3d(view, title="p3d: press F1 for the keys", size=(900, 540))


def _show(given: argparse.Namespace) -> None:
    try:
        _launch.play(app, given)
    except p3d.BackendUnavailable:
        p3d.save(_PICTURE, app, backend=given.backend, size=given.size)
        print(f"No window can open here, so the picture is in {Path(_PICTURE).absolute()}")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the demo, and return the exit status."""
    return _launch.launch(_launch.parser("p3d-demo", "A lighthouse at sunset."), argv, _show)


if __name__ == "__main__":
    sys.exit(main())
