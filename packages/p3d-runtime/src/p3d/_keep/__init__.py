"""Kept data: the fields of a model that last from one run to the next."""
