"""The tracer's kernels. Only the layouts are imported to draw; the others are imported to be compiled.

Rays go through the stages 16 at a time, and those that a stage spawns wait in the queue:

    tiles → traverse → surfaces → whitted or paths → queue → back to traverse

Paths are traversed in batches of many such blocks, and so are their shadow rays.

A view with physically based surfaces or a panorama has the integrators of `pbr`, which build on those two.
"""
