"""Shader programs. Each variant is compiled with the flags of what its batches need, and does nothing else."""

import functools
import re
from collections.abc import Container, Hashable
from importlib import resources
from typing import Any, NamedTuple

import moderngl

from p3d import P3dError
from p3d_gl._shader_text import parse

VIEW_BLOCK, DRAW_BLOCK, MAPS_BLOCK = range(3)
IMAGE_UNIT, SHADOW_UNIT = range(2)
_MOST_KEPT = 256
# Drivers write a place as 0:12(5), 0(12) or 0:12:.
_PLACE = re.compile(r"^(?:ERROR: )?\d+[:(](\d+)\)?(?:\(\d+\))?\s*:\s*(.*)", re.M)
_OWN_FIRST_LINE = 100_000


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
