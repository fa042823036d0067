"""Shipping for p3d. It adds commands to `p3d`, and has no public names."""
