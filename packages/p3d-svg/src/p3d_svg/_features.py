"""What the backend draws beyond the least. `p3d.backend.Backend` describes each name."""

# Fog is drawn too, but once for a face; and added light by the blend mode "screen", which is only near to a sum.
FEATURES = frozenset({"compose", "depth", "vertex_colors", "textures", "translucency", "gradient"})
