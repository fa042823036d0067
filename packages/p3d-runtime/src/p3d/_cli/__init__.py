"""The `p3d` command."""
