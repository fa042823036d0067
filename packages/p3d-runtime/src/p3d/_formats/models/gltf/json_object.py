"""The objects of a glTF file's JSON, whose fields are read with checks."""

import json
import math
from typing import Any

from p3d._formats.models.imported_mesh import BadModel

_REQUIRED: Any = object()


class JsonObject:
    """A JSON object, with the path that names it in errors."""

    def __init__(self, path: str, fields: object) -> None:
        if not isinstance(fields, dict):
            raise BadModel(f"{path or 'its JSON'} must be an object")
        self.path, self.fields = path, fields

    def __contains__(self, name: str) -> bool:
        return self.fields.get(name) is not None

    def _get(self, name: str, default: Any, fits: Any, wanted: str) -> Any:
        if name not in self and default is not _REQUIRED:
            return default
        if not fits(value := self.fields.get(name)):
            raise BadModel(
                f"{self._path(name)} must be {wanted}, but is {'missing' if value is None else json.dumps(value)[:60]}"
            )
        return value

    def _path(self, name: str) -> str:
        return f"{self.path}.{name}".lstrip(".")

    def whole(self, name: str, default: int = _REQUIRED) -> int:
        return int(self._get(name, default, _is_whole, "a whole number of 0 or more"))

    def wholes(self, name: str) -> list[int]:
        values = self._get(name, [], _are_whole, "a list of indices")
        return list(map(int, values))

    def number(self, name: str, default: float) -> float:
        return float(self._get(name, default, _is_number, "a finite number"))

    def numbers(self, name: str, *default: float) -> list[float]:
        def fits(value: object) -> bool:
            return isinstance(value, list) and len(value) == len(default) and all(map(_is_number, value))

        return list(map(float, self._get(name, default, fits, f"{len(default)} finite numbers")))

    def text(self, name: str, default: str = _REQUIRED) -> str:
        return str(self._get(name, default, lambda value: isinstance(value, str), "a string"))

    def flag(self, name: str, default: bool = False) -> bool:
        return bool(self._get(name, default, lambda value: value in (True, False), "true or false"))

    def child(self, *names: str) -> "JsonObject":
        """The object that these names lead to, or an empty one."""
        item = self
        for name in names:
            item = JsonObject(item._path(name), item.fields[name] if name in item else {})
        return item

    def hints(self) -> "JsonObject":
        """What `save` wrote that glTF has no word for. Other programs put anything in `extras`."""
        extras = self.fields.get("extras")
        return self.child("extras", "p3d") if isinstance(extras, dict) else JsonObject(self.path, {})

    def entries(self, name: str) -> list[Any]:
        return list(self._get(name, [], lambda value: isinstance(value, list), "a list"))

    def children(self, name: str) -> list["JsonObject"]:
        return [JsonObject(f"{self._path(name)}[{k}]", each) for k, each in enumerate(self.entries(name))]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e38


def _is_whole(value: Any) -> bool:
    return _is_number(value) and value >= 0 and value == math.floor(value)


def _are_whole(values: object) -> bool:
    return isinstance(values, list) and all(map(_is_whole, values))
