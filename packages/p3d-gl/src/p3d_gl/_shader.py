"""A user's own fragment shader, and the values of its uniforms."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from p3d import Color
from p3d_gl._shader_text import parse

# The shape of a value, and its numbers row by row.
Value = tuple[tuple[int, ...], tuple[float, ...]]


@dataclass(frozen=True, init=False, repr=False)
class Shader:
    """Colours a shape with your own GLSL. Give it with `shape.material(shader=...)`; other backends ignore it.

    `main` sets `vec4 frag_color`, with straight alpha. It may read `vec2 uv`, `vec3 position` and `vec3 normal`
    (both in the world), `vec3 eye` and `vec4 color`, and call `vec4 texel(vec2 uv)` for the shape's texture and
    `vec3 lit(vec3 color, vec3 normal)` for the view's lights. Colours run from 0 to 1. A whole shader, with its
    own `#version`, `in` and `out` lines, works too.

    Each keyword sets a uniform: a number, a bool, a sequence for a vector or array, rows for a matrix, or a
    `p3d.Color`. The text is compiled once, so a new `Shader` in each frame is the way to animate.

    >>> waves = '''
    ... uniform float time;
    ... void main() { frag_color = vec4(color.rgb * (0.5 + 0.5 * sin(9 * position.y + time)), 1); }
    ... '''
    >>> ball = p3d.sphere(p3d.red, 1).material(shader=Shader(waves, time=2.5))
    """

    _text: str
    _values: tuple[tuple[str, Value], ...]

    def __init__(self, /, fragment_glsl: str, **uniforms: object) -> None:
        if not isinstance(fragment_glsl, str):
            raise TypeError(
                f"Shader: fragment_glsl must be the text of a shader, got {type(fragment_glsl).__name__}: "
                "for a file, use Path(...).read_text()"
            )
        declared = parse(fragment_glsl).uniforms
        for name in uniforms:
            if name not in declared:
                known = f"it declares {', '.join(declared)}" if declared else "it declares none"
                raise TypeError(
                    f"Shader: the text has no uniform {name!r} ({known}): add a line like `uniform float {name};`"
                )
        values = tuple((name, _value(name, uniforms[name])) for name in sorted(uniforms))
        object.__setattr__(self, "_text", fragment_glsl)
        object.__setattr__(self, "_values", values)

    def __repr__(self) -> str:
        values = "".join(f", {name}={np.reshape(v, shape).tolist()}" for name, (shape, v) in self._values)
        return f"Shader({self._text!r}{values})"


def _value(name: str, given: Any) -> Value:
    try:
        array = np.asarray(given)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.kind not in "biuf" or not array.size:
        raise TypeError(f"Shader: the uniform {name} must be a number or a table of numbers, got {given!r}")
    if not np.isfinite(array).all():
        raise ValueError(f"Shader: the uniform {name} must be finite, got {given!r}")
    if isinstance(given, Color) or (array.ndim == 2 and all(isinstance(row, Color) for row in given)):
        array = array / 255
    return array.shape, tuple(array.astype(float).ravel().tolist())
