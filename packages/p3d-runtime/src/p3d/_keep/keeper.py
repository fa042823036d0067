"""The game loop's side of kept data: it notices changes, and has them written while the game goes on."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import Any

from p3d._keep.migration import type_name
from p3d._keep.snapshots import is_constant, restored, snapshot
from p3d._keep.store import Store
from p3d._system.background import BackgroundWorker
from p3d_core._app.apps import App
from p3d_core._app.kept_fields import fields_of, with_texts
from p3d_core._app.kept_values import to_json
from p3d_core._app.program import Program
from p3d_core._errors import warn

_PAUSE_SECONDS = 0.5
# A large store is written less often, so that it takes a small share of the time.
_BYTES_A_SECOND = 500_000
# Up to this size, copying the fields costs little enough to do it after every step.
_SMALL_BYTES = 20_000


class Keeper:
    """Keeps a running game's fields. With the values of a replay, it starts from those and uses no store."""

    def __init__(self, replayed: Mapping[str, str] | None) -> None:
        self._replayed, self._worker = replayed, BackgroundWorker("p3d-keep")
        self._store: Store | None = None
        self._types: dict[str, str] = {}
        """The kept fields, and what the first model holds in each."""
        self._model: Any = None
        self._uncopied = False
        """Whether the model is between two steps, and may hold something that `_copies` lacks."""
        self._copies: dict[str, object] = {}
        self._unsent: dict[str, object] = {}
        self._due = -math.inf

    def load(self, program: Program, model: Any) -> Any:
        """The model with its kept values, at the start or after a reload, which reads only newly kept fields."""
        self.flush()
        starts = model is program.model
        first = fields_of(program.model, program.keep) if isinstance(program, App) else {}
        if self._replayed is not None:
            model = with_texts(model, self._replayed) if starts and self._replayed else model
        elif isinstance(program, App) and program.store and first:
            model = self._open(program.store, first, model, starts)
        else:
            self._store = None
        self.note(model)
        self.flush()
        return model

    def texts(self) -> Mapping[str, str]:
        """Right after the first `load`: the JSON of each kept field, for a replay to begin with."""
        if self._replayed is not None:
            return self._replayed
        return {name: to_json(value) for name, value in fields_of(self._model, self._types).items()}

    @contextlib.contextmanager
    def updating(self) -> Iterator[None]:
        """A step that fails may leave the model half changed, so the copies from before it are what is kept."""
        self._uncopied = False
        try:
            yield
        except SystemExit:
            self._uncopied = True
            raise

    def note(self, model: Any) -> None:
        """Call after each step."""
        self._model, self._uncopied = model, True
        if self._store:
            self._copy(self._store, mutable=self._store.size <= _SMALL_BYTES)

    def rewound(self, model: Any) -> None:
        """Call before playing on from an earlier model. What the later one had stays until the game changes it."""
        if store := self._store:
            self._send(store)
            self._model, self._uncopied = model, True
            copies = self._take(store)
            self._worker.submit(lambda: store.rebase(restored(copies)))

    def poll(self, now: float) -> None:
        """Call in each frame. It never waits for the disk, where there are threads."""
        store = self._store
        if store is None or now < self._due or self._worker.busy:
            return
        self._report(store)
        if self._unsent or store.failure or (self._uncopied and store.size > _SMALL_BYTES):
            self._due = now + max(_PAUSE_SECONDS, store.size / _BYTES_A_SECOND)
            self._send(store)

    def flush(self) -> None:
        """Write now, and wait for it."""
        if store := self._store:
            self._send(store)
            self._worker.wait()
            self._report(store)

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self._worker.close()
        if self._store and self._store.failure:
            warn(f"the latest changes are not kept in {self._store.file.path}: {self._store.failure}")

    def _open(self, name: str, first: Mapping[str, Any], model: Any, starts: bool) -> Any:
        store = self._store if self._store and self._store.file.name == name else Store(name)
        known = self._types if store is self._store and not starts else {}
        types = {field: type_name(value) for field, value in first.items()}
        texts = store.load({field: first[field] for field in first if known.get(field) != types[field]})
        self._store, self._types, self._copies = store, types, {}
        return with_texts(model, texts)

    def _copy(self, store: Store, mutable: bool) -> None:
        values = fields_of(self._model, self._types)
        for name in self._types.keys() - values.keys():
            store.tell(f"can't keep {name!r} while the model has no such field, so its last value stays")
        for name, value in values.items():
            last = self._copies.get(name, self)
            if value is last or not (mutable or is_constant(value)):
                continue
            try:
                taken = snapshot(value, last)
            except Exception:  # Whatever a `__reduce__` raises.
                store.refuse(name, "it holds something that can't be copied")
                continue
            if taken is not last:
                self._copies[name] = self._unsent[name] = taken
        self._uncopied = not mutable

    def _take(self, store: Store) -> dict[str, object]:
        if self._uncopied:
            self._copy(store, mutable=True)
        copies, self._unsent = self._unsent, {}
        return copies

    def _send(self, store: Store) -> None:
        copies = self._take(store)
        self._worker.submit(lambda: store.save(restored(copies)))

    def _report(self, store: Store) -> None:
        while store.messages:
            warn(store.messages.popleft())
