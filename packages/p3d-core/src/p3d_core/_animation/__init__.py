"""Models that move: clips, skeletons, and the meshes that they deform."""
