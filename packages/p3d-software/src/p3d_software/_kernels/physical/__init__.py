"""The stages for physically based surfaces and panoramas. They are compiled only when a scene needs them.

Such shading is expensive, so it is deferred until a block's lanes are full, however small its triangles are:

1. `shade` goes through a tile's fragments. It stores their `varyings`, and hands other surfaces to the plain `shade`.
2. `material`, called by 1 when a block is complete: reads the maps, once for each draw in the block, by their `taps`.
3. `light`, called by 1: lights, the panorama, tone mapping and fog, once for the block.

`panorama` draws the sky, and adds its light to the surfaces that are not physically based.
"""
