"""Carrying a model over to code that has been loaded again, and so has new classes."""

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


def carry_over(model: Any, old_first: Any, new_first: Any, modules: Container[str]) -> Any:
    """A copy of `model`, made of the classes that `modules` have now. `model` itself is left as it is.

    What the code has added comes from its first model, `new_first`, or from the field's default.
    """
    return _Carrier(modules).carry(model, new_first, old_first)


class _Carrier:
    def __init__(self, modules: Container[str]) -> None:
        self._modules = modules
        self._done: dict[int, Any] = {}
        self._examples: dict[type, dict[str, Any]] = {}

    def carry(self, value: Any, twin: Any = _NOTHING, old_twin: Any = _NOTHING) -> Any:
        """`twin` and `old_twin` stand at the value's place in the new first model, and in the old one."""
        if id(value) not in self._done:
            self._done[id(value)] = self._rebuilt(value, twin, old_twin)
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

    def _rebuilt(self, value: Any, twin: Any, old_twin: Any) -> Any:
        if isinstance(value, type | FunctionType):
            return self._renewed(value)
        if isinstance(value, MethodType):
            return getattr(self.carry(value.__self__), value.__name__, value)
        kind = self._renewed(type(value))
        if isinstance(value, Enum):
            return _member(kind, value)
        if isinstance(value, tuple) and hasattr(value, "_fields") and kind is not type(value):
            fields = self._fields(kind, value, twin, old_twin)
            return kind(**fields)
        if type(value) in (tuple, set, frozenset):
            return kind(self._items(value, twin, old_twin))
        if isinstance(value, list | deque | dict):
            return self._refilled(kind, value, twin, old_twin)
        is_plain = kind.__module__ in self._modules and kind.__new__ is object.__new__
        if not is_plain and kind is not SimpleNamespace:
            return value
        # Known before its fields are, since they may lead back to it.
        new = self._done[id(value)] = kind.__new__(kind)
        for name, item in self._fields(kind, value, twin, old_twin).items():
            object.__setattr__(new, name, item)
        return new

    def _items(self, items: Any, *twins: Any) -> list[Any]:
        rows = [twin if isinstance(twin, list | tuple) else () for twin in twins]
        return [
            self.carry(item, *(row[index] if index < len(row) else _NOTHING for row in rows))
            for index, item in enumerate(items)
        ]

    def _refilled(self, kind: type, value: Any, twin: Any, old_twin: Any) -> Any:
        new = self._done[id(value)] = copy.copy(value)
        new.clear()
        if kind is not type(value):
            new.__class__ = kind
        if not isinstance(value, dict):
            new.extend(self._items(value, twin, old_twin))
            return new
        first = twin if isinstance(twin, dict) else {}
        before = (
            {self.carry(k): item for k, item in old_twin.items()} if isinstance(old_twin, dict) else first
        )
        for old_key, item in value.items():
            key = self.carry(old_key)
            new[key] = self.carry(item, first.get(key, _NOTHING), before.get(key, _NOTHING))
        # A key that both first models have was removed by the game, and stays so.
        for key in first:
            if key not in before and key not in new:
                new[key] = self.carry(first[key])
        return new

    def _fields(self, kind: Any, value: Any, twin: Any, old_twin: Any) -> dict[str, Any]:
        first, before = _attributes(twin) if type(twin) is kind else {}, _attributes(old_twin)
        if first and kind is not SimpleNamespace:
            self._examples.setdefault(kind, first)
        example, declared, held = self._examples.get(kind, {}), _declared(kind), _attributes(value)
        was_declared = _declared(type(value))
        fields = {
            name: self.carry(item, first.get(name, _NOTHING), before.get(name, _NOTHING))
            for name, item in held.items()
            if name in declared or name not in was_declared
        }
        for name in {**declared, **example, **first}:
            if name in fields or name in before or name in was_declared:
                continue
            if name in first:
                fields[name] = self.carry(first[name])
            elif declared.get(name):
                fields[name] = declared[name]()
            elif name in example:
                fields[name] = _Carrier(self._modules).carry(example[name])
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
