"""How a world gets a running engine in just its own state.

A `History` is a checkpoint, and the calls that the engine has had since. The newest one hands its engine on, so
play copies nothing. Any other gets a new engine, by restoring the checkpoint and making the calls again.
"""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

from p3d_physics._adapter import adapter
from p3d_physics._engine import Collider, Engine, Numbers, Snapshot, Stepped

# zstandard is the quicker, but has no wheel for a web page.
if sys.platform == "emscripten":
    from zlib import compress, decompress
else:
    from zstandard import compress, decompress

Call: TypeAlias = tuple[Any, ...]
"""The name of a method of `Engine`, then its arguments."""

# Rough costs in microseconds. They decide only when checkpoints are taken, which changes no result.
_STEP_COST, _BODY_COST, _CALL_COST, _BYTE_COST = 50, 3, 5, 0.002
# A checkpoint is taken when making the calls again would cost this many times as much as taking it.
_PATIENCE = 10
# But not so often that a minute of kept worlds holds more than about 100 MB of checkpoints.
_BYTES_A_STEP = 28_000
_MOST_ENGINES = 64


@dataclass
class _Past:
    checkpoint: Snapshot | None = None
    calls: list[Call] = field(default_factory=list)
    """Later histories share the list, and append to it."""
    length: int = 0
    """How many of the calls are this history's."""
    steps: int = 0
    cost: float = 0
    """Of making the calls again."""
    own_bytes: int = 0
    """Of the checkpoint before any packing, apart from the meshes that it shares."""
    packed: bool = False
    """Whether those bytes are compressed."""

    def unpacked(self) -> Snapshot | None:
        if self.checkpoint and self.packed:
            return _with_own_pieces(self.checkpoint, decompress)
        return self.checkpoint

    @property
    def checkpoint_cost(self) -> float:
        return _STEP_COST + _BYTE_COST * (self.own_bytes + sum(map(len, (self.checkpoint or ())[1::2])))


class History:
    """Its past may be swapped for another that leads to the same state, and is otherwise never changed."""

    def __init__(self, gravity: Numbers, past: _Past | None = None) -> None:
        self.gravity, self.past = gravity, past or _Past()

    def shorten(self, meshes: Sequence[Collider]) -> None:
        """Take a checkpoint now, if its engine is at hand and that would save time later.

        It is one of many that will be kept, so it is packed, to between a quarter and a third of its size.
        """
        if self.past.cost > self.past.checkpoint_cost and (engine := _take_engine(self)):
            self.past = _checkpoint(engine, meshes, packed=True)
            _keep_engine(self, engine)

    def __reduce__(self) -> tuple[Any, ...]:
        return History, (self.gravity, replace(self.past, calls=self.past.calls[: self.past.length]))


class Run:
    """The engine of a history, on its way to the next. If a call fails, the half-changed engine is dropped."""

    def __init__(self, history: History, meshes: Sequence[Collider]) -> None:
        self._gravity, past, engine = history.gravity, history.past, _take_engine(history)
        if engine is None:
            past = replace(past, calls=past.calls[: past.length])
            engine = adapter()[0](history.gravity, past.unpacked())
            for name, *arguments in past.calls:
                getattr(engine, name)(*arguments)
            # A game that looks ahead in every frame comes back here in every frame.
            if past.cost > past.checkpoint_cost:
                past = _checkpoint(engine, meshes)
        self._past = replace(past)
        self.engine: Engine = engine
        """Only to ask. Every change goes through `call`."""

    def call(self, name: str, *arguments: Any) -> None:
        getattr(self.engine, name)(*arguments)
        past = self._past
        past.calls.append((name, *arguments))
        past.length += 1
        past.cost += _CALL_COST

    def step(self, dt: float) -> Stepped:
        self.call("step", dt)
        stepped = self.engine.read()
        self._past.steps += 1
        self._past.cost += _STEP_COST + _BODY_COST * len(stepped.slots)
        return stepped

    def finish(self, meshes: Sequence[Collider]) -> History:
        """Right after a step."""
        past = self._past
        if past.cost > _PATIENCE * past.checkpoint_cost and past.steps * _BYTES_A_STEP > past.own_bytes:
            past = _checkpoint(self.engine, meshes)
        history = History(self._gravity, past)
        _keep_engine(history, self.engine)
        return history


def _checkpoint(engine: Engine, meshes: Sequence[Collider], packed: bool = False) -> _Past:
    snapshot = engine.snapshot(meshes)
    kept = _with_own_pieces(snapshot, _packed) if packed else snapshot
    return _Past(kept, own_bytes=sum(map(len, snapshot[::2])), packed=packed)


def _packed(piece: bytes) -> bytes:
    # The compressor's result holds on to room for the whole input, which a copy gives back.
    return bytes(memoryview(compress(piece, level=1)))


def _with_own_pieces(snapshot: Snapshot, change: Callable[[bytes], bytes]) -> Snapshot:
    return tuple(piece if index % 2 else change(piece) for index, piece in enumerate(snapshot))


# Kept apart from the worlds, so that keeping many worlds does not keep many engines.
_engines: WeakKeyDictionary[History, tuple[int, Engine]] = WeakKeyDictionary()
_lock = threading.Lock()


def drop_engines() -> None:
    """Free their memory. Any history can still get a new one."""
    with _lock:
        _engines.clear()


def _take_engine(history: History) -> Engine | None:
    with _lock:
        process, engine = _engines.pop(history, (None, None))
    # An engine's thread does not survive a fork.
    return engine if process == os.getpid() else None


def _keep_engine(history: History, engine: Engine) -> None:
    with _lock:
        _engines[history] = os.getpid(), engine
        if len(_engines) > _MOST_ENGINES:
            del _engines[next(iter(_engines))]
