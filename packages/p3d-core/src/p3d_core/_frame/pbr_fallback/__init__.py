"""Stand-ins for physically based materials and panoramas, where they can't be drawn in full."""
