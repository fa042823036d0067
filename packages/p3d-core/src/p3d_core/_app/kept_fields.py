"""The fields of a model that `keep=` names: checking, reading and setting them."""

import copy
import dataclasses
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from p3d_core import checks
from p3d_core._app.kept_values import STORABLE, from_json, to_json


def checked_keep(function: str, keep: object, model: object) -> tuple[str, ...]:
    """The names, each of a field that the model has and that can be stored."""
    if isinstance(keep, str) or not isinstance(keep, Iterable):
        example = keep if isinstance(keep, str) else "best"
        raise TypeError(
            f"{function}: keep must be a list of names, such as [{example!r}], got {checks.describe(keep)}"
        )
    names = tuple(
        dict.fromkeys(checks.instance(function, "each name in keep", name, str, "a string") for name in keep)
    )
    if not names:
        return ()
    known = _field_names(model)
    if known is None:
        raise TypeError(
            f"{function}: keep names fields, so the model must be a dataclass, a named tuple or a dict, "
            f"got {checks.describe(model)}"
        )
    values = fields_of(model, names)
    for name in names:
        if name not in values:
            hint = checks.suggestion(name, (str(other) for other in known if other != name))
            raise ValueError(f"{function}: keep names {name!r}, but the model has no such field{hint}")
        try:
            to_json(values[name])
        except TypeError as error:
            raise TypeError(f"{function}: can't keep {name!r}: {error}. Keep only {STORABLE}") from None
    return names


def fields_of(model: Any, names: Iterable[str]) -> dict[str, Any]:
    """The values of those of the fields that the model has."""
    if isinstance(model, dict):
        return {name: model[name] for name in names if name in model}
    known = _field_names(model) or ()
    return {name: getattr(model, name) for name in names if name in known and hasattr(model, name)}


def with_texts(model: Any, texts: Mapping[str, str]) -> Any:
    """A shallow copy of the model, in which those of the fields that it has are set from JSON."""
    if _field_names(model) is None:
        return model
    # A field that has its value already stays as it is, so that a set has one order in a run and its replay.
    held = fields_of(model, texts)
    values = {name: from_json(texts[name]) for name in held if not _is(held[name], texts[name])}
    if isinstance(model, tuple):
        return model._replace(**values)  # type: ignore[attr-defined]
    changed = copy.copy(model)
    for name, value in values.items():
        if isinstance(model, dict):
            changed[name] = value
        else:
            # Not `dataclasses.replace`, which would run `__post_init__` again, and refuses some kinds of field.
            object.__setattr__(changed, name, value)
    return changed


def _is(value: object, text: str) -> bool:
    try:
        return to_json(value) == text
    except TypeError:
        return False


def _field_names(model: Any) -> Collection[Any] | None:
    if isinstance(model, dict):
        return model.keys()
    if dataclasses.is_dataclass(model):
        return [field.name for field in dataclasses.fields(model)]
    return getattr(model, "_fields", None) if isinstance(model, tuple) else None
