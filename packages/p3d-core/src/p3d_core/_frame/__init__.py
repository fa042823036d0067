"""From shapes to the `Frame` of arrays that a backend draws."""
