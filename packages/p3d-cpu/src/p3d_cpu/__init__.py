"""What the CPU backends share: SIMD, threads, the kernel cache, texture sampling and lighting.

This module, `environment`, `records`, `shading` and `uploads` run in Python and load no numba. The others are
imported only to compile kernels, and **check no bounds**. None of it is part of the plugin contract.
"""

from p3d_cpu._kernels import Kernel, NotCompiled, load_kernels, without_compiling
from p3d_cpu._threads import run_on_threads, thread_count

__all__ = ["Kernel", "NotCompiled", "load_kernels", "run_on_threads", "thread_count", "without_compiling"]
