"""The scene of `p3d-demo`. The land is lit by the sun; sea and sky glow in colours of their own."""
