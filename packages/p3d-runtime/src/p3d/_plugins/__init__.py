"""Finding, choosing and starting backends, and adding what they leave out."""
