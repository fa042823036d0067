"""The pipeline, in numba. One pass over a view runs these stages:

1. `geometry` (threads take jobs): transform 16 triangles at a time, `clip`, set up, and bin into tiles.
2. `tiles` (threads take tiles): scan 4×4 pixels at a time into a depth tile, and list the fragments.
3. `shade`, called by 2: colour the fragments that are still visible, with `texture`, `light` and `shadow`.

Bins keep the order of the frame, so the picture is the same on any number of threads.
"""
