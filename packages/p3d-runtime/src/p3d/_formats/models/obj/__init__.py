"""Wavefront OBJ files, with their MTL materials."""
