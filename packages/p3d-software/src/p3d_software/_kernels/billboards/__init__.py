"""Translucent and additive billboards, drawn as rectangles that are upright on the screen and have one depth.

They need no edge functions and no perspective correction. `setup` sorts them into tiles, and `raster` blends them
over a tile's faces.
"""
