"""The scene of `p3d-demo`. Its evening light is painted into the colours of glowing meshes."""
