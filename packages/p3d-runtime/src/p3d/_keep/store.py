"""One game's use of a store. It writes only its own changes, so that it undoes no other copy's."""

from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from p3d._keep.merge import merged
from p3d._keep.migration import fitted, type_name, type_outline
from p3d._keep.store_file import EMPTY, Contents, Damaged, StoreFile
from p3d_core._app.kept_values import STORABLE, from_json, to_json
from p3d_core._errors import AssetError


class Store:
    """For one thread at a time. Trouble goes to `messages`, each once, and does not end the game."""

    def __init__(self, name: str) -> None:
        self.file = StoreFile(name)
        self.messages: deque[str] = deque()
        self.failure = ""
        """Why the last write failed, until one succeeds."""
        self.size = 0
        """The length of the fields' JSON."""
        self._held: dict[str, str] = {}
        """What the game holds, as JSON."""
        self._base: dict[str, str] = {}
        """What it held at the last read or write. The difference is what there is to write."""
        self._types: dict[str, object] = {}
        self._incomplete = False
        self._told: set[str] = set()
        self._replaced: dict[str, str] = {}
        self._backup: Path | None = None

    def load(self, first: Mapping[str, Any]) -> dict[str, str]:
        """Start to keep these fields of a first model. Returns the JSON of those that the store has."""
        try:
            contents = self.file.read()
        except Damaged:
            # The first write sets it aside, under the lock.
            contents = EMPTY
        except OSError as error:
            contents = EMPTY
            self.tell(f"can't read {self.file.path}: {_cause(error)}. The game starts without its kept data")
        texts = {}
        for name, value in first.items():
            self._held.pop(name, None)
            self._base[name], self._types[name] = to_json(value), type_outline(value)
            if name not in contents.values:
                self._incomplete = True
                continue
            stored = from_json(contents.values[name])
            try:
                texts[name] = to_json(fitted(stored, contents.types.get(name), value))
                self._base[name] = contents.values[name]
            except TypeError:
                texts[name] = self._base[name]
                self.tell(
                    f"the kept {name!r} is of type {type_name(stored)}, and the model's is now of type "
                    f"{type_name(value)}, so it starts anew. The old value is in {self.file.path}"
                )
        return texts

    def save(self, values: Mapping[str, object]) -> None:
        """Takes the fields that may have changed, and writes whatever is not yet written."""
        self._hold(values)
        if not (self._incomplete or self._changed()):
            self.failure = ""
            return
        try:
            with self.file.locked():
                self._write(self._read_or_set_aside())
        except (OSError, AssetError) as error:
            self.failure = _cause(error)
            self.tell(f"can't write {self.file.path}: {self.failure}. The game goes on, and tries again")
        else:
            self._base |= self._held
            self.failure, self._incomplete = "", False

    def rebase(self, values: Mapping[str, object]) -> None:
        """The game went back to these values. That is no change to write, unless some change is waiting."""
        waiting = self._changed()
        self._hold(values)
        self._base |= {name: text for name, text in self._held.items() if name not in waiting}

    def tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self.messages.append(message)

    def refuse(self, name: str, cause: object) -> None:
        self.tell(f"can't keep {name!r}: {cause}, so its last good value stays. Keep only {STORABLE}")

    def _hold(self, values: Mapping[str, object]) -> None:
        for name, value in values.items():
            try:
                self._held[name] = to_json(value)
            except TypeError as error:
                self.refuse(name, error)
        self.size = sum(map(len, self._held.values()))

    def _changed(self) -> list[str]:
        return [name for name, text in self._held.items() if text != self._base[name]]

    def _read_or_set_aside(self) -> Contents:
        while True:
            try:
                return self.file.read()
            except Damaged as damage:
                said = f"{self.file.path} is damaged ({damage})"
                try:
                    self.tell(f"{said}: it is set aside as {self.file.set_aside().name}")
                except OSError:
                    self.tell(f"{said}, and is left as it is")
                    raise

    def _write(self, old: Contents) -> None:
        values, types, conflicts = dict(old.values), dict(old.types), {}
        for name, ours in self._held.items():
            base, theirs = self._base[name], old.values.get(name)
            if theirs is not None and ours == base:
                continue
            values[name], types[name] = ours, self._types[name]
            if theirs is not None and theirs != base:
                value, conflict = merged(*map(from_json, (base, ours, theirs)))
                values[name] = to_json(value)
                if conflict:
                    conflicts[name] = theirs
        if conflicts:
            # One file for the run, however often two copies take turns at a field.
            self._replaced |= conflicts
            self._backup = self.file.back_up(
                Contents({**old.values, **self._replaced}, old.types), self._backup
            )
        self.file.write(Contents(values, types))
        for name in conflicts:
            self.tell(
                f"the store had another {name!r} than this game knew of, as it may with a second copy of the game, "
                f"a rewind or a new type. The newer value is kept, and the other is in {self._backup}"
            )


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
