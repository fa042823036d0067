"""The PLY format: a header, then tables of numbers as text or bytes, which describe a surface."""
