"""Loading textures, and drawing the HUD's shapes as sprites."""
