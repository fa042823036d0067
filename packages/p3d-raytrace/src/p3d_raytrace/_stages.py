"""The compiled kernels."""

import functools

from p3d_cpu import Kernel, load_kernels

# Each function's module, the slowest to compile first.
_MODULES = {
    "shade_paths": "paths",
    "shade_whitted": "whitted",
    "packet": "traverse.packet",
    "traverse": "traverse.dispatch",
    "describe": "surfaces",
    "layered_hit": "traverse.single",
    "closest_hit": "traverse.single",
    "shadow": "traverse.single",
    "transmit": "transmission",
    "stream": "traverse.stream",
    "trace": "tiles",
    "build_nodes": "bvh_build",
    "sample_emitters": "surfaces",
    "fill_leaves": "bvh_build",
}


@functools.cache
def kernels() -> dict[str, Kernel]:
    names = [f"{module}:{name}" for name, module in _MODULES.items()]
    return dict(zip(_MODULES, load_kernels("p3d_raytrace._kernels", names), strict=True))
