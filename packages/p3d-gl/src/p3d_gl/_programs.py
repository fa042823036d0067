"""Compiling and keeping a program for each shader variant."""

import re
from collections.abc import Container, Hashable
from typing import Any

import moderngl

from p3d import P3dError
from p3d_gl._shader_text import parse
from p3d_gl._variants import Variant
from p3d_gpu.layout import BLOCK_BINDINGS
from p3d_gpu.shaders import TEXTURE_UNITS, fragment_shader, vertex_shader

_MOST_KEPT = 256
# Drivers write a place as 0:12(5), 0(12) or 0:12:.
_PLACE = re.compile(r"^(?:ERROR: )?\d+[:(](\d+)\)?(?:\(\d+\))?\s*:\s*(.*)", re.M)
_OWN_FIRST_LINE = 100_000


class Programs:
    def __init__(self, gl: Any) -> None:
        self._gl = gl
        self._made: dict[Variant, Any] = {}

    def get(self, variant: Variant) -> Any:
        if variant not in self._made:
            self._made[variant] = self._compile(variant)
        return self._made[variant]

    def trim(self, used: Container[Hashable] = (), most: int = _MOST_KEPT) -> None:
        """Programs outlast their batches, since compiling is slow. Unused ones go only when there are too many."""
        if len(self._made) > most:
            for variant in [each for each in self._made if each not in used]:
                self._made.pop(variant).release()

    def _compile(self, variant: Variant) -> Any:
        custom = None if variant.custom is None else parse(variant.custom)
        header = "#version 330 core" if custom is None else custom.header
        defines = [f"#define P3D_{flag}" for flag in ("FLAT_VARYINGS", *variant.flags)]
        start = "\n".join(["", f"#line {_OWN_FIRST_LINE}", *defines, ""])
        vertex = header.partition("\n")[0] + start + vertex_shader(per_face="LIT_PER_FACE" in variant.flags)
        fragment = header + start + fragment_shader()
        if custom is not None:
            fragment += f"\n{custom.glue}\n#line 1\n{custom.body}"
        try:
            program = self._gl.program(vertex_shader=vertex, fragment_shader=fragment)
        except moderngl.Error as error:
            if variant.custom is None:
                raise
            raise P3dError(_explained(str(error), variant.custom)) from None
        for name, binding in BLOCK_BINDINGS.items():
            if (block := program.get(f"p3d_{name}", None)) is not None:
                block.binding = binding
        for name, unit in TEXTURE_UNITS.items():
            if (sampler := program.get(name, None)) is not None:
                sampler.value = unit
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
