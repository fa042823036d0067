"""3MF, the format of 3D printing, read by lib3mf."""
