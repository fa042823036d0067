"""Everything public, as text. After a change that is meant, write `public.txt` again with

    uv run --group dev python tests/api/listing.py

Annotations and the names of private classes are left out, so the text is the same for every Python and numpy.
"""

import argparse
import ast
import contextlib
import dataclasses
import enum
import functools
import importlib
import inspect
import pkgutil
import sys
import tomllib
import typing
from pathlib import Path
from unittest import mock

import numpy as np

import p3d
from p3d._plugins.discovery import BackendInfo
from p3d_core._frame.stats import Stats

RECORD = Path(__file__).with_name("public.txt")
ROOT = Path(__file__).parents[2]

BACKENDS = ["p3d_gl", "p3d_raytrace", "p3d_software", "p3d_svg", "p3d_web"]
MODULES = ["p3d", "p3d.backend", "p3d.backend.conformance", "p3d_kits", "p3d_physics", *BACKENDS]
PROTOCOLS = ["call", "contains", "enter", "exit", "getitem", "iter", "len", "setitem"]
OPERATORS = ["add", "radd", "sub", "rsub", "mul", "rmul", "truediv", "rtruediv", "neg", "and"]
SPECIAL = {f"__{name}__" for name in PROTOCOLS + OPERATORS}


def listing():
    sections = [[f"# {name}", *module_lines(importlib.import_module(name))] for name in MODULES]
    sections.append(["# Values whose classes have no public name"])
    for expression, value in returned().items():
        sections[-1] += [expression + traits(type(value)), *members(type(value), with_fields=True)]
    sections.append(["# Commands"])
    for start in commands():
        sections[-1] += command_lines(parser_of(start))
    return "\n\n".join("\n".join(lines) for lines in sections) + "\n"


def returned():
    return {
        "backends()[0]": BackendInfo("", True, ""),
        "Canvas.stats": Stats(),
        "Gamepad.buttons": p3d.Gamepad().buttons,
        "Gamepad.left_stick": p3d.Gamepad().left_stick,
        "Keyboard.keys": p3d.Keyboard().keys,
        "Shape2d.polygons()[0]": p3d.square(p3d.red, 1).polygons()[0],
        "Shape3d.polygons()[0]": p3d.cube(p3d.red, 1).polygons()[0],
    }


def module_lines(module):
    """By what the module holds and not by `__all__`, so that a stray import shows."""
    inner = (found.name for found in pkgutil.iter_modules(getattr(module, "__path__", [])))
    yield from (f"module {name}" for name in sorted(inner) if not name.startswith("_"))
    for name, value in sorted(vars(module).items()):
        if name.startswith("_") or inspect.ismodule(value):
            continue
        if kinds := typing.get_args(value):
            plain = not any(map(typing.get_args, kinds))
            yield f"{name} = {' | '.join(sorted(kind.__name__ for kind in kinds)) if plain else '<type>'}"
        elif isinstance(value, type):
            yield f"class {name}{constructor(value)}{traits(value)}"
            yield from members(value)
        elif callable(value):
            yield name + signature(value)
        elif hasattr(value, "api_version"):
            yield name
            yield from members(type(value))
        else:
            yield f"{name} = {shown(value)}"


def constructor(kind):
    if issubclass(kind, enum.Enum) or getattr(kind, "_is_protocol", False):
        return ""
    for base in own_bases(kind):
        for name in ("__init__", "__new__"):
            if name in vars(base):
                return signature(getattr(base, name), skip=1)
    return ""


def traits(kind):
    """What it can be used as: its public bases, and whether `dataclasses.replace` works on it."""
    public = [base for base in kind.__mro__[1:] if base.__module__ in ("builtins", "enum") or is_public(base)]
    found = [base.__name__ for base in public if base not in (object, BaseException)]
    if dataclasses.is_dataclass(kind):
        found.append("frozen dataclass" if kind.__dataclass_params__.frozen else "dataclass")
    if getattr(kind, "_is_protocol", False):
        found.append("protocol")
    return f"  [{', '.join(found)}]" if found else ""


def is_public(kind):
    return any(getattr(sys.modules.get(name), kind.__name__, None) is kind for name in MODULES)


def own_bases(kind):
    package = kind.__module__.partition(".")[0]
    return [base for base in kind.__mro__ if base.__module__.startswith(("p3d", package))]


def members(kind, with_fields=False):
    """Fields in their order, then the rest by name. Those of the constructor are left out unless `with_fields`."""
    if issubclass(kind, enum.Enum):
        return [f"    .{member.name} = {member.value!r}" for member in kind]
    fields = getattr(kind, "_fields", ())
    if dataclasses.is_dataclass(kind):
        fields = [field.name for field in dataclasses.fields(kind) if field.init]
    found = {}
    for base in reversed(own_bases(kind)):
        found |= dict.fromkeys(attributes(base), "")
        for name, member in vars(base).items():
            if isinstance(member, property | functools.cached_property) or inspect.ismemberdescriptor(member):
                found[name] = ""
            elif isinstance(member, staticmethod | classmethod):
                found[name] = signature(getattr(base, name)) + "  [of the class]"
            elif inspect.isfunction(member):
                found[name] = signature(member, skip=1)
            elif not name.startswith("_") and name not in fields:
                found[name] = "" if hasattr(member, "__get__") else f" = {shown(member)}"
    # The suite's own tests may grow and change.
    rest = [name for name in sorted(found) if name not in fields and not name.startswith("test_")]
    names = [*(fields if with_fields else ()), *rest]
    return [f"    .{name}{found.get(name, '')}" for name in names if name[0] != "_" or name in SPECIAL]


def attributes(kind):
    """The names that a class declares, or that its methods assign to `self`."""
    for node in ast.parse(inspect.getsource(sys.modules[kind.__module__])).body:
        if isinstance(node, ast.ClassDef) and node.name == kind.__name__:
            yield from (line.target.id for line in node.body if isinstance(line, ast.AnnAssign))
            for part in ast.walk(node):
                stored = isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store)
                if stored and ast.unparse(part.value) == "self":
                    yield part.attr


class Verbatim(str):
    __repr__ = str.__str__


def signature(function, skip=0):
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        found = inspect.signature(function, annotation_format=Format.FORWARDREF)
    else:
        found = inspect.signature(function)
    bare = [
        each.replace(
            annotation=each.empty,
            default=each.empty if each.default is each.empty else Verbatim(shown(each.default)),
        )
        for each in list(found.parameters.values())[skip:]
        if not each.name.startswith("_")
    ]
    return str(inspect.Signature(bare, __validate_parameters__=False))


def shown(value):
    """As `repr`, but with no address, no private name and no order that changes from run to run."""
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if dataclasses.is_dataclass(value):
        fields = [field for field in dataclasses.fields(value) if not field.name.startswith("_")]
        changed = [field.name for field in fields if getattr(value, field.name) != field.default]
        parts = [f"{name}={shown(getattr(value, name))}" for name in changed]
        return f"{type(value).__name__}({', '.join(parts)})"
    if isinstance(value, tuple):
        return f"({', '.join(map(shown, value))})"
    if isinstance(value, set | frozenset):
        return f"{{{', '.join(sorted(map(shown, value)))}}}"
    if isinstance(value, typing.Mapping):
        return repr(dict(value))
    if callable(value):
        return "<function>"
    if isinstance(value, np.ndarray):
        return f"<array {value.shape}>"
    return "<object>" if " at 0x" in repr(value) else repr(value)


def commands():
    for project in sorted([*ROOT.glob("packages/*/pyproject.toml"), ROOT / "apps" / "pyproject.toml"]):
        scripts = tomllib.loads(project.read_text("utf-8"))["project"].get("scripts", {})
        yield from (pkgutil.resolve_name(scripts[name]) for name in sorted(scripts))
    yield pkgutil.resolve_name("p3d.backend.conformance.__main__:_main")


def parser_of(start):
    """The parser of a command, which is stopped as it begins to read its arguments."""
    stop = mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit)
    with stop as parse, contextlib.suppress(SystemExit):
        start()
    return parse.call_args.args[0]


def command_lines(parser, name=None):
    name, inner = name or parser.prog, {}
    yield name
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            inner = action.choices
        elif action.dest != "help":
            words = [*action.option_strings]
            if action.nargs != 0:
                value = "|".join(map(str, action.choices or ())) or action.metavar or action.dest.upper()
                words += value if isinstance(value, tuple) else [value]
                words += [f"= {shown(action.default)}"] if action.default not in (None, []) else []
            yield "    " + " ".join(words) + "  [required]" * bool(action.required and action.option_strings)
    for word, command in inner.items():
        yield from command_lines(command, f"{name} {word}")


if __name__ == "__main__":
    RECORD.write_text(listing(), "utf-8", newline="\n")
