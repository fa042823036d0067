"""The OpenGL backend of p3d."""
