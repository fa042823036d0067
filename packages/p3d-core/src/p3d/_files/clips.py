"""Animated GIF, WebP and PNG files. Each loops for ever."""

import struct
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from PIL import Image

from p3d._errors import LimitExceeded
from p3d._files.atomic import replacing
from p3d._files.gif import CLEAR, Palette
from p3d._geometry.arrays import Bytes

# In milliseconds. Browsers slow down a shorter one.
_SHORTEST_FRAME = 20


def write_gif(path: Path, frames: Iterable[Bytes], fps: float, seconds: float) -> None:
    kept = list(frames)
    palette = Palette(kept)
    # A frame with holes must replace the one before. Any other is stored as what it changes.
    holes = any(pixels[..., 3].min() < 128 for pixels in kept)
    settings = {"transparency": CLEAR, "disposal": 2, "optimize": False} if holes else {"disposal": 1}
    images = [palette.apply(pixels) for pixels in kept]
    try:
        _write(path, "GIF", images, fps, seconds, 10, **settings)
    except (OverflowError, struct.error) as error:
        raise LimitExceeded("record: a .gif can't stand still for over 655 seconds: use .mp4") from error


def write_webp(path: Path, frames: Iterable[Bytes], fps: float, seconds: float) -> None:
    images = [Image.fromarray(pixels) for pixels in frames]
    # With `lossless`, quality is the effort spent.
    _write(
        path, "WEBP", images, fps, seconds, 1, lossless=True, quality=25, method=2, background=(0, 0, 0, 0)
    )


def write_png(path: Path, frames: Iterable[Bytes], fps: float, seconds: float) -> None:
    _write(path, "PNG", [Image.fromarray(pixels) for pixels in frames], fps, seconds, 1)


def _write(
    path: Path, kind: str, images: list[Image.Image], fps: float, seconds: float, unit: int, **settings: Any
) -> None:
    """The format counts time in `unit` milliseconds. Each frame's start is rounded, so errors never add up."""
    starts = [unit * round(1000 * number / fps / unit) for number in range(len(images) + 1)]
    # The last frame makes up a length that is no whole number of frames, unless the app stopped early.
    if len(images) >= round(seconds * fps):
        least = min(starts[-2] + _SHORTEST_FRAME, starts[-1])
        starts[-1] = max(unit * round(1000 * seconds / unit), least)
    durations = [end - start for start, end in pairwise(starts)]
    duration = durations if len(images) > 1 else durations[0]
    with replacing(path) as stream:
        images[0].save(
            stream, kind, save_all=True, append_images=images[1:], duration=duration, loop=0, **settings
        )
