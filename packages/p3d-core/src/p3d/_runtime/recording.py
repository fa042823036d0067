"""A clip of an app, as one file or as numbered frames."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from p3d import _checks
from p3d._app.apps import DEFAULT_SIZE, App, window_size
from p3d._app.play import NO_EVENTS, Script, checked_script
from p3d._errors import MAX_SIDE, LimitExceeded
from p3d._files.atomic import check_writable
from p3d._geometry.arrays import Bytes
from p3d._runtime.canvas import Canvas
from p3d._runtime.subject import rendering_of
from p3d._runtime.takes import played, turntable
from p3d._scene.rendering import Rendering
from p3d._scene.shape3d import Shapes, shape_tuple
from p3d.backend._progress import progress

if TYPE_CHECKING:
    from concurrent.futures import Executor


class _Format(NamedTuple):
    write: Callable[[Path, Iterable[Bytes], float], None]
    longest_side: int = MAX_SIDE
    highest_fps: float = 1000


def record(
    path: str | os.PathLike[str],
    app: "App[Any] | Shapes",
    *,
    seconds: float,
    fps: float = 30,
    events: Script = NO_EVENTS,
    executor: "Executor | None" = None,
    size: Sequence[int] | None = None,
    backend: str | None = None,
    rendering: Rendering | None = None,
    antialias: bool = True,
    **options: object,
) -> None:
    """Write the first `seconds` of an app to a `.gif`, `.webp`, `.png` or `.mp4` file, with no window.

    A path such as `frames/%04d.png` gets a file for each frame, and a second run draws only those that are
    missing or differ. Shapes in place of an app turn once round. `events` is the input, as in `simulate`.
    `executor` is any `concurrent.futures.Executor`, to draw the frames on. The rest is as in `render`.

        p3d.record("cube.gif", p3d.cube(p3d.red, 1), seconds=3, size=(320, 240))
    """
    if not isinstance(path, str | os.PathLike):
        got = _checks.describe(path)
        raise TypeError(
            f"record: path must be a file name, got {got}: write record('clip.gif', app, seconds=3)"
        )
    file, script = Path(path).expanduser(), checked_script("record", events)
    seconds = _checks.positive("record", "seconds", seconds)
    fps = _checks.within("record", "fps", fps, 0.1, 1000)
    antialias = _checks.flag("record", "antialias", antialias)
    rendering = rendering_of("record", app, rendering)
    if size is None:
        size = app.size if isinstance(app, App) else DEFAULT_SIZE
    size = window_size("record", size)
    kind = _format(file, size)
    fps = min(fps, kind.highest_fps)
    count = max(round(seconds * fps), 1)
    if isinstance(app, App):
        takes = played(app, size, count, fps, script)
    else:
        takes = turntable(shape_tuple("record", app), size, count)
    check_writable("record", file)
    with (
        progress("Recording", count) as tick,
        Canvas(size, backend, antialias=antialias, **options) as canvas,
    ):
        kind.write(file, (canvas._draw_views(take, rendering) for take in takes), fps)


def _format(file: Path, size: tuple[int, int]) -> _Format:
    from p3d._files import clips, video

    formats = {
        # Browsers slow down a GIF whose frames last less than two hundredths of a second.
        ".gif": _Format(clips.write_gif, highest_fps=50),
        ".webp": _Format(clips.write_webp, longest_side=16_383),
        ".png": _Format(clips.write_png),
        ".mp4": _Format(video.write_mp4),
    }
    kind = formats.get(file.suffix.lower())
    if kind is None:
        raise ValueError(
            f"record: path {str(file)!r} must end in one of {', '.join(formats)}, or be like frames/%04d.png"
        )
    if max(size) > kind.longest_side:
        raise LimitExceeded(
            f"record: {file.suffix} has a limit of {kind.longest_side:,} pixels a side: use .png"
        )
    return kind
