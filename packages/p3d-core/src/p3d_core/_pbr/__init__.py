"""Physically based shading in numpy: the BRDF, tone mapping, and panoramas prepared for it."""
