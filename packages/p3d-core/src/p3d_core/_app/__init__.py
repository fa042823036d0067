"""Input, the kinds of app, and one step of a game."""
