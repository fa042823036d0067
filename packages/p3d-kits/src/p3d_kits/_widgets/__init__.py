"""Menus and settings: a `Panel` of controls, as a value in the model."""
