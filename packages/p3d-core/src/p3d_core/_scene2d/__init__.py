"""2D shapes, for the HUD."""
