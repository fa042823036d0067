"""A kart race for one to four players on a split screen."""
