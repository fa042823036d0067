"""A view as flat polygons, in an order that is right to paint them in."""
