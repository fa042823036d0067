"""The reference, as Markdown, from the docstrings and signatures of the public names."""

import ast
import enum
import inspect
import itertools
import re
import sys
import textwrap
import typing
from collections.abc import Iterator
from functools import cache, cached_property
from types import ModuleType
from typing import Any

import p3d
import p3d.backend
import p3d_gl
import p3d_kits
import p3d_physics
import p3d_raytrace

_NOTICE = (
    "`uv run python -m tools.manual reference` makes this page from the docstrings, which `help()` shows too.\n"
    "The examples take `p3d`, numpy as `np`, and the names on this page as imported."
)

# A name of `p3d` stands under the first heading that has a start of its module's name.
_TOPICS = {
    "3D shapes": "_scene.shape3d _scene.solids _scene.polygons _scene.lines _scene.meshes _scene.groups "
    "_kinds _scene.functional _formats _animation",
    "Colours, materials and textures": "_surface _assets",
    "Light and atmosphere": "_scene.lights _scene.atmosphere _scene.environment _pbr _scene.rendering",
    "Sound": "_sound _scene.speakers",
    "2D shapes": "_scene2d _output.to2d",
    "Cameras, views and picking": "_geometry _scene.fit_camera _scene.view _frame",
    "Input": "_app.computer _app.gamepad _app.events",
    "Apps": "_app _runner",
    "Pictures and clips": "_output _plugins",
    "Errors": "_errors",
}
_TYPES = "Types for annotations"
# A function makes each of these, or only its subclasses are made.
_NOT_CALLED = (
    *(p3d.Shape3d, p3d.Shape2d, p3d.Texture, p3d.App, p3d.Sound, p3d.Panorama),
    *(p3d_physics.BodyState, p3d_physics.Joint),
)
_LONGEST_DEFAULT = 30
_SPECIAL_METHODS = ("__getitem__", "__setitem__")


def pages() -> dict[str, str]:
    """By their paths under docs."""
    extras = {"p3d_gl.Shader": p3d_gl.Shader, "p3d_raytrace.radiance": p3d_raytrace.radiance}
    return {
        "reference/p3d.md": _page(p3d, {**_by_topic(), "From the backends": extras}),
        "reference/kits.md": _page(p3d_kits, {"Names": _public(p3d_kits)}),
        "reference/physics.md": _page(p3d_physics, {"Names": _public(p3d_physics)}),
        "reference/backend.md": _page(p3d.backend, {"Names": _public(p3d.backend)}),
    }


def _public(module: ModuleType) -> dict[str, Any]:
    return {name: getattr(module, name) for name in sorted(module.__all__, key=lambda n: (n.lower(), n))}


def _by_topic() -> dict[str, dict[str, Any]]:
    topics: dict[str, dict[str, Any]] = {title: {} for title in (*_TOPICS, _TYPES)}
    for name, value in _public(p3d).items():
        if typing.get_args(value):
            topics[_TYPES][name] = value
            continue
        home = getattr(value, "__globals__", {}).get("__name__", value.__module__).partition(".")[2]
        titles = [title for title, starts in _TOPICS.items() if home.startswith(tuple(starts.split()))]
        if not titles:
            raise LookupError(f"p3d.{name} has no heading: add {home} to _TOPICS in {__file__}")
        topics[titles[0]][name] = value
    return topics


def _page(module: ModuleType, sections: dict[str, dict[str, Any]]) -> str:
    # Ruff would lay out the examples anew, and the page would then be stale.
    parts = [f"# Reference: {module.__name__}", "<!-- fmt:off -->", _NOTICE, *_prose(module.__doc__)]
    if len(sections) > 1:
        parts.append("\n".join(f"- [{title}](#{_anchor(title)})" for title in sections))
    for title, names in sections.items():
        parts.append(f"## {title}")
        described = {name: value for name, value in names.items() if _has_entry(value)}
        for name, value in described.items():
            parts += [f"### {name}", *(_class(name, value) if inspect.isclass(value) else _call(name, value))]
        if constants := [_constant(module, name) for name in names if name not in described]:
            parts += ["### Constants"] * bool(described) + ["\n".join(constants)]
    return "\n\n".join(parts) + "\n"


def _has_entry(value: object) -> bool:
    return inspect.isclass(value) or inspect.isroutine(value)


def _anchor(title: str) -> str:
    return re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")


def _constant(module: ModuleType, name: str) -> str:
    value = getattr(module, name)
    source, remark = _definition(name, value)
    text = source if typing.get_args(value) else re.sub(r"<([\w.]+): .*?>", r"\1", repr(value))
    return "- `{} = {}`{}".format(name, "…" if "\n" in text else text, remark)


def _definition(name: str, value: object) -> tuple[str, str]:
    """The expression that a module assigns to a name, and its remark."""
    for key, home in list(sys.modules.items()):
        if key.startswith(("p3d.", "p3d_core.")) and vars(home).get(name) is value:
            for statement, after in itertools.pairwise([*_parsed(home).body, None]):
                match statement:
                    case ast.Assign([ast.Name(target)], given) | ast.AnnAssign(ast.Name(target), _, given):
                        if target == name and given:
                            return ast.unparse(given), _remark(after)
    return "", ""


@cache
def _parsed(module: ModuleType) -> ast.Module:
    return ast.parse(inspect.getsource(module))


def _remark(after: ast.stmt | None) -> str:
    """The string that follows an assignment. Python does not keep it as a docstring."""
    match after:
        case ast.Expr(ast.Constant(str(text))):
            return f" – {' '.join(text.split())}"
    return ""


def _call(name: str, function: Any) -> list[str]:
    return [f"`{_signature(name, function)}`", *_prose(function.__doc__)]


def _class(name: str, kind: type) -> Iterator[str]:
    if issubclass(kind, BaseException):
        yield f"A kind of {' and '.join(f'`{base.__name__}`' for base in kind.__bases__)}."
    elif _is_made_by_calling(kind):
        yield f"`{_signature(name, kind)}`"
    yield from _prose(kind.__doc__)
    ours = [base for base in reversed(kind.__mro__) if base.__module__.startswith("p3d")]
    listed = [base for base in ours if base is not kind and _is_public(base)]
    if listed and not issubclass(kind, BaseException):
        yield f"It is a kind of `{listed[-1].__name__}`."
        ours = [base for base in ours if base not in listed]
    fields = {field: entry for base in ours for field, entry in _fields(base)}
    if fields:
        yield "\n".join(fields.values())
    for key, member in {key: member for base in ours for key, member in vars(base).items()}.items():
        if key.startswith("_") and not (key in _SPECIAL_METHODS and member.__doc__):
            continue
        if hasattr(member, "__wrapped__") and any(hasattr(base, key) for base in listed):
            continue
        if isinstance(member, property | cached_property):
            yield from (f"**`{name}.{key}`**", *_prose(member.__doc__))
        elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            yield from (f"**`{_signature(f'{name}.{key}', getattr(kind, key))}`**", *_prose(member.__doc__))


def _is_made_by_calling(kind: type) -> bool:
    if issubclass(kind, enum.Enum) or getattr(kind, "_is_protocol", False):
        return False
    if not any(inspect.isfunction(getattr(kind, maker)) for maker in ("__init__", "__new__")):
        return False
    return kind not in _NOT_CALLED


def _is_public(kind: type) -> bool:
    return any(
        vars(module).get(kind.__name__) is kind for module in (p3d, p3d.backend, p3d_kits, p3d_physics)
    )


def _fields(kind: type) -> Iterator[tuple[str, str]]:
    """The annotated attributes, with their remarks."""
    [definition] = ast.parse(textwrap.dedent(inspect.getsource(kind))).body
    assert isinstance(definition, ast.ClassDef)
    for statement, after in itertools.pairwise([*definition.body, None]):
        if isinstance(statement, ast.AnnAssign) and not (name := ast.unparse(statement.target)).startswith(
            "_"
        ):
            yield name, f"- `{name}: {ast.unparse(statement.annotation)}`{_remark(after)}"


def _signature(name: str, function: Any) -> str:
    """Without annotations, which mostly name private aliases."""
    signature = inspect.signature(function)
    parameters = [
        each.replace(annotation=each.empty, default=_shown(each.default))
        for each in signature.parameters.values()
        if each.name != "self" and not each.name.startswith("_")
    ]
    return f"{name}{signature.replace(parameters=parameters, return_annotation=signature.empty)}"


class _Verbatim(str):
    def __repr__(self) -> str:
        return str(self)


def _shown(default: object) -> object:
    if default is inspect.Parameter.empty:
        return default
    names = [name for name, value in _public(p3d).items() if value is default]
    if names:
        return _Verbatim(names[0])
    if isinstance(default, enum.Enum):
        return _Verbatim(f"{type(default).__name__}.{default.name}")
    text = repr(tuple(default) if isinstance(default, tuple) else default).replace("mappingproxy({})", "{}")
    # The text of a function has its address, which differs from run to run.
    return _Verbatim("…" if "<" in text or len(text) > _LONGEST_DEFAULT else text)


def _prose(docstring: str | None) -> Iterator[str]:
    """Paragraphs, with each run of examples as one block."""
    paragraphs = inspect.cleandoc(docstring or "").split("\n\n")
    for is_example, run in itertools.groupby(paragraphs, lambda paragraph: paragraph.startswith(">>>")):
        if text := "\n\n".join(run):
            yield f"```pycon\n{text}\n```" if is_example else text
