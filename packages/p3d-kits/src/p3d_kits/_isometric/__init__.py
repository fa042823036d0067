"""Isometric games: the view, maps of tiles, paths over them, and drop shadows."""
