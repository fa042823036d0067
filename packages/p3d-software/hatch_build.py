"""Finds p3d-cpu's hook, which puts compiled kernels in the wheel: beside this package, or inside its sdist."""

import runpy
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def get_build_hook() -> object:
    here = Path(__file__).parent
    hook = (here / "siblings" if (here / "PKG-INFO").exists() else here.parent) / "p3d-cpu" / "kernel_hook.py"
    return runpy.run_path(str(hook))["KernelHook"] if hook.exists() else BuildHookInterface
