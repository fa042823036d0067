"""The tracer's kernels. Only `layout` is imported to draw; the others are imported to be compiled.

Rays go through the stages 16 at a time:

    tiles → camera → packets, cast → surfaces → formula or paths → queue → back to packets, cast

`packets` follows 16 rays that run side by side as one, and leaves the others to `cast`, which tests one ray
against 8 boxes or triangles at once. The rays that a stage spawns wait in the queue until there are 16.
"""
