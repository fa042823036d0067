"""Vectors, transforms, meshes and cameras."""
