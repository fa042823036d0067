"""A grid of blocks, and its meshes."""
