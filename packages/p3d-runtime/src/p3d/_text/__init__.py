"""Fonts, and setting text in them."""
