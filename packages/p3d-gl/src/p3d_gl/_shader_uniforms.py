"""The values of a `Shader`, as the bytes that its compiled program takes."""

from typing import Any

import numpy as np

from p3d_gl._shader import Shader, Value
from p3d_gl._shader_text import parse

_NUMBER_KINDS = {"f": np.float32, "d": np.float64, "i": np.int32, "I": np.uint32}
_SAMPLER_2D = 0x8B5E
# By the numbers of the types: mat2, mat3 and mat4, then mat2x3 to mat4x3.
_MATRIX_ROWS = {0x8B5A: 2, 0x8B5B: 3, 0x8B5C: 4} | dict(enumerate((3, 4, 2, 4, 2, 3), 0x8B65))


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
