"""Drawing a recording's frames on a thread of an executor, which may be on another machine."""

import threading
import uuid
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass

from p3d._output.canvas import Canvas
from p3d._output.scene_pickle import unpack
from p3d._system.progress import hushed
from p3d_core._geometry.arrays import Bytes
from p3d_core._scene.rendering import Rendering

# Parts that the last frame did not show are kept up to this size, for clips that come back to them.
_SPARE_BYTES = 64_000_000

_here = threading.local()


@dataclass(frozen=True, slots=True)
class Setup:
    """What all the frames of a recording share."""

    size: tuple[int, int]
    backend: str | None
    rendering: Rendering
    antialias: bool
    options: Mapping[str, object]

    def canvas(self) -> Canvas:
        return Canvas(self.size, self.backend, antialias=self.antialias, **self.options)


@dataclass(frozen=True, slots=True)
class Order:
    recording: str
    number: int
    """It keeps equal frames apart on an executor that merges equal calls."""
    setup: Setup
    views: bytes
    needs: frozenset[str]
    parts: Mapping[str, bytes]
    """Those of the needed parts that come along."""


def draw(order: Order) -> Bytes | str:
    """The frame's pixels, or this worker's name if it lacks a part."""
    desk: _Desk | None = getattr(_here, "desk", None)
    if desk is None or desk.recording != order.recording:
        if desk is not None:
            del _here.desk
            desk.canvas.close()
        desk = _here.desk = _Desk(order)
    with hushed():
        return desk.draw(order)


class _Desk:
    """What a thread keeps from one frame to the next."""

    def __init__(self, order: Order) -> None:
        self.recording, self.canvas, self._name = order.recording, order.setup.canvas(), uuid.uuid4().hex
        # Each part with its packed size, the longest unused first.
        self._parts: OrderedDict[str, tuple[object, int]] = OrderedDict()

    def draw(self, order: Order) -> Bytes | str:
        def part(name: str) -> object:
            if name not in self._parts:
                self._parts[name] = unpack(order.parts[name], part), len(order.parts[name])
            return self._parts[name][0]

        if not all(name in self._parts or name in order.parts for name in order.needs):
            return self._name
        for name in order.needs:
            part(name)
            self._parts.move_to_end(name)
        spare = sum(size for name, (_, size) in self._parts.items() if name not in order.needs)
        while spare > _SPARE_BYTES:
            spare -= self._parts.popitem(last=False)[1][1]
        return self.canvas._draw_views(unpack(order.views, part), order.setup.rendering)
