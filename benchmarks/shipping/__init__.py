"""Starting, and playing in a page or as a program."""
