"""What the CPU backends build their numba kernels from: vectors, records, lazy compilation and threads.

Importing this needs numba, which the core does not bring. **Nothing here checks bounds.** It follows the
needs of p3d's own backends, and is not part of the plugin contract.
"""

from p3d.backend.simd import memory, vector
from p3d.backend.simd._kernel import Kernel, compile_together, inline, kernel
from p3d.backend.simd._threads import default_threads, run_on_threads

__all__ = [
    "Kernel",
    "compile_together",
    "default_threads",
    "inline",
    "kernel",
    "memory",
    "run_on_threads",
    "vector",
]
