"""What the CPU backends build their kernels from. **Nothing here checks bounds.**

This module, `records` and `uploads` are for the Python side, and load no numba. The others are
for the modules that hold kernels, which are imported only to compile them. All of it follows the needs of
p3d's own backends, and is no part of the plugin contract.
"""

from p3d_cpu._kernels import Kernel, load_kernels
from p3d_cpu._threads import run_on_threads, thread_count, whole_option

__all__ = ["Kernel", "load_kernels", "run_on_threads", "thread_count", "whole_option"]
