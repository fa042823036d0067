"""Colours, materials, textures and shapes: the values that a program describes its scene with. Pure."""
