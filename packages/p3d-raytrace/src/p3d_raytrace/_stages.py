"""The compiled kernels."""

import functools
from typing import NamedTuple

from p3d_cpu import Kernel, load_kernels


class Kernels(NamedTuple):
    paths: Kernel
    formula: Kernel
    packet: Kernel
    search: Kernel
    describe: Kernel
    nearest: Kernel
    shadow: Kernel
    flood: Kernel
    trace: Kernel
    grow: Kernel
    cover: Kernel
    aim: Kernel
    fill: Kernel


@functools.cache
def kernels() -> Kernels:
    names = (
        "paths:shade formula:shade packets:packet search:search surfaces:describe cast:nearest cast:shadow"
    )
    names += " flood:flood tiles:trace build:grow texture:cover surfaces:aim build:fill"
    return Kernels(*load_kernels("p3d_raytrace._kernels", names.split()))
