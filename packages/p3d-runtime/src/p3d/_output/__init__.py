"""Pictures and clips, with no window."""
