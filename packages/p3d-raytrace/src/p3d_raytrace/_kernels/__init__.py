"""The tracer's kernels. Only `layout` is imported to draw; the others are imported to be compiled.

Rays go through the stages 16 at a time, and those that a stage spawns wait in the queue until there are 16:

    tiles → traverse → surfaces → whitted or paths → queue → back to traverse

A view with physically based surfaces or a panorama has the integrators of `pbr`, which build on those two.
"""
