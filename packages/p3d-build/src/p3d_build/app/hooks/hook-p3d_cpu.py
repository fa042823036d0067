"""The program carries compiled kernels, and links them by itself."""

excludedimports = ["llvmlite", "numba"]
