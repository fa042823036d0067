"""Whole frames of games, and the parts that they are made of."""
