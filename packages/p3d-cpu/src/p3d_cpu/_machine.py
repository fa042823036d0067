"""The processor that kernels are compiled for."""

import functools
import os
from typing import Any

import llvmlite.binding as llvm

ENTRY = "p3d_kernel"


@functools.cache
def processor() -> tuple[str, str, str]:
    """Its triple, name and features. Numba's variables for choosing another apply here too.

    `P3D_KERNEL_TARGET` gives all three, parted by semicolons, for code that is not to be loaded by LLVM here.
    """
    if target := os.environ.get("P3D_KERNEL_TARGET"):
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        llvm.initialize_native_asmparser()
        triple, cpu, extensions = target.split(";")
        return triple, cpu, extensions
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    name, features = os.environ.get("NUMBA_CPU_NAME"), os.environ.get("NUMBA_CPU_FEATURES")
    if features is None and not name:
        try:
            features = llvm.get_host_cpu_features().flatten()
        except RuntimeError:
            features = ""
    return llvm.get_process_triple(), name or llvm.get_host_cpu_name(), features or ""


def target_machine() -> Any:
    """With the settings that numba's own JIT uses on each kind of processor."""
    triple, name, features = processor()
    target = llvm.Target.from_triple(triple)
    relocation = (
        "static" if target.name.startswith("x86") else "pic" if target.name.startswith("ppc") else "default"
    )
    return target.create_target_machine(
        name, features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )


def file_name(kernel: str) -> str:
    return kernel.replace(":", ".")
