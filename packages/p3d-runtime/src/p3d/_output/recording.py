"""A clip of an app, as one file or as numbered frames."""

import contextlib
import hashlib
import math
import os
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from p3d._formats.pillow_image import check_pillow
from p3d._output.arguments import check_size, file_of, rendering_of, size_of, title_of
from p3d._output.canvas import CanvasSettings
from p3d._output.export import frames_for, writer_of
from p3d._output.frame_source import Scene, played, turntable, until_exit
from p3d._output.parallel_render import render_parallel
from p3d._output.scene_pickle import Pickled, ScenePickler
from p3d._output.sound_recording import with_soundtrack, write_wav
from p3d._plugins.selection import chosen_name
from p3d._system.atomic import check_writable, replacing
from p3d._system.inputs import FileSet, Inputs, inputs_of
from p3d._system.progress import progress
from p3d_core import checks
from p3d_core._app.apps import App
from p3d_core._app.computer import STEPS_PER_SECOND
from p3d_core._app.simulation import NO_EVENTS, Script, checked_script, checked_time
from p3d_core._errors import P3dWarning
from p3d_core._geometry.arrays import Bytes
from p3d_core._scene.rendering import Rendering
from p3d_core._scene.shape3d import Shapes, shape_tuple

if TYPE_CHECKING:
    from p3d._formats.png_sequence import NumberedFrames
    from p3d._sound.soundtrack import Soundtrack

T = TypeVar("T")


class _Format(NamedTuple):
    write: Callable[[Path, Iterable[Bytes], float, float], None]
    """Takes the path, the frames, `fps` and `seconds`."""
    highest_fps: float = 1000
    has_sound: bool = False


def record(
    path: str | os.PathLike[str],
    app: "App[Any] | Shapes",
    *,
    seconds: float,
    fps: float = 30,
    events: Script = NO_EVENTS,
    executor: Executor | None = None,
    size: Sequence[int] | None = None,
    backend: str | None = None,
    rendering: Rendering | None = None,
    antialias: bool = True,
    **options: object,
) -> None:
    """Write the first `seconds` of an app to a `.gif`, `.webp`, `.png`, `.mp4` or `.html` file, with no window.

    An `.mp4` or `.html` has the sound too, and a `.wav` has the sound alone.

    A path such as `frames/%04d.png` gets a file for each frame, and a second run draws only those that are
    missing or differ. Shapes in place of an app turn once round. `events` is the input, as in `simulate`.
    `executor` is any `concurrent.futures.Executor`, to draw the frames on; a page needs none, since the
    browser draws them. The rest is as in `render`. If the app calls `sys.exit`, the clip so far is written first.

        p3d.record("cube.gif", p3d.cube(p3d.red, 1), seconds=3, size=(320, 240))
    """
    check_pillow("record")
    from p3d._formats.png_sequence import NUMBER, numbered_frames
    from p3d._sound.soundtrack import Soundtrack

    file = file_of("record", path, "record('clip.gif', app, seconds=3)")
    if "camera" in options:
        raise TypeError("record: it takes no camera: give it an app with one, such as p3d.animation3d(view)")
    script = checked_script("record", events)
    seconds = checked_time("record", "seconds", checks.positive("record", "seconds", seconds))
    fps = checks.within("record", "fps", fps, 0.1, 1000)
    antialias = checks.flag("record", "antialias", antialias)
    rendering = rendering_of("record", app, rendering)
    size = size_of("record", app, size)
    soundtrack, numbered = Soundtrack(file), NUMBER.search(file.name)
    formats, only_sound = _pixel_formats(soundtrack), not numbered and file.suffix.lower() == ".wav"
    if only_sound and options:
        raise TypeError(f"record: a .wav is not drawn, so it takes no option {min(options)!r}")
    kind = None if numbered else formats.get(file.suffix.lower())
    writer = (
        None if numbered or kind or only_sound else writer_of("record", file, backend, [*formats, ".wav"])
    )
    check_size("record", file, size)
    fps = fps if kind is None else min(fps, kind.highest_fps)
    count = max(round(seconds * fps), 1)
    if only_sound:
        fps, count = STEPS_PER_SECOND, math.ceil(seconds * STEPS_PER_SECOND)
    heard_by = soundtrack if writer or only_sound or (kind and kind.has_sound) else None
    if isinstance(app, App):
        scenes = played(app, size, count, fps, script, heard_by)
    else:
        scenes = turntable(shape_tuple("record", app), size, count, fps, heard_by)
    if executor is not None:
        an_executor = "a concurrent.futures.Executor, such as ProcessPoolExecutor() or client.get_executor()"
        checks.instance("record", "executor", executor, Executor, an_executor)
    with inputs_of(file) as inputs, contextlib.closing(soundtrack), until_exit("record", scenes) as scenes:
        if only_sound:
            check_writable("record", file)
            with progress("Recording", count) as tick:
                write_wav(file, _counted(_guarded(scenes, file, inputs), tick), fps, seconds, soundtrack)
            return
        if writer is not None:
            export = writer.exporter(file.suffix.lower(), options, clip=True)
            check_writable("record", file)
            with progress("Recording", count) as tick:
                compiled = frames_for(writer, scenes, size, rendering, antialias, title_of(app))
                compiled = with_soundtrack(_guarded(compiled, file, inputs), fps, soundtrack)
                contents = export(_counted(compiled, tick), fps)
            with replacing(file) as stream:
                stream.write(contents)
            return
        if executor is not None or kind is None:
            # Workers that chose for themselves might choose differently, and a stamp must name the backend.
            backend = chosen_name(backend)
        settings = CanvasSettings(size, backend, rendering, antialias, options)
        with progress("Recording", count) as tick:
            if kind is None:
                with numbered_frames(file, inputs) as files:
                    _record_numbered(files, scenes, settings, executor, tick)
                return
            check_writable("record", file)
            pickles = map(ScenePickler().dump, scenes)
            frames = (
                _drawn(settings, scenes) if executor is None else render_parallel(executor, settings, pickles)
            )
            with contextlib.closing(frames):
                kind.write(file, _counted(_guarded(frames, file, inputs), tick), fps, seconds)


def _record_numbered(
    files: "NumberedFrames",
    scenes: Iterable[Scene],
    settings: CanvasSettings,
    executor: Executor | None,
    tick: Callable[[float], None],
) -> None:
    pickler, count = ScenePickler(), 0
    # The number of threads changes no pixel.
    options = {key: value for key, value in sorted(settings.options.items()) if key != "threads"}
    settings_digest = pickler.dump(settings._replace(options=options)).digest
    waiting: deque[tuple[int, str]] = deque()

    def missing() -> Iterator[tuple[Scene, Pickled]]:
        nonlocal count
        for count, scene in enumerate(scenes, 1):
            pickled = pickler.dump(scene)
            stamp = hashlib.sha256(f"{settings_digest} {pickled.digest}".encode()).hexdigest()
            if not files.has(count - 1, stamp):
                waiting.append((count - 1, stamp))
                yield scene, pickled

    if executor is None:
        frames = _drawn(settings, (scene for scene, _ in missing()))
    else:
        frames = render_parallel(executor, settings, (pickled for _, pickled in missing()))
    with contextlib.closing(frames):
        for pixels in frames:
            number, stamp = waiting.popleft()
            files.write(number, stamp, pixels)
            tick(number + 1)
    if files.path(count).exists():
        message = f"record: {files.path(count)} and any frames after it are left from an earlier recording"
        warnings.warn(message, P3dWarning, stacklevel=3)


def _drawn(settings: CanvasSettings, scenes: Iterable[Scene]) -> Generator[Bytes, None, None]:
    with settings.canvas() as canvas:
        for scene in scenes:
            yield canvas._draw_views(scene, settings.rendering)


def _guarded(frames: Iterable[T], file: Path, inputs: Inputs) -> Iterator[T]:
    """Stops at the first frame that reads the file which the clip would replace."""
    output = FileSet([file])
    for frame in frames:
        inputs.check("record", output)
        yield frame
    # A sound may first be read after the last frame.
    inputs.check("record", output)


def _counted(frames: Iterable[T], tick: Callable[[float], None]) -> Iterator[T]:
    for done, frame in enumerate(frames, 1):
        tick(done)
        yield frame


def _pixel_formats(soundtrack: "Soundtrack") -> dict[str, _Format]:
    from p3d._formats import clips, video

    return {
        # Browsers slow down a GIF whose frames last less than two hundredths of a second.
        ".gif": _Format(clips.write_gif, highest_fps=50),
        # They show a frame of 10 ms or less for 100 ms.
        ".webp": _Format(clips.write_webp, highest_fps=90),
        ".png": _Format(clips.write_png, highest_fps=90),
        ".mp4": _Format(
            lambda path, frames, fps, seconds: video.write_mp4(path, frames, fps, soundtrack.of_clip),
            has_sound=True,
        ),
    }
