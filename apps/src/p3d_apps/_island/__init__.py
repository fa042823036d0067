"""The lighthouse island. The land is lit by the sun; sea and sky glow in colours of their own."""
