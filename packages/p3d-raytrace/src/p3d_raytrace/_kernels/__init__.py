"""The tracer's kernels. Only `layout` is imported to draw; the others are imported to be compiled.

Rays go through the stages 16 at a time:

    tiles → search (packets, cast) → surfaces → formula or paths → queue → back to search

`packets` follows 16 rays that run side by side as one, and leaves the others to `cast`, which tests one ray
against 8 boxes or triangles at once. In a scene of few things, `search` tries each on all 16 rays instead.
The rays that a stage spawns wait in the queue until there are 16.
"""
