"""Programs for those who work on p3d. They are not installed."""
