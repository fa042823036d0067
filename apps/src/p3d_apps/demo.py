"""`p3d-demo`: a lighthouse at sunset, in a window, or as a picture where there is no display."""

import argparse
import math
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import p3d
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


def _ending_after(frames: int) -> p3d.App[int]:
    drawn = 0

    def counting(computer: p3d.Computer, model: int) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
        nonlocal drawn
        drawn += 1
        return view(computer.time)

    return p3d.game3d(
        counting,
        lambda computer, model: model,
        0,
        title=app.title,
        size=app.size,
        stop=lambda _: drawn >= frames,
    )


def _size(text: str) -> tuple[int, int]:
    if sides := re.fullmatch(r"([1-9]\d*)[xX×]([1-9]\d*)", text):
        return int(sides[1]), int(sides[2])
    raise argparse.ArgumentTypeError(f"must be a width and a height such as 800x600, got {text!r}")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the demo, and return the exit status."""
    parser = argparse.ArgumentParser(prog="p3d-demo", description="A lighthouse at sunset.")
    parser.add_argument("--backend", metavar="NAME", help="by default P3D_BACKEND, or the best that works")
    parser.add_argument("--size", metavar="WxH", type=_size, help="in pixels, such as 800x600")
    parser.add_argument("--frames", metavar="N", type=int, help="stop after N frames")
    given = parser.parse_args(argv)
    if given.frames is not None and given.frames < 1:
        parser.error(f"argument --frames: must be 1 or more, got {given.frames}")
    try:
        try:
            if given.frames is None:
                p3d.run_app3d(app, backend=given.backend, size=given.size)
            else:
                p3d.run_app3d(_ending_after(given.frames), backend=given.backend, size=given.size)
        except p3d.BackendUnavailable:
            p3d.save(_PICTURE, app, backend=given.backend, size=given.size)
            print(f"No window can open here, so the picture is in {Path(_PICTURE).absolute()}")
    except (p3d.P3dError, ValueError) as error:
        print(f"p3d-demo: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
