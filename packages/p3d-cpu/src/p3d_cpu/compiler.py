"""Kernels to machine code: numba translates, and LLVM optimises each kernel once, as a whole."""

import gc
import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

from p3d_cpu._machine import ENTRY, file_name, processor, target_machine

F = TypeVar("F", bound=Callable[..., Any])

# Kernels allocate nothing and raise nothing, so they need no reference counts and no Python errors.
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract", "nsz"}, "_nrt": False}

float32 = cast(Callable[[float], float], np.float32)
"""A number that keeps the arithmetic around it in float32, where a plain one would widen it."""


def inline(function: F) -> F:
    """Marks a function that is inlined into kernels. It can't be called from Python."""
    jitted = numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(
        function
    )

    def stand_in() -> None:
        raise TypeError(f"{function.__name__} works only inside a kernel")

    # Called directly, numba would compile it again for each constant that it is given.
    class Template(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(stand_in)

        def generic(self, given: Any, keywords: Any) -> Any:
            kinds = tuple(types.unliteral(kind) for kind in given)
            jitted.compile(kinds)
            return signature(jitted.overloads[kinds].signature.return_type, *kinds)

    def lower(target: Any, builder: Any, call: Any, values: Any) -> Any:
        made = jitted.overloads[tuple(call.args)]
        target.add_linking_libs([made.library])
        return target.call_internal(builder, made.fndesc, made.signature, values)

    infer_global(stand_in, types.Function(Template))
    lower_builtin(stand_in, types.VarArg(types.Any))(lower)
    return cast(F, stand_in)


def machine_code(name: str) -> bytes:
    """An object file for the function `module:name`, which takes whole numbers and returns nothing."""
    function, machine = pkgutil.resolve_name(name), target_machine()
    made = numba.cfunc(numba.void(*[numba.intp] * function.__code__.co_argcount), **_OPTIONS)(function)
    module = llvm.parse_assembly(made.inspect_llvm())
    module.triple, module.data_layout = processor()[0], str(machine.target_data)
    for each in [*module.functions, *module.global_variables]:
        if each.name == made.native_name:
            each.name = ENTRY
        elif not each.is_declaration:
            each.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    outside = [
        each.name for each in module.functions if each.is_declaration and not each.name.startswith("llvm.")
    ]
    if outside:
        raise TypeError(f"the kernel {name} may raise or allocate: it calls {', '.join(outside)}")
    code: bytes = machine.emit_object(module)
    return code


if __name__ == "__main__":
    gc.disable()
    folder, *names = sys.argv[1:]
    for each in names:
        # Several processes get the same list, and the first to create a kernel's file compiles it.
        try:
            file = Path(folder, file_name(each)).open("xb")  # noqa: SIM115
        except FileExistsError:
            continue
        with file:
            file.write(machine_code(each))
