"""Rendering a recording's frames on an executor.

An executor does not tell which worker gets a task. So a blob is sent with the first frame that needs it, and a
worker that lacks one refuses its frame, which is then sent again with all its blobs.

Nor does it tell how many workers it has. They are counted as they answer, and more tasks than that are kept in
flight, so that an idle worker gets one and is counted too.
"""

import itertools
import os
import uuid
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass, replace

from p3d._output.canvas import CanvasSettings
from p3d._output.scene_pickle import Pickled
from p3d._output.worker import FrameTask, draw
from p3d_core._errors import P3dError
from p3d_core._geometry.arrays import Bytes

_FRAMES_PER_WORKER = 2


@dataclass(slots=True, eq=False)
class _PendingFrame:
    pickled: Pickled
    task: FrameTask
    refused: bool = False
    pixels: Bytes | None = None


def render_parallel(
    executor: Executor, settings: CanvasSettings, scenes: Iterable[Pickled]
) -> Generator[Bytes, None, None]:
    """Each scene's pixels, in order. Only a few scenes for each worker are read ahead."""
    recording, numbered = uuid.uuid4().hex, enumerate(scenes)
    sent: set[str] = set()
    queue: deque[_PendingFrame] = deque()
    running: dict[Future[tuple[str, Bytes | None]], _PendingFrame] = {}
    # By worker, the frame that is bringing it all its blobs.
    resends: dict[str, _PendingFrame] = {}
    workers: set[str] = set()
    cores = os.cpu_count() or 1
    try:
        while True:
            window = max(cores, _FRAMES_PER_WORKER * len(workers))
            # Finished frames wait behind a slow one without keeping the other workers idle.
            room = min(window - len(running), 2 * window - len(queue))
            for number, pickled in itertools.islice(numbered, max(room, 0)):
                new = {digest: data for digest, data in pickled.blobs.items() if digest not in sent}
                sent.update(new)
                frame = _PendingFrame(
                    pickled,
                    FrameTask(recording, number, settings, pickled.data, frozenset(pickled.blobs), new),
                )
                queue.append(frame)
                running[executor.submit(draw, frame.task)] = frame
            if not queue:
                return
            if queue[0].pixels is None:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    frame = running.pop(future)
                    worker, frame.pixels = future.result()
                    workers.add(worker)
                    if frame.pixels is None:
                        running[executor.submit(draw, _retry(frame, worker, resends))] = frame
                    else:
                        resends = {name: other for name, other in resends.items() if other is not frame}
            while queue and (pixels := queue[0].pixels) is not None:
                yield pixels
                queue.popleft()
    except BrokenExecutor as error:
        raise P3dError(f"record: a worker died, and the executor can't go on ({error})") from error
    finally:
        for future in running:
            future.cancel()


def _retry(frame: _PendingFrame, worker: str, resends: dict[str, _PendingFrame]) -> FrameTask:
    """A new worker may refuse many frames at once. While blobs are on their way to it, each gets one more try."""
    waits = worker in resends and not frame.refused
    frame.refused = True
    if waits:
        # A negative number, so that the first answer is not taken for this call's.
        return replace(frame.task, number=-1 - frame.task.number)
    resends.setdefault(worker, frame)
    return replace(frame.task, blobs=frame.pickled.blobs)
