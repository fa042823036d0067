"""Migrating a model to reloaded code, whose classes are new objects."""

import copy
import dataclasses
import functools
import sys
from collections import deque
from collections.abc import Container
from enum import Enum, Flag
from types import FunctionType, MemberDescriptorType, MethodType, SimpleNamespace
from typing import Any

from p3d_core._errors import InvalidState

_NOTHING: Any = object()


def migrate_model(model: Any, old_first: Any, new_first: Any, modules: Container[str]) -> Any:
    """A copy of `model`, made of the classes that `modules` have now. `model` itself is left as it is.

    What the code has added comes from its first model, `new_first`, or from the field's default.
    """
    return _Migrator(modules).migrate(model, new_first, old_first)


class _Migrator:
    def __init__(self, modules: Container[str]) -> None:
        self._modules = modules
        self._done: dict[int, Any] = {}
        self._examples: dict[type, dict[str, Any]] = {}

    def migrate(self, value: Any, initial: Any = _NOTHING, old_initial: Any = _NOTHING) -> Any:
        """`initial` and `old_initial` are at the same place in the new and the old first model."""
        if id(value) not in self._done:
            self._done[id(value)] = self._rebuilt(value, initial, old_initial)
        return self._done[id(value)]

    def _renewed(self, named: Any) -> Any:
        """The class or function that now goes by this one's name."""
        if named.__module__ not in self._modules:
            return named
        try:
            new = functools.reduce(getattr, named.__qualname__.split("."), sys.modules[named.__module__])
        except (AttributeError, KeyError):
            return named
        return new if isinstance(new, type) == isinstance(named, type) else named

    def _rebuilt(self, value: Any, initial: Any, old_initial: Any) -> Any:
        if isinstance(value, type | FunctionType):
            return self._renewed(value)
        if isinstance(value, MethodType):
            return getattr(self.migrate(value.__self__), value.__name__, value)
        if hasattr(type(value), "_p3d_migrated_"):
            # One of p3d's own values, which holds some of the game's.
            return value._p3d_migrated_(self.migrate)
        kind = self._renewed(type(value))
        if isinstance(value, Enum):
            return _member(kind, value)
        if isinstance(value, tuple) and hasattr(value, "_fields") and kind is not type(value):
            fields = self._fields(kind, value, initial, old_initial)
            return kind(**fields)
        if type(value) in (tuple, set, frozenset):
            return kind(self._items(value, initial, old_initial))
        if isinstance(value, list | deque | dict):
            return self._refilled(kind, value, initial, old_initial)
        is_plain = kind.__module__ in self._modules and kind.__new__ is object.__new__
        if not is_plain and kind is not SimpleNamespace:
            return value
        # Known before its fields are, since they may lead back to it.
        new = self._done[id(value)] = kind.__new__(kind)
        for name, item in self._fields(kind, value, initial, old_initial).items():
            object.__setattr__(new, name, item)
        return new

    def _items(self, items: Any, *initials: Any) -> list[Any]:
        rows = [initial if isinstance(initial, list | tuple) else () for initial in initials]
        return [
            self.migrate(item, *(row[index] if index < len(row) else _NOTHING for row in rows))
            for index, item in enumerate(items)
        ]

    def _refilled(self, kind: type, value: Any, initial: Any, old_initial: Any) -> Any:
        new = self._done[id(value)] = copy.copy(value)
        new.clear()
        if kind is not type(value):
            new.__class__ = kind
        if not isinstance(value, dict):
            new.extend(self._items(value, initial, old_initial))
            return new
        first = initial if isinstance(initial, dict) else {}
        before = (
            {self.migrate(k): item for k, item in old_initial.items()}
            if isinstance(old_initial, dict)
            else first
        )
        for old_key, item in value.items():
            key = self.migrate(old_key)
            new[key] = self.migrate(item, first.get(key, _NOTHING), before.get(key, _NOTHING))
        # A key that both first models have was removed by the game, and stays so.
        for key in first:
            if key not in before and key not in new:
                new[key] = self.migrate(first[key])
        return new

    def _fields(self, kind: Any, value: Any, initial: Any, old_initial: Any) -> dict[str, Any]:
        first, before = _attributes(initial) if type(initial) is kind else {}, _attributes(old_initial)
        if first and kind is not SimpleNamespace:
            self._examples.setdefault(kind, first)
        example, declared, held = self._examples.get(kind, {}), _declared(kind), _attributes(value)
        was_declared = _declared(type(value))
        fields = {
            name: self.migrate(item, first.get(name, _NOTHING), before.get(name, _NOTHING))
            for name, item in held.items()
            if name in declared or name not in was_declared
        }
        for name in {**declared, **example, **first}:
            if name in fields or name in before or name in was_declared:
                continue
            if name in first:
                fields[name] = self.migrate(first[name])
            elif declared.get(name):
                fields[name] = declared[name]()
            elif name in example:
                fields[name] = _Migrator(self._modules).migrate(example[name])
            else:
                raise InvalidState(
                    f"the running model has a {kind.__name__} without the new field `{name}`: give it a default"
                )
        return fields


def _member(kind: Any, old: Enum) -> Any:
    if old.name in kind.__members__:
        return kind[old.name]
    try:
        if isinstance(old, Flag) or kind(old.value).name not in type(old).__members__:
            return kind(old.value)
    except ValueError:
        pass
    raise InvalidState(f"the running model holds {kind.__name__}.{old.name}, which is gone: put it back")


def _attributes(value: Any) -> dict[str, Any]:
    if isinstance(value, tuple):
        return dict(zip(getattr(value, "_fields", ()), value, strict=False))
    return {
        **getattr(value, "__dict__", {}),
        **{name: getattr(value, name) for name in _slots(type(value)) if hasattr(value, name)},
    }


def _slots(kind: type) -> list[str]:
    members = (item for base in kind.__mro__ if "__slots__" in vars(base) for item in vars(base).items())
    return [name for name, member in members if isinstance(member, MemberDescriptorType)]


def _declared(kind: Any) -> dict[str, Any]:
    """The fields that a class lists, each with a function that makes its default, or with `None`."""
    if dataclasses.is_dataclass(kind):
        return {
            field.name: _maker(field.default, field.default_factory) for field in dataclasses.fields(kind)
        }
    if issubclass(kind, tuple):
        named: Any = kind
        return {name: _maker(named._field_defaults.get(name, dataclasses.MISSING)) for name in named._fields}
    return {}


def _maker(default: Any, factory: Any = dataclasses.MISSING) -> Any:
    if factory is not dataclasses.MISSING:
        return factory
    return None if default is dataclasses.MISSING else lambda: default
