"""The demos of p3d."""
