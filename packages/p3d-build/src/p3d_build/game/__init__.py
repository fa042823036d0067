"""Finding what a game is made of, without running it."""
