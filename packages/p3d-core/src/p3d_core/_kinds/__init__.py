"""Kinds of shape that depend on the camera. Each module has all of one: its node, batch, ray target and calls."""
