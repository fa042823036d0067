"""Points and lines in a view: where they are seen, the triangles that stand in for them, and picking."""
