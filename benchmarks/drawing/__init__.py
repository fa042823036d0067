"""What the backends draw, and how fast."""
