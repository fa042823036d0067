"""The playground: an editor beside a live picture, as a static site."""
