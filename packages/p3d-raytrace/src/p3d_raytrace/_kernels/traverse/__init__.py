"""Ray traversal: four ways to find what 16 rays hit. `dispatch` chooses among them."""
