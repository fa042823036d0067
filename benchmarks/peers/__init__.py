"""The other renderers that the benchmarks compare p3d with."""
