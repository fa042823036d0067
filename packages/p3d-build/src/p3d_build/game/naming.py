"""The name under which a browser keeps a game's saves. A rebuild keeps it, and the site's address is no part of it."""

import ast
import hashlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

# The keyword that names an app, for each function that makes or opens one. A game comes before its title screen.
_TITLES = {
    "game3d": "title",
    "split3d": "title",
    "big_bang3d": "name",
    "animation3d": "title",
    "picture3d": "title",
    "run_app3d": "title",
}


def written_name(trees: Mapping[str, ast.Module]) -> str | None:
    """The `store` or else the title in the code of these modules, best that of an app which keeps data."""
    found = []
    for tree in trees.values():
        aliases = {each.asname: each.name for each in ast.walk(tree) if isinstance(each, ast.alias)}
        calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
        for call in sorted(calls, key=lambda call: call.lineno):
            function = aliases.get(_last_name(call.func), _last_name(call.func))
            if function not in _TITLES:
                continue
            given = {each.arg: each.value for each in call.keywords}
            value = given.get("store") or given.get(_TITLES[function])
            if name := value and next(_texts(value, [tree, *trees.values()]), None):
                rank = ("store" not in given, "keep" not in given, list(_TITLES).index(function))
                found.append((rank, name))
    return min(found, key=lambda each: each[0])[1] if found else None


def storage_name(name: str | None, target: str, folder: Path) -> str:
    """Strangers' games share a host such as itch.io, and many are a game.py. So one with no name goes by its folder."""
    return f"p3d {target} {name or hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}"


def _last_name(node: ast.expr) -> str:
    return getattr(node, "attr", getattr(node, "id", ""))


def _texts(value: ast.expr, trees: list[ast.Module]) -> Iterator[str]:
    """A string, or those that the modules give to a constant of that name."""
    values: list[ast.expr | None] = [value]
    for statement in (statement for tree in trees for statement in tree.body):
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                values += [statement.value] * (name == _last_name(value))
    return (each.value for each in values if isinstance(each, ast.Constant) and isinstance(each.value, str))
