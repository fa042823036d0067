"""The sound of a clip: alone in a WAV file, or on the last frame that an exporter gets."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from p3d._formats.wav import wav_header
from p3d._system.atomic import replacing
from p3d_core._frame.frame import Frame
from p3d_core._sound.sources import RATE

if TYPE_CHECKING:
    from p3d._sound.soundtrack import Soundtrack


def write_wav(
    path: Path, steps: Iterable[object], fps: float, seconds: float, soundtrack: "Soundtrack"
) -> None:
    """Reading `steps` plays the app, which may stop before its `seconds`."""
    # Past the limit, this raises before the work.
    wav_header(round(seconds * RATE), 2, RATE)
    seconds = min(seconds, sum(1 for _ in steps) / fps)
    with replacing(path) as stream:
        stream.write(wav_header(round(seconds * RATE), 2, RATE))
        for piece in soundtrack.samples(seconds):
            stream.write(piece.tobytes())


def with_soundtrack(frames: Iterable[Frame], fps: float, soundtrack: "Soundtrack") -> Iterator[Frame]:
    """Once there is sound, each frame is held until the next is made, to know which is the last."""
    held, count = None, 0
    for frame in frames:
        count += 1
        if held is not None:
            yield held
        if soundtrack.listening:
            held = frame
        else:
            yield frame
    if held is not None:
        pieces = soundtrack.of_clip(count / fps)
        yield held if pieces is None else replace(held, soundtrack=np.concatenate(list(pieces)))
