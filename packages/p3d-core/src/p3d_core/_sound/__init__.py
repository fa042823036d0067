"""Sounds as values, and the mixer that turns voices into samples."""
