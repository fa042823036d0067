"""Points and lines. These kernels are compiled when a scene first has any.

1. `setup` (threads take jobs): project and clip each mark, and bin it into tiles.
2. `raster` (threads take tiles): cover 4×4 pixels at a time, over the colours and depths that faces have left.
   Marks that each pixel must sort go into the layers of translucent faces instead, when `tiles` asks for them.
"""
