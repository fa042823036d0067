"""Drawing a recording's frames on a thread of an executor, which may be on another machine."""

import threading
import uuid
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass

from p3d._output.canvas import CanvasSettings
from p3d._output.scene_pickle import unpickle
from p3d._system.progress import progress_hidden
from p3d_core._geometry.arrays import Bytes

# Blobs that the last frame did not show are kept up to this size, for clips that come back to them.
_SPARE_BYTES = 64_000_000

_local = threading.local()


@dataclass(frozen=True, slots=True)
class FrameTask:
    recording: str
    number: int
    """It keeps equal frames apart on an executor that merges equal calls."""
    settings: CanvasSettings
    views: bytes
    needs: frozenset[str]
    blobs: Mapping[str, bytes]
    """The needed blobs that are sent with this task."""


def draw(task: FrameTask) -> tuple[str, Bytes | None]:
    """This worker's name, and the frame's pixels, or `None` if the worker lacks a blob."""
    state: _WorkerState | None = getattr(_local, "state", None)
    if state is None or state.recording != task.recording:
        if state is not None:
            del _local.state
            state.canvas.close()
        state = _local.state = _WorkerState(task)
    with progress_hidden():
        return state.name, state.draw(task)


class _WorkerState:
    """What a thread keeps from one frame to the next."""

    def __init__(self, task: FrameTask) -> None:
        self.recording, self.canvas, self.name = task.recording, task.settings.canvas(), uuid.uuid4().hex
        # An LRU cache of each blob with its pickled size.
        self._parts: OrderedDict[str, tuple[object, int]] = OrderedDict()

    def draw(self, task: FrameTask) -> Bytes | None:
        def blob(digest: str) -> object:
            if digest not in self._parts:
                self._parts[digest] = unpickle(task.blobs[digest], blob), len(task.blobs[digest])
            return self._parts[digest][0]

        if not all(digest in self._parts or digest in task.blobs for digest in task.needs):
            return None
        for digest in task.needs:
            blob(digest)
            self._parts.move_to_end(digest)
        spare = sum(size for digest, (_, size) in self._parts.items() if digest not in task.needs)
        while spare > _SPARE_BYTES:
            spare -= self._parts.popitem(last=False)[1][1]
        return self.canvas._draw_views(unpickle(task.views, blob), task.settings.rendering)
