"""The game loop."""
