"""Shader programs. Each variant is compiled with the flags of what its batches need, and does nothing else."""

import functools
import re
from collections.abc import Container, Hashable
from importlib import resources
from typing import Any, NamedTuple

import moderngl
import numpy as np

from p3d import P3dError
from p3d_gl._shader import Shader, Value
from p3d_gl._shader_text import parse

VIEW_BLOCK, DRAW_BLOCK, MAPS_BLOCK = range(3)
IMAGE_UNIT, SHADOW_UNIT = range(2)
_MOST_KEPT = 256
# Drivers write a place as 0:12(5), 0(12) or 0:12:.
_PLACE = re.compile(r"^(?:ERROR: )?\d+[:(](\d+)\)?(?:\(\d+\))?\s*:\s*(.*)", re.M)
_OWN_FIRST_LINE = 100_000
_NUMBER_KINDS = {"f": np.float32, "d": np.float64, "i": np.int32, "I": np.uint32}
_SAMPLER_2D = 0x8B5E
_MATRIX_ROWS = {
    0x8B5A: 2,
    0x8B5B: 3,
    0x8B5C: 4,
    0x8B65: 3,
    0x8B66: 4,
    0x8B67: 2,
    0x8B68: 4,
    0x8B69: 2,
    0x8B6A: 3,
}


class Variant(NamedTuple):
    flags: tuple[str, ...]
    custom: str | None
    """The text of a `Shader`."""


@functools.cache
def source(name: str) -> str:
    return (resources.files("p3d_gl") / "glsl" / name).read_text("utf-8")


class Programs:
    def __init__(self, gl: Any) -> None:
        self._gl = gl
        self._made: dict[Variant, Any] = {}

    def get(self, variant: Variant) -> Any:
        if variant not in self._made:
            self._made[variant] = self._compile(variant)
        return self._made[variant]

    def trim(self, used: Container[Hashable] = (), most: int = _MOST_KEPT) -> None:
        """Programs outlast their batches, since compiling is slow, but a text for each frame must not pile up."""
        if len(self._made) > most:
            for variant in [each for each in self._made if each not in used]:
                self._made.pop(variant).release()

    def _compile(self, variant: Variant) -> Any:
        custom = None if variant.custom is None else parse(variant.custom)
        header = "#version 330 core" if custom is None else custom.header
        flags = [f"#define P3D_{flag}" for flag in variant.flags]

        def stage(header: str, varying: str, *names: str) -> str:
            files = map(source, ("blocks.glsl", "varyings.glsl", *names))
            return "\n".join(
                [header, f"#line {_OWN_FIRST_LINE}", *flags, f"#define P3D_VARYING {varying}", *files]
            )

        vertex = stage(header.partition("\n")[0], "out", "surface.vert")
        fragment = stage(header, "in", "texture.glsl", "light.glsl", "surface.frag")
        if custom is not None:
            fragment += f"\n{custom.glue}\n#line 1\n{custom.body}"
        try:
            program = self._gl.program(vertex_shader=vertex, fragment_shader=fragment)
        except moderngl.Error as error:
            if variant.custom is None:
                raise
            raise P3dError(_explained(str(error), variant.custom)) from None
        for name, index in (("p3d_View", VIEW_BLOCK), ("p3d_Draw", DRAW_BLOCK), ("p3d_Maps", MAPS_BLOCK)):
            if (block := program.get(name, None)) is not None:
                block.binding = index
        if (shadows := program.get("p3d_shadows", None)) is not None:
            shadows.value = SHADOW_UNIT
        # A user's uniforms that the compiler kept, each with the value that it has if none is given.
        found = [program.get(name, None) for name in (custom.uniforms if custom else ())]
        program.extra = [(each, each.read()) for each in found if isinstance(each, moderngl.Uniform)]
        return program


def _explained(log: str, text: str) -> str:
    lines, errors = text.replace("\r\n", "\n").split("\n"), []
    for number, message in _PLACE.findall(log):
        if int(number) < _OWN_FIRST_LINE and not message.startswith("warning"):
            line = min(max(int(number), 1), len(lines))
            errors.append(f"line {line}: {message}\n    {lines[line - 1].strip()}")
    details = "\n".join(errors) or log.strip()
    return f"Shader: the GLSL does not compile: {details}".replace("p3d_main", "main")


def uniform_bytes(program: Any, shader: Shader) -> tuple[tuple[Any, bytes], ...]:
    """Every uniform of the user's, so that none keeps the value that another shape gave it."""
    given, is_array = dict(shader._values), parse(shader._text).uniforms
    return tuple(
        (each, _packed(each, given[each.name], is_array[each.name]) if each.name in given else default)
        for each, default in program.extra
    )


def _packed(uniform: Any, value: Value, is_array: bool) -> bytes:
    (shape, numbers), name, size = value, uniform.name, uniform.dimension
    if uniform.gl_type == _SAMPLER_2D:
        raise TypeError(f"Shader: the uniform {name} takes no value: a sampler2D is the shape's own texture")
    array, kind = np.array(numbers), _NUMBER_KINDS[uniform.fmt[-1]]
    # A compiler may drop the end of an array, if nothing reads it.
    needed = size * uniform.array_length
    if len(array) != needed and not (is_array and len(array) > needed):
        count = "one number" if needed == 1 else f"{needed} numbers"
        raise TypeError(f"Shader: the uniform {name} takes {count}, got {len(array)}")
    array = array[:needed]
    if kind in (np.int32, np.uint32):
        limits = np.iinfo(kind)  # type: ignore[type-var]
        if (array % 1).any() or array.min() < limits.min or array.max() > limits.max:
            raise TypeError(
                f"Shader: the uniform {name} takes whole numbers from {limits.min} to {limits.max}, "
                f"got {np.reshape(numbers, shape).tolist()}"
            )
    if rows := _MATRIX_ROWS.get(uniform.gl_type):
        array = array.reshape(-1, rows, size // rows).swapaxes(1, 2)
    with np.errstate(over="ignore"):
        return array.astype(kind).tobytes()
