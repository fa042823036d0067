"""Tools for a running game: debug keys, statistics, rewind and reload."""
