"""A user's GLSL, fitted into the renderer's own fragment shader with every line where it was."""

import functools
import re
from typing import NamedTuple

_INPUTS = {"uv": "vec2", "position": "vec3", "normal": "vec3", "eye": "vec3", "color": "vec4"}
_FUNCTIONS = ("texel", "lit")
_OLDEST_VERSION = 330

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.S)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)(.*)", re.M)
_NESTED = re.compile(r"\([^(){}]*\)|\{[^(){}]*\}")
_STATEMENT = re.compile(r"[^;\s][^;]*;")
_NAME = re.compile(r"\b[A-Za-z_]\w*")
_DECLARATION = re.compile(r".*?\b(in|out|uniform)\s+(?:(?:low|medium|high)p\s+)?(\w+)\b(.*);", re.S)


class Parsed(NamedTuple):
    header: str
    """The `#version` and `#extension` lines, which must come first."""
    glue: str
    """Declares what the text uses, and defines `vec4 p3d_custom(...)`, which runs it."""
    body: str
    uniforms: dict[str, bool]
    """For each name, whether it is an array."""


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


@functools.lru_cache(256)
def parse(text: str) -> Parsed:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    body = _COMMENT.sub(lambda comment: _blank(comment[0]), text)
    version, extensions = _OLDEST_VERSION, []
    for directive in _DIRECTIVE.finditer(body):
        if directive[1] == "version" and (number := re.search(r"\d+", directive[2])):
            version = max(version, int(number[0]))
        elif directive[1] == "extension":
            extensions.append(directive[0])
        else:
            continue
        body = body[: directive.start()] + _blank(directive[0]) + body[directive.end() :]
    if not re.search(r"\bmain\s*\(", body):
        raise ValueError(
            "Shader: the text has no `void main()`: give the GLSL itself, not the name of a file"
        )

    outline = _outline(body)
    inputs, output = dict(_INPUTS), ""
    uniforms: dict[str, bool] = {}
    for statement in _STATEMENT.finditer(outline):
        if not (declaration := _DECLARATION.fullmatch(statement[0])):
            continue
        role, kind, rest = declaration.groups()
        names = [name[0] for part in re.sub(r"\[.*?\]", "", rest).split(",") if (name := _NAME.search(part))]
        if role == "uniform":
            uniforms |= {name: bool(re.search(rf"^\s*\[|\b{name}\s*\[", rest)) for name in names}
            continue
        start, end = statement.span()
        where = f"Shader: line {body.count(chr(10), 0, start) + 1}"
        if role == "in":
            _check_inputs(where, kind, names)
            inputs.update(dict.fromkeys(names, kind))
        elif output or len(names) != 1 or kind != "vec4":
            raise ValueError(f"{where}: a shader has one output, as in `out vec4 frag_color;`")
        else:
            output = names[0]
        body, outline = (each[:start] + _blank(each[start:end]) + each[end:] for each in (body, outline))
    output = output or "frag_color"
    glue = _glue(inputs, output, {output, *_NAME.findall(outline)})
    body = re.sub(r"\bgl_FragColor\b", output, body)
    return Parsed("\n".join([f"#version {version} core", *extensions]), glue, body, uniforms)


def _outline(body: str) -> str:
    """Only what is declared outside every function, at the same offsets. A `;` follows each block."""

    def hollow(nested: re.Match[str]) -> str:
        return _blank(nested[0][:-1]) + (";" if nested[0][0] == "{" else " ")

    outline, found = _DIRECTIVE.sub(lambda directive: _blank(directive[0]), body), 1
    while found:
        outline, found = _NESTED.subn(hollow, outline)
    # A bracket that never closes is for the compiler to report.
    return re.split(r"[({]", outline)[0]


def _check_inputs(where: str, kind: str, names: list[str]) -> None:
    for name in names:
        if kind != _INPUTS.get(name) and (kind, name) != ("vec3", "color"):
            known = ", ".join(f"{each_kind} {each}" for each, each_kind in _INPUTS.items())
            raise ValueError(f"{where}: there is no input `{kind} {name}`: the inputs are {known}")


def _glue(inputs: dict[str, str], output: str, taken: set[str]) -> str:
    """A name that the text has taken for something of its own is left to it."""
    given = {name: kind for name, kind in inputs.items() if name not in taken}
    parameters = ", ".join(f"{kind} p3d_given_{name}" for name, kind in _INPUTS.items())
    wrappers = (
        "vec4 texel(vec2 at) { return p3d_custom_texel(at); }",
        "vec3 lit(vec3 base, vec3 facing) { return p3d_custom_lit(base, facing); }",
    )
    return "\n".join(
        [
            *(f"{kind} {name};" for name, kind in given.items()),
            *(wrapper for name, wrapper in zip(_FUNCTIONS, wrappers, strict=True) if name not in taken),
            f"vec4 {output} = vec4(0, 0, 0, 1);",
            "void p3d_main();",
            f"vec4 p3d_custom({parameters}) {{",
            *(f"    {name} = {kind}(p3d_given_{name});" for name, kind in given.items()),
            "    p3d_main();",
            f"    return {output};",
            "}",
            # Pictures are drawn upside down, which would turn a normal made from derivatives inwards.
            "#define dFdy(value) (-dFdy(value))",
            "#define main p3d_main",
        ]
    )
