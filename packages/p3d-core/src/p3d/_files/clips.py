"""Animated GIF, WebP and PNG files. Each loops for ever."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from PIL import Image

from p3d._files.atomic import replacing
from p3d._files.gif import CLEAR, Palette
from p3d._geometry.arrays import Bytes


def write_gif(path: Path, frames: Iterable[Bytes], fps: float) -> None:
    kept = list(frames)
    palette = Palette(kept)
    # A frame with holes must replace the one before. Any other is stored as what it changes.
    holes = any(pixels[..., 3].min() < 128 for pixels in kept)
    settings = {"transparency": CLEAR, "disposal": 2, "optimize": False} if holes else {"disposal": 1}
    images = [palette.apply(pixels) for pixels in kept]
    _write(path, "GIF", images, fps, 10, **settings)


def write_webp(path: Path, frames: Iterable[Bytes], fps: float) -> None:
    images = [Image.fromarray(pixels) for pixels in frames]
    # With `lossless`, quality is the effort spent.
    _write(path, "WEBP", images, fps, 1, lossless=True, quality=25, method=2, background=(0, 0, 0, 0))


def write_png(path: Path, frames: Iterable[Bytes], fps: float) -> None:
    _write(path, "PNG", [Image.fromarray(pixels) for pixels in frames], fps, 1)


def _write(path: Path, kind: str, images: list[Image.Image], fps: float, unit: int, **settings: Any) -> None:
    """The format counts time in `unit` milliseconds. Each frame's start is rounded, so errors never add up."""
    starts = [unit * round(1000 * number / fps / unit) for number in range(len(images) + 1)]
    durations = [end - start for start, end in pairwise(starts)]
    duration = durations if len(images) > 1 else durations[0]
    with replacing(path) as stream:
        images[0].save(
            stream, kind, save_all=True, append_images=images[1:], duration=duration, loop=0, **settings
        )
