"""MP4 files, encoded by ffmpeg while the frames are drawn."""

import itertools
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from p3d._formats.pillow_image import on_white
from p3d._system.atomic import replacement_for, writing
from p3d._system.install_advice import install_advice
from p3d_core._errors import AssetError, P3dError
from p3d_core._geometry.arrays import Array, Bytes
from p3d_core._sound.sources import RATE

# H.264 in 4:2:0 plays everywhere. Its bytes depend on the number of threads, so that is fixed.
_ENCODING = (
    "-vf scale=out_color_matrix=bt709:flags=accurate_rnd+bitexact,format=yuv420p "
    "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv "
    "-c:v libx264 -crf 17 -threads 4 -fflags +bitexact -movflags +faststart -f mp4"
)
_ADDING_SOUND = (
    f"-f s16le -ar {RATE} -ac 2 -i - -c:v copy -c:a aac -b:a 192k "
    "-fflags +bitexact -movflags +faststart -f mp4"
)


def write_mp4(
    path: Path, frames: Iterable[Bytes], fps: float, sound: Callable[[float], Iterable[Array] | None]
) -> None:
    """After the last frame, `sound` is given the clip's seconds, and returns its 16-bit stereo samples, if any."""
    program, pictures = _ffmpeg(), map(_even_on_white, frames)
    first = next(pictures)
    height, width = first.shape[:2]
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -framerate {fps} -i -"
    with replacement_for(path) as movie:
        arguments = [*source.split(), *_ENCODING.split(), f"file:{movie}"]
        count = _encode(program, arguments, itertools.chain([first], pictures), path)
        if (samples := sound(count / fps)) is None:
            return
        silent = movie.with_suffix(".silent")
        try:
            with writing(path):
                movie.rename(silent)
            _encode(program, ["-i", f"file:{silent}", *_ADDING_SOUND.split(), f"file:{movie}"], samples, path)
        finally:
            silent.unlink(missing_ok=True)


def _encode(program: str, arguments: list[str], pieces: Iterable[Array], path: Path) -> int:
    """Run ffmpeg with these arrays as its input, and return their number."""
    # Without -xerror, some versions of ffmpeg end with status 0 after a write has failed.
    command, count = [program, "-v", "error", "-xerror", *arguments], 0
    with writing(path):
        encoder = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    assert encoder.stdin is not None
    try:
        for piece in pieces:
            count += 1
            try:
                encoder.stdin.write(piece.data)
            except OSError:
                break  # It has ended, and its log tells why.
    finally:
        log = encoder.communicate()[1].decode(errors="replace").strip()
    if encoder.returncode:
        raise AssetError(f"can't write {path}: ffmpeg failed: {log or f'status {encoder.returncode}'}")
    return count


def _ffmpeg() -> str:
    try:
        import imageio_ffmpeg

        return str(imageio_ffmpeg.get_ffmpeg_exe())
    except (ImportError, RuntimeError) as error:
        raise P3dError(
            f"record: .mp4 needs the extra `video` ({error}): {install_advice('video')}"
        ) from error


def _even_on_white(pixels: Bytes) -> Bytes:
    """4:2:0 has no alpha and no odd sides. The last row or column is repeated, so nothing is scaled or cut."""
    image = on_white(Image.fromarray(pixels))
    return np.pad(np.asarray(image), [(0, image.height % 2), (0, image.width % 2), (0, 0)], "edge")
