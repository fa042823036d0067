"""The three-way merge of a value that both this game and another have changed."""

from typing import Any

_ABSENT = object()


def merged(base: Any, ours: Any, theirs: Any) -> tuple[Any, bool]:
    """`theirs` with our change from `base`, and whether that replaced a change of theirs."""
    if ours == base:
        return theirs, False
    if theirs in (base, ours, _ABSENT):
        return ours, False
    sides = base, ours, theirs
    if all(isinstance(side, set | frozenset) for side in sides):
        return type(ours)((theirs - (base - ours)) | (ours - base)), False
    if all(isinstance(side, dict) for side in sides):
        entries = {key: merged(*(side.get(key, _ABSENT) for side in sides)) for key in theirs | ours}
        result = {key: value for key, (value, _) in entries.items() if value is not _ABSENT}
        return result, any(conflict for _, conflict in entries.values())
    return ours, True
