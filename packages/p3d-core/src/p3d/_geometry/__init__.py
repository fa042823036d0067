"""Vectors, transforms, meshes and cameras. Pure."""
