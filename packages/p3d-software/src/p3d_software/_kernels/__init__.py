"""A tiled (sort-middle) rasterizer, in numba. One pass over a view runs these stages:

1. `geometry` (threads take jobs): transform 16 triangles at a time, `clip`, `setup`, and bin into tiles.
2. `tiles` (threads take tiles): `scan` tests edges and depth for 4×4 pixels at a time, and lists the fragments.
3. `shade`, called by 2: set up the `planes` of the triangles that still show, and gather their fragments'
   `interpolants` into packets. The stages in `physical` stand in front of this one in a view that has physically
   based surfaces, and draw its panorama.
4. `packets`, called by 3: colour them, with `texels`, `light` and `shadow`. With many lamps, `light` asks `clusters`
   for a shorter list.
5. `translucency`, called by 2: blend the translucent fragments that 4 has sorted in each pixel.
6. `antialias`, called by 2: smooth the edges inside the tile. Those between tiles follow when all are done.

Points and lines have stages of their own, in `marks`.

Bins keep the order of the frame, so the picture is the same on any number of threads.
"""
